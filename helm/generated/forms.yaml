# Written by `make generate`. Do not edit.
namespaces:
  expected: names of namespaces
  pattern: ^(?:\s*(?:[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?|)\s*(?:,\s*(?:[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?|)\s*)*)$
namespace_selector:
  expected: a label selector
  pattern: ^(?:\s*(?:!\s*(?:[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?)*/)?[a-zA-Z0-9](?:[-\w.]{0,61}[a-zA-Z0-9])?|(?:[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?)*/)?[a-zA-Z0-9](?:[-\w.]{0,61}[a-zA-Z0-9])?(?:\s*(?:==?|!=)\s*(?:[a-zA-Z0-9](?:[-\w.]{0,61}[a-zA-Z0-9])?)?|\s*[<>]\s*\d+|\s+(?:not)?in\s*\(\s*(?:[a-zA-Z0-9](?:[-\w.]{0,61}[a-zA-Z0-9])?|)\s*(?:,\s*(?:[a-zA-Z0-9](?:[-\w.]{0,61}[a-zA-Z0-9])?|)\s*)*\))?)\s*(?:,\s*(?:!\s*(?:[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?)*/)?[a-zA-Z0-9](?:[-\w.]{0,61}[a-zA-Z0-9])?|(?:[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?)*/)?[a-zA-Z0-9](?:[-\w.]{0,61}[a-zA-Z0-9])?(?:\s*(?:==?|!=)\s*(?:[a-zA-Z0-9](?:[-\w.]{0,61}[a-zA-Z0-9])?)?|\s*[<>]\s*\d+|\s+(?:not)?in\s*\(\s*(?:[a-zA-Z0-9](?:[-\w.]{0,61}[a-zA-Z0-9])?|)\s*(?:,\s*(?:[a-zA-Z0-9](?:[-\w.]{0,61}[a-zA-Z0-9])?|)\s*)*\))?)\s*)*|\s*)$
shards:
  expected: a whole number
  pattern: ^(?:\s*[-+]?\d+(?:_\d+)*(?:\.0+)?\s*)$
  ge: 1
  le: 64
dedicated_actors:
  expected: a whole number from 0, or unlimited
  pattern: ^(?:(?i)\s*(?:\d+|unlimited)\s*)$
finalizer:
  expected: on or off
  pattern: ^(?:(?i)on|off|true|false|yes|no|[01tfyn])$
keep_succeeded_driver:
  expected: a duration such as 90s, 10m or 24h, or never
  pattern: ^(?:(?i)\s*(?:never|0|(?:\d{1,9}(?:\.\d+)?(?:ms|[dhms]))+)\s*)$
  unit: s
keep_failed_driver:
  expected: a duration such as 90s, 10m or 24h, or never
  pattern: ^(?:(?i)\s*(?:never|0|(?:\d{1,9}(?:\.\d+)?(?:ms|[dhms]))+)\s*)$
  unit: s
default_time_to_live:
  expected: a duration such as 90s, 10m or 24h, or never
  pattern: ^(?:(?i)\s*(?:never|0|(?:\d{1,9}(?:\.\d+)?(?:ms|[dhms]))+)\s*)$
  unit: s
  ge: 1
max_retry_backoff:
  expected: a duration such as 90s, 10m or 24h, or never
  pattern: ^(?:(?i)\s*(?:never|0|(?:\d{1,9}(?:\.\d+)?(?:ms|[dhms]))+)\s*)$
  unit: s
  ge: 1
recheck_interval:
  expected: a duration such as 90s, 10m or 24h, or never
  pattern: ^(?:(?i)\s*(?:never|0|(?:\d{1,9}(?:\.\d+)?(?:ms|[dhms]))+)\s*)$
  unit: s
  ge: 1
queueing:
  expected: on or off
  pattern: ^(?:(?i)on|off|true|false|yes|no|[01tfyn])$
queue_patience:
  expected: a duration such as 90s, 10m or 24h, or never
  pattern: ^(?:(?i)\s*(?:never|0|(?:\d{1,9}(?:\.\d+)?(?:ms|[dhms]))+)\s*)$
  unit: s
  ge: 1
default_policy:
  expected: an object with no fields but selector, defaults, overrides, limits, options,
    queue
  pattern: ^(?:(?s)\s*\{.*)$
  fields:
  - selector
  - defaults
  - overrides
  - limits
  - options
  - queue
driver_start_timeout:
  expected: a duration such as 90s, 10m or 24h, or never
  pattern: ^(?:(?i)\s*(?:never|0|(?:\d{1,9}(?:\.\d+)?(?:ms|[dhms]))+)\s*)$
  unit: s
  ge: 1
submission_timeout:
  expected: a duration such as 90s, 10m or 24h, or never
  pattern: ^(?:(?i)\s*(?:never|0|(?:\d{1,9}(?:\.\d+)?(?:ms|[dhms]))+)\s*)$
  unit: s
  ge: 1
capacity_timeout:
  expected: a duration such as 90s, 10m or 24h, or never
  pattern: ^(?:(?i)\s*(?:never|0|(?:\d{1,9}(?:\.\d+)?(?:ms|[dhms]))+)\s*)$
  unit: s
  ge: 1
executor_timeout:
  expected: a duration such as 90s, 10m or 24h, or never
  pattern: ^(?:(?i)\s*(?:never|0|(?:\d{1,9}(?:\.\d+)?(?:ms|[dhms]))+)\s*)$
  unit: s
  ge: 1
run_timeout:
  expected: a duration such as 90s, 10m or 24h, or never
  pattern: ^(?:(?i)\s*(?:never|0|(?:\d{1,9}(?:\.\d+)?(?:ms|[dhms]))+)\s*)$
  unit: s
  ge: 1
force_delete_after:
  expected: a duration such as 90s, 10m or 24h, or never
  pattern: ^(?:(?i)\s*(?:never|0|(?:\d{1,9}(?:\.\d+)?(?:ms|[dhms]))+)\s*)$
  unit: s
oom_retries:
  expected: a whole number
  pattern: ^(?:\s*[-+]?\d+(?:_\d+)*(?:\.0+)?\s*)$
  ge: 0
oom_max_memory:
  expected: a size such as 64g or 64Gi
  pattern: ^(?:\d{1,12}(?i:[kmgt]b?)|(?:\d{1,18}(?:\.\d{0,18})?|\.\d{1,18})[KMGTPE]i)$
disruption_retries:
  expected: a whole number
  pattern: ^(?:\s*[-+]?\d+(?:_\d+)*(?:\.0+)?\s*)$
  ge: 0
log_tail_lines:
  expected: a whole number
  pattern: ^(?:\s*[-+]?\d+(?:_\d+)*(?:\.0+)?\s*)$
  ge: 0
  le: 200
archive_url:
  expected: s3://bucket or s3://bucket/prefix
  pattern: ^(?:s3://[a-z0-9][-.a-z0-9]{1,62}(/[^\s?#]*)?|)$
archive_endpoint_url:
  expected: an http or https URL, without credentials
  pattern: ^(?:https?://[-.\w\pL:\[\]]+(/\S*)?|)$
archive_timeout:
  expected: a duration such as 90s, 10m or 24h, or never
  pattern: ^(?:(?i)\s*(?:never|0|(?:\d{1,9}(?:\.\d+)?(?:ms|[dhms]))+)\s*)$
  unit: s
  ge: 1
  le: 86400
default_service_account:
  expected: text that matches ^([a-z0-9]([-a-z0-9]{0,251}[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
  pattern: ^(?:^([a-z0-9]([-a-z0-9]{0,251}[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$)$
fallback_service_account:
  expected: text that matches ^([a-z0-9]([-a-z0-9]{0,251}[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
  pattern: ^(?:^([a-z0-9]([-a-z0-9]{0,251}[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$)$
enable_ui_service:
  expected: on or off
  pattern: ^(?:(?i)on|off|true|false|yes|no|[01tfyn])$
ingress_tls:
  expected: a list of objects
  pattern: ^(?:(?s)\s*\[.*)$
  members: map
ingress_annotations:
  expected: an object whose values are text
  pattern: ^(?:(?s)\s*\{.*)$
  members: string
gateway:
  expected: name or namespace/name, with :listener after it if needed
  pattern: ^(?:(?:[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?/)?[a-z0-9][-.a-z0-9]*(?::[a-z0-9][-.a-z0-9]*)?|)$
history_server_url:
  expected: an http or https URL, without credentials
  pattern: ^(?:https?://[-.\w\pL:\[\]]+(/\S*)?|)$
resize_executors:
  expected: on or off
  pattern: ^(?:(?i)on|off|true|false|yes|no|[01tfyn])$
enable_driver_pdb:
  expected: on or off
  pattern: ^(?:(?i)on|off|true|false|yes|no|[01tfyn])$
enable_batch_scheduler:
  expected: on or off
  pattern: ^(?:(?i)on|off|true|false|yes|no|[01tfyn])$
submitter:
  expected: built-in or spark-submit
  pattern: ^(?:built-in|spark-submit)$
allow_spark_submit:
  expected: on or off
  pattern: ^(?:(?i)on|off|true|false|yes|no|[01tfyn])$
spark_submit_files:
  expected: an absolute path
  pattern: ^(?:(?s)/.*|)$
spark_submit_concurrency:
  expected: a whole number
  pattern: ^(?:\s*[-+]?\d+(?:_\d+)*(?:\.0+)?\s*)$
  ge: 1
spark_submit_timeout:
  expected: a duration such as 90s, 10m or 24h, or never
  pattern: ^(?:(?i)\s*(?:never|0|(?:\d{1,9}(?:\.\d+)?(?:ms|[dhms]))+)\s*)$
  unit: s
  ge: 1
  le: 3600
leader_election:
  expected: on or off
  pattern: ^(?:(?i)on|off|true|false|yes|no|[01tfyn])$
leader_election_namespace:
  expected: at most 63 lower-case letters, digits and dashes
  pattern: ^(?:[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?|)$
leader_election_lock_name:
  expected: at most 63 lower-case letters, digits and dashes
  pattern: ^(?:[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?|)$
lease_duration:
  expected: a duration such as 90s, 10m or 24h, or never
  pattern: ^(?:(?i)\s*(?:never|0|(?:\d{1,9}(?:\.\d+)?(?:ms|[dhms]))+)\s*)$
  unit: s
  ge: 3
  le: 3600
kubeflow_leases:
  expected: names or namespace/name pairs, or none
  pattern: ^(?:\s*(?:(?:[-a-z0-9]+/)?[-.a-z0-9]+)\s*(?:,\s*(?:(?:[-a-z0-9]+/)?[-.a-z0-9]+)\s*)*)$
kube_api_qps:
  expected: a number
  pattern: ^(?:\s*[-+]?(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*)$
  ge: 0
watch_timeout:
  expected: a duration such as 90s, 10m or 24h, or never
  pattern: ^(?:(?i)\s*(?:never|0|(?:\d{1,9}(?:\.\d+)?(?:ms|[dhms]))+)\s*)$
  unit: s
  ge: 1
  le: 3600
ray_address:
  expected: host:port
  pattern: ^(?:[^/]+:0*(?:[1-9]\d{0,3}|[1-5]\d{4}|6[0-4]\d{3}|65[0-4]\d\d|655[0-2]\d|6553[0-5])|)$
ray_listen:
  expected: host:port
  pattern: ^(?:[^/]+:0*(?:[1-9]\d{0,3}|[1-5]\d{4}|6[0-4]\d{3}|65[0-4]\d\d|655[0-2]\d|6553[0-5])|)$
http_port:
  expected: a whole number
  pattern: ^(?:\s*[-+]?\d+(?:_\d+)*(?:\.0+)?\s*)$
  ge: 0
  le: 65535
metrics_prefix:
  expected: letters, digits, dashes and underscores, and not begin with a digit or
    dash
  pattern: ^(?:[a-zA-Z_][-\w]*|)$
metrics_labels:
  expected: names of labels, other than le and quantile
  pattern: ^(?:\s*(?:[a-zA-Z][-\w./]*|)\s*(?:,\s*(?:[a-zA-Z][-\w./]*|)\s*)*)$
  forbidden: (^|,)\s*(le|quantile)\s*(,|$)
log_level:
  expected: debug or info or warning or error
  pattern: ^(?:(?i)debug|info|warning|error)$
log_format:
  expected: text or json
  pattern: ^(?:(?i)text|json)$
