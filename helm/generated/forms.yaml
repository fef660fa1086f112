# Written by `make generate`. Do not edit.
ingress_tls:
  members: map
  expected: a list of objects
ingress_annotations:
  members: string
  expected: an object whose values are text
spark_submit_concurrency:
  least: 1
spark_submit_timeout:
  least: 1
  most: 3600
  unit: s
default_time_to_live:
  least: 1
  unit: s
max_retry_backoff:
  least: 1
  unit: s
recheck_interval:
  least: 1
  unit: s
queue_patience:
  least: 1
  unit: s
default_policy:
  fields:
  - selector
  - defaults
  - overrides
  - limits
  - options
  - queue
  expected: an object with no fields but selector, defaults, overrides, limits, options,
    queue
driver_start_timeout:
  least: 1
  unit: s
submission_timeout:
  least: 1
  unit: s
capacity_timeout:
  least: 1
  unit: s
executor_timeout:
  least: 1
  unit: s
run_timeout:
  least: 1
  unit: s
log_tail_lines:
  most: 200
archive_timeout:
  least: 1
  most: 86400
  unit: s
shards:
  least: 1
  most: 64
lease_duration:
  least: 3
  most: 3600
  unit: s
watch_timeout:
  least: 1
  most: 3600
  unit: s
http_port:
  most: 65535
