"""What fails, waits and is requested in each namespace, from the applications' stored status."""

from collections.abc import Iterable

from ray_operator.engine.metrics import NAMESPACE, LabelSets, Samples, measure
from ray_operator.kinds.application.api import Application
from ray_operator.model.reasons import FAILURE_REASONS, as_failure, wait_reason
from ray_operator.model.status import conditions
from ray_operator.model.status.fields import Condition, State, Status
from ray_operator.model.status.usage import GIB, requested
from ray_operator.run.metrics import QUEUE_STALLED

_QUEUED = "Queued"
_FAILED = (State.FAILING, State.SUBMISSION_FAILED, State.FAILED)

FAILURES = measure("failures_total", "counter", "Attempts that failed.", NAMESPACE, "reason")
WAITING = measure("waiting", "gauge", "Applications that wait.", NAMESPACE, "reason")
OLDEST_WAIT = measure("oldest_wait_seconds", "maximum", "The longest such wait.", NAMESPACE, "reason")
QUEUE_DEPTH = measure("queue_depth", "gauge", "Applications that wait in a queue.", NAMESPACE)
QUEUE_WAIT = measure(
    "queue_wait_seconds", "histogram", "Time spent in a queue, taken on leaving it.", NAMESPACE
)
CORE_SECONDS = measure(
    "requested_core_seconds_total", "counter", "CPU requests of running pods, over time.", NAMESPACE
)
MEMORY_SECONDS = measure(
    "requested_memory_byte_seconds_total",
    "counter",
    "Memory requests of running pods, over time.",
    NAMESPACE,
)


class NamespaceMetrics:
    def __init__(self, totals: Samples) -> None:
        self._totals = totals
        self._namespaces = LabelSets()
        # Requests before this are in the totals, or were another process's to count.
        self._counted_until = 0.0

    def changed(self, before: Status, application: Application, now: float) -> None:
        after, namespace = application.status, self._label(application)
        self._counted_until = self._counted_until or now
        if after.state in _FAILED and not (before.state in _FAILED and before.run_number == after.run_number):
            reason = as_failure(after.last_failed.cause if after.last_failed else "")
            self._totals.add(FAILURES, (*namespace, reason.value))
        was, still = _wait(before), _wait(after)
        if was and was.reason == _QUEUED and not (still and still.reason == _QUEUED):
            self._totals.observe(QUEUE_WAIT, namespace, now - was.last_transition_time.timestamp())
        if requested(before) != requested(after):
            self._count_requests(before, namespace, _rate_since(after) or now)

    def sweep(self, applications: Iterable[Application], gauges: Samples, now: float) -> None:
        """Fills in the gauges, and counts the requests of runs that have not changed since the last sweep."""
        self._counted_until = self._counted_until or now
        for application in applications:
            namespace = self._label(application)
            self._count_requests(application.status, namespace, now)
            wait = _wait(application.status)
            gauges.add(QUEUE_DEPTH, namespace, bool(wait and wait.reason == _QUEUED))
            ticket = application.status.queue
            gauges.raise_to(QUEUE_STALLED, namespace, ticket.first_in_line_for(now) if ticket else 0)
            if wait:
                labels = (*namespace, wait_reason(wait.reason))
                gauges.add(WAITING, labels)
                gauges.raise_to(OLDEST_WAIT, labels, now - wait.last_transition_time.timestamp())
        self._counted_until = now

    def _count_requests(self, status: Status, namespace: tuple[str, ...], until: float) -> None:
        rate = requested(status)
        if any(rate) and (seconds := until - max(_rate_since(status), self._counted_until)) > 0:
            self._totals.add(CORE_SECONDS, namespace, rate.cores * seconds)
            self._totals.add(MEMORY_SECONDS, namespace, rate.memory_gib * GIB * seconds)

    def _label(self, application: Application) -> tuple[str, ...]:
        known = len(self._namespaces.admitted)
        namespace = self._namespaces.admit((application.key.namespace,))
        if len(self._namespaces.admitted) > known:
            # A counter starts at 0 as early as it can, or increase() would miss its first step.
            for each in (CORE_SECONDS, MEMORY_SECONDS, QUEUE_WAIT):
                self._totals.add(each, namespace, 0)
            for reason in FAILURE_REASONS:
                self._totals.add(FAILURES, (*namespace, reason.value), 0)
        return namespace


def _wait(status: Status) -> Condition | None:
    waiting = status.condition(conditions.WAITING)
    return waiting if waiting and waiting.status == "True" and waiting.reason != "Suspended" else None


def _rate_since(status: Status) -> float:
    usage = status.attempt_history[-1].usage if status.attempt_history else None
    return usage.counted_until.timestamp() if usage else 0.0
