"""Every metric, and the plain numbers that carry them from a shard to the supervisor."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

LabelValues = tuple[str, ...]

# A counter or gauge has only this slot. A distribution has its sum here, and a slot for each bucket.
VALUE = -1
MOST_LABEL_SETS = 200
OVERFLOW = "Other"


@dataclass(frozen=True, slots=True)
class Measure:
    name: str
    type: Literal["counter", "gauge", "summary", "histogram"]
    help: str
    labels: tuple[str, ...] = ()
    buckets: tuple[float, ...] = ()
    # Only the leader reports these, so that a sum over replicas is right.
    of_applications: bool = False
    # These take the settings' prefix and labels.
    kubeflow: bool = False


class Samples:
    """Numbers by measure's name, label values and slot."""

    def __init__(self) -> None:
        self.values: defaultdict[tuple[str, LabelValues, int], float] = defaultdict(float)

    def add(self, measure: Measure, labels: LabelValues = (), amount: float = 1) -> None:
        self.values[measure.name, labels, VALUE] += amount

    def raise_to(self, measure: Measure, labels: LabelValues, value: float) -> None:
        key = measure.name, labels, VALUE
        self.values[key] = max(self.values[key], value)

    def observe(self, measure: Measure, labels: LabelValues, seconds: float) -> None:
        # Our clock and the API server's may differ, and a sum must never fall.
        seconds = max(seconds, 0.0)
        self.add(measure, labels, seconds)
        self.values[measure.name, labels, bisect_left(measure.buckets, seconds)] += 1


class LabelSets:
    """Bounds the series that users' labels can cause. A set keeps its first answer, so no counter falls."""

    def __init__(self) -> None:
        self.admitted: set[LabelValues] = set()

    def admit(self, values: LabelValues) -> LabelValues:
        if values not in self.admitted:
            if len(self.admitted) >= MOST_LABEL_SETS:
                values = (OVERFLOW,) * len(values)
            self.admitted.add(values)
        return values


def prometheus_name(text: str) -> str:
    return re.sub(r"[^a-zA-Z0-9_]", "_", text)


CATALOGUE: dict[str, Measure] = {}


def _listed(measure: Measure) -> Measure:
    CATALOGUE[measure.name] = measure
    return measure


def _kubeflow(
    name: str,
    kind: Literal["counter", "gauge", "summary", "histogram"],
    text: str,
    buckets: tuple[float, ...] = (),
) -> Measure:
    return _listed(Measure(f"spark_{name}", kind, text, (), buckets, of_applications=True, kubeflow=True))


def _of_applications(
    name: str, kind: Literal["counter", "gauge", "histogram"], text: str, *labels: str
) -> Measure:
    buckets = (0.1, 0.5, 1, 2, 5, 15, 60, 300, 900, 3600, 21600, 86400) if kind == "histogram" else ()
    return _listed(Measure(f"ray_operator_{name}", kind, text, labels, buckets, of_applications=True))


def _of_replica(name: str, kind: Literal["counter", "gauge"], text: str, *labels: str) -> Measure:
    return _listed(Measure(f"ray_operator_{name}", kind, text, labels))


CREATED = _kubeflow("application_count", "counter", "Applications that got their first state.")
SUBMITTED = _kubeflow("application_submit_count", "counter", "Runs whose driver was created.")
SUBMISSION_FAILED = _kubeflow("application_failed_submission_count", "counter", "Submissions that failed.")
SUCCEEDED = _kubeflow("application_success_count", "counter", "Applications that became COMPLETED.")
FAILED = _kubeflow("application_failure_count", "counter", "Applications that became FAILED.")
RUNNING = _kubeflow("application_running_count", "gauge", "Applications that are RUNNING.")
SUCCESS_TIME = _kubeflow(
    "application_success_execution_time_seconds", "summary", "From the last submission to success."
)
FAILURE_TIME = _kubeflow(
    "application_failure_execution_time_seconds", "summary", "From the last submission to failure."
)
_TO_SUBMIT, _TO_START = "From creation to the first driver.", "From creation to the first RUNNING."
SUBMIT_LATENCY = (
    _kubeflow("application_submit_latency_seconds", "summary", _TO_SUBMIT),
    _kubeflow(
        "application_submit_latency_seconds_histogram",
        "histogram",
        _TO_SUBMIT,
        tuple(0.5 * 2**step for step in range(10)),
    ),
)
START_LATENCY = (
    _kubeflow("application_start_latency_seconds", "summary", _TO_START),
    _kubeflow("application_start_latency_seconds_histogram", "histogram", _TO_START, (*range(30, 301, 30),)),
)
EXECUTORS_RUNNING = _kubeflow("executor_running_count", "gauge", "Executors that are running.")
EXECUTORS_SUCCEEDED = _kubeflow("executor_success_count", "counter", "Executors that completed.")
EXECUTORS_FAILED = _kubeflow("executor_failure_count", "counter", "Executors that failed.")

APPLICATIONS = _of_applications("applications", "gauge", "Applications in each state.", "state")
STATE_DURATION = _of_applications(
    "state_duration_seconds", "histogram", "Time spent in a state, taken on leaving it.", "state"
)
OLDEST_IN_STATE = _of_applications(
    "oldest_in_state_seconds", "gauge", "The longest that a present application has been in a state.", "state"
)
CLEANUP_DURATION = _of_applications(
    "cleanup_duration_seconds", "histogram", "From COMPLETED, FAILED or SUSPENDED to CleanedUp."
)
CLEANUPS = _of_applications("cleanups", "gauge", "Finished or suspended applications not yet CleanedUp.")
OLDEST_CLEANUP = _of_applications("oldest_cleanup_seconds", "gauge", "The age of the oldest such cleanup.")

# Not "namespace", which Prometheus gives to the operator's own pod.
_NAMESPACE = "job_namespace"
FAILURES = _of_applications("failures_total", "counter", "Attempts that failed.", _NAMESPACE, "reason")
WAITING = _of_applications("waiting", "gauge", "Applications that wait.", _NAMESPACE, "reason")
OLDEST_WAIT = _of_applications("oldest_wait_seconds", "gauge", "The longest such wait.", _NAMESPACE, "reason")
QUEUE_DEPTH = _of_applications("queue_depth", "gauge", "Applications that wait in a queue.", _NAMESPACE)
QUEUE_STALLED = _of_applications(
    "queue_stalled_seconds", "gauge", "How long the first in a queue has been first.", _NAMESPACE
)
QUEUE_WAIT = _of_applications(
    "queue_wait_seconds", "histogram", "Time spent in a queue, taken on leaving it.", _NAMESPACE
)
CORE_SECONDS = _of_applications(
    "requested_core_seconds_total", "counter", "CPU requests of running pods, over time.", _NAMESPACE
)
MEMORY_SECONDS = _of_applications(
    "requested_memory_byte_seconds_total",
    "counter",
    "Memory requests of running pods, over time.",
    _NAMESPACE,
)
MISSED_TICKS = _of_applications(
    "schedule_missed_ticks_total", "counter", "Ticks that started no run.", _NAMESPACE, "reason"
)
SCHEDULE_OVERDUE = _of_applications(
    "schedule_overdue_seconds", "gauge", "The age of the oldest tick that is still due.", _NAMESPACE
)
SERVERS = _of_applications("servers", "gauge", "Spark Connect servers in each state.", _NAMESPACE, "state")
SERVER_RESTARTS = _of_applications(
    "server_restarts_total",
    "counter",
    "Pods of a Spark Connect server after its first.",
    _NAMESPACE,
    "reason",
)

RECOVERIES = _listed(
    Measure(
        "ray_operator_recoveries_total",
        "counter",
        "Attempts outside the restart policy, and how they ended.",
        ("kind", "outcome"),
        of_applications=True,
    )
)

LEADER = _of_replica("leader", "gauge", "Whether this replica runs the applications.")
PROBLEM = _of_replica(
    "problem", "gauge", "Whether this keeps the replica from working.", "cause", "job_namespace"
)
SHARD_UP = _of_replica("shard_up", "gauge", "Whether the shard has synced and answered this scrape.", "shard")
SHARD_RESTARTS = _of_replica("shard_restarts_total", "counter", "New processes of the shard.", "shard")
ACTORS = _of_replica("actors", "gauge", "Applications' actors.", "shard", "placement")
TASKS = _of_replica("tasks", "gauge", "Asyncio tasks in the shard.", "shard")
MAILBOX_DEPTH = _of_replica("mailbox_depth", "gauge", "News that actors have yet to take.", "shard")
CLEANUP_BACKLOG = _of_replica("cleanup_backlog", "gauge", "Objects queued for deletion.", "shard")
WATCH_EVENTS = _of_replica("watch_events_total", "counter", "Watch events received.", "shard", "resource")
WATCH_LISTS = _of_replica("watch_lists_total", "counter", "Full lists begun.", "shard", "resource")
WATCH_LAG = _of_replica(
    "watch_lag_seconds", "gauge", "The age of our oldest write not yet watched.", "shard", "resource"
)
WATCH_SILENCE = _of_replica(
    "watch_silence_seconds", "gauge", "Time since the watch last heard from the server.", "shard", "resource"
)
API_REQUESTS = _of_replica(
    "api_requests_total", "counter", "Requests made for applications.", "verb", "resource", "code"
)
RETRIES = _of_replica("retries_total", "counter", "Failures that are tried again.", "resource", "reason")
EVENTS_DROPPED = _of_replica("events_dropped_total", "counter", "Kubernetes events that were not written.")
