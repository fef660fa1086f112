# The dashboard's graphs, three to a row. PREFIX stands for the setting metrics_prefix.
- title: Applications
  series: {"{{state}}": "sum by (state) (ray_operator_applications{RELEASE})"}
- title: Runs a minute
  series:
    submitted: 60 * sum(rate(PREFIXspark_application_submit_count{RELEASE}[$__rate_interval]))
    completed: 60 * sum(rate(PREFIXspark_application_success_count{RELEASE}[$__rate_interval]))
    failed: 60 * sum(rate(PREFIXspark_application_failure_count{RELEASE}[$__rate_interval]))
- title: Running executors
  series: {executors: "sum(PREFIXspark_executor_running_count{RELEASE})"}
- title: Failed attempts in the last hour
  series:
    "{{job_namespace}} {{reason}}": sum by (job_namespace, reason) (increase(ray_operator_failures_total{RELEASE}[1h])) > 0
- title: Waiting applications
  series: {"{{job_namespace}} {{reason}}": "sum by (job_namespace, reason) (ray_operator_waiting{RELEASE})"}
- title: Missed schedule ticks in the last hour
  series:
    "{{job_namespace}} {{reason}}": >-
      sum by (job_namespace, reason) (increase(ray_operator_schedule_missed_ticks_total{RELEASE}[1h])) > 0
- title: Queue depth
  series: {"{{job_namespace}}": "sum by (job_namespace) (ray_operator_queue_depth{RELEASE})"}
- title: Time in a queue, 95th percentile
  unit: s
  series:
    "{{job_namespace}}": >-
      histogram_quantile(0.95, sum by (job_namespace, le) (rate(ray_operator_queue_wait_seconds_bucket{RELEASE}[1h])))
- title: Longest wait, by reason
  unit: s
  series: {"{{reason}}": "max by (reason) (ray_operator_oldest_wait_seconds{RELEASE})"}
- title: Requested cores
  series:
    "{{job_namespace}}": sum by (job_namespace) (rate(ray_operator_requested_core_seconds_total{RELEASE}[$__rate_interval]))
- title: Requested memory
  unit: bytes
  series:
    "{{job_namespace}}": >-
      sum by (job_namespace) (rate(ray_operator_requested_memory_byte_seconds_total{RELEASE}[$__rate_interval]))
- title: Core-hours in the last day
  series:
    "{{job_namespace}}": sum by (job_namespace) (increase(ray_operator_requested_core_seconds_total{RELEASE}[1d])) / 3600
- title: From creation to driver, 95th percentile
  unit: s
  series:
    latency: >-
      histogram_quantile(0.95, sum by (le)
      (rate(PREFIXspark_application_submit_latency_seconds_histogram_bucket{RELEASE}[$__rate_interval])))
- title: Longest wait
  unit: s
  series:
    "{{state}}": max by (state) (ray_operator_oldest_in_state_seconds{RELEASE,state!~"RUNNING|COMPLETED|FAILED|SUSPENDED"})
    cleanup: max(ray_operator_oldest_cleanup_seconds{RELEASE})
- title: Backlog
  series:
    news for actors: sum(ray_operator_mailbox_depth{RELEASE})
    objects to delete: sum(ray_operator_cleanup_backlog{RELEASE})
- title: API requests
  unit: reqps
  series: {"{{code}}": "sum by (code) (rate(ray_operator_api_requests_total{RELEASE}[$__rate_interval]))"}
- title: Watch lag
  unit: s
  series: {"{{resource}}": "max by (resource) (ray_operator_watch_lag_seconds{RELEASE})"}
- title: Leaders, shards and actors
  series:
    leaders: sum(ray_operator_leader{RELEASE})
    shards up: sum(ray_operator_shard_up{RELEASE})
    "{{placement}}": sum by (placement) (ray_operator_actors{RELEASE})
