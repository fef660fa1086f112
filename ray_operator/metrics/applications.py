"""The metrics of applications, from their stored status.

Counters count changes between two versions that the watch delivered, so a first list counts nothing. Gauges
are read off the router's cache. Neither depends on placement, and a pod event costs them nothing.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import pairwise

from ray_operator.engine.router import Entry
from ray_operator.metrics import measures
from ray_operator.metrics.measures import LabelSets, LabelValues, Samples, prometheus_name
from ray_operator.metrics.namespaces import NamespaceMetrics
from ray_operator.model import conditions
from ray_operator.model.application import Application
from ray_operator.model.earlier_verdicts import with_verdicts
from ray_operator.model.status import MORE_MEMORY, REPEATED, SUBMISSION_FAILED, ExecutorCounts, State, Status

_MISSING_LABEL = "Unknown"
_STATE_CONDITIONS = (conditions.SUBMITTED, conditions.RUNNING, conditions.FINISHED, conditions.SUSPENDED)
_AT_REST = (State.COMPLETED, State.FAILED, State.SUSPENDED)


class ApplicationMetrics:
    def __init__(
        self, labels: tuple[str, ...], serves: Callable[[str], bool], clock: Callable[[], float] = time.time
    ) -> None:
        self.totals = Samples()
        self._namespaces = NamespaceMetrics(self.totals)
        self._labels = labels
        self._label_sets = LabelSets()
        self._serves = serves
        self._clock = clock

    def application_changed(self, entry: Entry, application: Application) -> None:
        """Call it while the entry still holds the previous version."""
        if entry.resource is None:
            entry.state_since = _state_since(application)
            return
        before, after = entry.resource.status, application.status
        now, since = self._clock(), entry.state_since
        if after.state is not before.state:
            entry.state_since = now
        if not self._serves(application.key.namespace):
            return
        labels = self._labels_of(application)
        self._count_submission(application, before, labels, now)
        self._count_executors(before, after, labels)
        self._count_recoveries(before, after)
        self._namespaces.changed(before, application, now)
        if after.state is not before.state:
            self.totals.observe(measures.STATE_DURATION, (before.state or "NEW",), now - since)
            self._count_arrival(application, before, labels, now)
        if after.holds(conditions.CLEANED_UP) and not before.holds(conditions.CLEANED_UP):
            self.totals.observe(measures.CLEANUP_DURATION, (), now - _cleanup_since(entry, before))

    def gauges(self, entries: Iterable[Entry]) -> Samples:
        gauges, now = Samples(), self._clock()
        for each in State:
            gauges.add(measures.APPLICATIONS, (each or "NEW",), 0)
        present = [entry for entry in entries if entry.resource is not None and not entry.deleted]
        self._namespaces.sweep((entry.resource for entry in present), gauges, now)
        for entry in present:
            status, labels = entry.resource.status, self._labels_of(entry.resource)
            state = (status.state or "NEW",)
            gauges.add(measures.APPLICATIONS, state)
            gauges.raise_to(measures.OLDEST_IN_STATE, state, now - entry.state_since)
            gauges.add(measures.RUNNING, labels, status.state is State.RUNNING)
            if status.state not in _AT_REST:
                gauges.add(measures.EXECUTORS_RUNNING, labels, _executors(status).running)
            elif not status.holds(conditions.CLEANED_UP):
                gauges.add(measures.CLEANUPS)
                gauges.raise_to(measures.OLDEST_CLEANUP, (), now - _cleanup_since(entry, status))
        return gauges

    def _count_submission(
        self, application: Application, before: Status, labels: LabelValues, now: float
    ) -> None:
        after = application.status
        # The state cannot tell: SUBMITTED also means waiting for the first driver.
        if after.run and after.submission_id != before.submission_id:
            self.totals.add(measures.SUBMITTED, labels)
            if after.run_number == 1:
                for measure in measures.SUBMIT_LATENCY:
                    self.totals.observe(measure, labels, now - application.created_at)
        if _is_refused(after) and not (_is_refused(before) and before.submission_id == after.submission_id):
            self.totals.add(measures.SUBMISSION_FAILED, labels)

    def _count_executors(self, before: Status, after: Status, labels: LabelValues) -> None:
        old = _executors(before) if before.submission_id == after.submission_id else ExecutorCounts()
        new = _executors(after)
        self.totals.add(measures.EXECUTORS_SUCCEEDED, labels, max(new.completed - old.completed, 0))
        self.totals.add(measures.EXECUTORS_FAILED, labels, max(new.failed - old.failed, 0))

    def _count_recoveries(self, before: Status, after: Status) -> None:
        if after.attempt_history == before.attempt_history:
            return
        known = {each.number: each for each in before.attempt_history}
        for earlier, attempt in pairwise((None, *after.attempt_history)):
            assert attempt
            old = known.get(attempt.number)
            if attempt.remedy and not (old and old.remedy):
                labels = (attempt.recovery, "Granted") if attempt.recovery else (MORE_MEMORY, "Capped")
                self._add_recovery(*labels)
            if earlier and earlier.recovery and attempt.outcome and not (old and old.outcome):
                self._add_recovery(
                    earlier.recovery, "Succeeded" if attempt.outcome == "Succeeded" else "Failed"
                )

    def _add_recovery(self, kind: str, outcome: str) -> None:
        if kind in (MORE_MEMORY, REPEATED):
            self.totals.add(measures.RECOVERIES, (kind, outcome))

    def _count_arrival(
        self, application: Application, before: Status, labels: LabelValues, now: float
    ) -> None:
        after = application.status
        # On leaving NEW, which is stored. Seeing a new application happens again after a restart.
        if before.state is State.NEW:
            self.totals.add(measures.CREATED, labels)
        first_execution = after.execution_attempts == 1 and after.run_number == after.submission_attempts
        if after.state is State.RUNNING and before.state is not State.UNKNOWN and first_execution:
            for measure in measures.START_LATENCY:
                self.totals.observe(measure, labels, now - application.created_at)
        if after.state.final:
            succeeded = after.state is State.COMPLETED
            self.totals.add(measures.SUCCEEDED if succeeded else measures.FAILED, labels)
            if after.termination_time and after.last_submission_attempt_time:
                seconds = (after.termination_time - after.last_submission_attempt_time).total_seconds()
                self.totals.observe(
                    measures.SUCCESS_TIME if succeeded else measures.FAILURE_TIME, labels, seconds
                )

    def _labels_of(self, application: Application) -> LabelValues:
        if not self._labels:
            return ()
        known = {"namespace": application.key.namespace}
        known |= {prometheus_name(name): value for name, value in application.labels.items()}
        return self._label_sets.admit(tuple(known.get(name, _MISSING_LABEL) for name in self._labels))


def _is_refused(status: Status) -> bool:
    """An invalid spec goes straight to FAILED, and is a failed submission all the same."""
    failed = with_verdicts(status).last_failed if status.state is State.FAILED else None
    return status.state is State.SUBMISSION_FAILED or bool(failed and failed.outcome == SUBMISSION_FAILED)


def _executors(status: Status) -> ExecutorCounts:
    if status.executor_counts:
        return status.executor_counts
    # A status that the Kubeflow operator wrote has only the map.
    states = Counter(status.executor_state.values())
    return ExecutorCounts(running=states["RUNNING"], completed=states["COMPLETED"], failed=states["FAILED"])


def _state_since(application: Application) -> float:
    """Status has no such field, but a change of state leaves its time in one of these."""
    status = application.status
    times = [status.last_submission_attempt_time, status.termination_time]
    times += [each.last_transition_time for each in status.conditions if each.type in _STATE_CONDITIONS]
    return max([application.created_at, *(each.timestamp() for each in times if each)])


def _cleanup_since(entry: Entry, status: Status) -> float:
    """The condition turns false again if a driver is stuck at the end of its retention."""
    condition = status.condition(conditions.CLEANED_UP)
    return max(entry.state_since, condition.last_transition_time.timestamp() if condition else 0.0)
