"""Removing what a run left, and waiting until it is gone."""

import heapq
import math
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from ray_operator.engine.backoff import Backoff
from ray_operator.engine.effects import Delete, Effect, Lane
from ray_operator.engine.freshness import Freshness
from ray_operator.engine.plan import Step, some
from ray_operator.model.durations import NEVER
from ray_operator.model.kinds import EXECUTOR_SETS, Kind
from ray_operator.model.pods.records import Origin, Record, Role
from ray_operator.run.facts import DeletesSent, Searched, noting
from ray_operator.run.objects import Objects
from ray_operator.run.observed import ObservedRun
from ray_operator.run.searches import list_made_by, list_orphans, list_pods, unsearched_kinds

MOST_KEPT_EXECUTORS = 10
_DEFAULT_POLL_INTERVAL = 5
_LONGEST_POLL_DELAY = 30
_POLL_SAMPLE = 64
_WATCH_TIMEOUT = 3.0
_NAMED_BLOCKERS = 3
_KEPT_WITH_DRIVER = (Kind.CONFIG_MAP, Kind.VOLUME_CLAIM)


class Rules(NamedTuple):
    # Zero is the default.
    poll_interval: float = 0
    force_after: float = NEVER
    # Asked before a driver is deleted. It may start, or wait for, what has to happen first.
    may_delete: Callable[[Record], bool] = lambda _: True


def leftovers(objects: Objects, kept_driver: Record | None = None) -> list[Record]:
    """Both what is deleted and what is waited for. One function, so that the two cannot differ."""
    if kept_driver is None:
        return list(objects)
    kept = {kept_driver.uid, *(each.uid for each in kept_executors(objects, kept_driver))}
    return [
        record
        for record in objects
        # A claim cannot go before its pod, and nothing says which claim is whose.
        if not (
            record.uid in kept
            or _stays_with(kept_driver, record)
            or (len(kept) > 1 and record.kind is Kind.VOLUME_CLAIM)
        )
    ]


def kept_executors(objects: Objects, driver: Record) -> list[Record]:
    """The failed ones that the user has asked to look at."""
    if not driver.details.keeps_executors:
        return []
    failed = (
        each
        for each in objects.executors.values()
        if each.owner == driver.uid and _has_failed(each) and not each.deletion
    )
    return heapq.nlargest(MOST_KEPT_EXECUTORS, failed, key=lambda each: (each.executor_id, each.name))


def _has_failed(pod: Record) -> bool:
    """A sidecar keeps the phase at Running."""
    return pod.phase == "Failed" or bool(pod.ending and pod.ending.exit_code)


def _stays_with(driver: Record, record: Record) -> bool:
    is_its_own = record.owner == driver.uid and record.origin is not Origin.SPARK
    return is_its_own and (record.kind in _KEPT_WITH_DRIVER or driver.details.gated)


def strays(objects: Objects, submission_id: str) -> list[Record]:
    """Objects of other runs, which a late event or a deposed leader can bring up during this one."""
    if objects.by_submission[submission_id] + objects.by_submission[""] == len(objects):
        return []
    return [record for record in objects if record.submission_id not in (submission_id, "")]


def tear_down(step: Step, observed: ObservedRun, records: list[Record], rules: Rules) -> bool:
    """Whether these objects are known to be gone. Until then it deletes, polls and says what blocks."""
    gap = observed.objects.watch_gap
    if stale := observed.objects.with_freshness(Freshness.STALE):
        step.do(observed.read_objects(stale))
        return False
    if gap and step.due(gap.since + _WATCH_TIMEOUT, "list the run's pods"):
        step.do(list_pods(observed))
        return False
    if driver := _unsearched_driver(observed):
        is_kept = observed.objects.exists(driver) and all(each is not driver for each in records)
        step.do(list_made_by(observed, driver, is_kept))
        return False
    if records:
        remove(step, observed, records, rules)
        last_run = observed.resource.status.run_number if observed.resource else math.inf
        step.wait_for("Deletion", _describe(records, observed.teardown.problem, step.now, last_run))
    return not records and not gap


def sweep(step: Step, observed: ObservedRun, rules: Rules) -> bool:
    """After a resource is deleted: whether nothing remains that we should delete."""
    if observed.orphan_delete_seen:
        return True
    if runs := _runs_of_unseen_drivers(observed):
        # Only the driver says whether a run was orphaned, and the pod watch may be behind the others.
        step.do(noting(list_pods(observed), *(Searched("driver", run) for run in runs)))
        return False
    orphaned_runs = {driver.submission_id for driver in observed.objects.drivers() if not driver.owner}
    if orphaned_runs:
        # Inherited services name no run.
        orphaned_runs.add("")
    records = [
        record
        for record in observed.objects
        if record.submission_id not in orphaned_runs and (record.owner or record.role is not Role.FRONT)
    ]
    return tear_down(step, observed, records, rules)


def _runs_of_unseen_drivers(observed: ObservedRun) -> set[str]:
    objects = observed.objects
    runs = {record.submission_id for record in objects.others.values() if record.kind is not Kind.POD}
    if seen := {driver.submission_id for driver in (*objects.drivers(), objects.departed_driver) if driver}:
        # What names no run belongs with any driver.
        seen.add("")
    return {run for run in runs - seen if Searched("driver", run) not in observed.teardown.searched}


def _unsearched_driver(observed: ObservedRun) -> Record | None:
    """One that has made objects which no watch shows, and can make no more."""
    objects = observed.objects
    for driver in (*objects.drivers(), objects.departed_driver):
        if driver and unsearched_kinds(observed, driver) and (driver.ending or not objects.exists(driver)):
            return driver
    return None


def remove(step: Step, observed: ObservedRun, records: list[Record], rules: Rules) -> None:
    objects, progress = observed.objects, observed.teardown
    if dependent := _possible_orphan(observed, records):
        read = observed.read_object(dependent.object_name, Lane.CLEANUP)
        step.do(noting(read, Searched("dependents", dependent.owner)))
        return
    for record in filter(_is_orphan_of_driver, records):
        if Searched("orphans", record.spark_application_id) not in progress.searched:
            # Before the delete, which would destroy the only hint that there is something to find.
            step.do(list_orphans(observed, record))
            return
    ready = _drivers_first(step, records)
    for driver in [each for each in ready if each.role is Role.DRIVER and not rules.may_delete(each)]:
        held = {driver.uid, *(each.uid for each in kept_executors(objects, driver))}
        ready = [each for each in ready if each.uid not in held]
    if not ready:
        return
    asked = objects.asked_to_delete
    if fresh := tuple(each for each in ready if not each.deletion and each.uid not in asked):
        step.do(_delete(fresh), f"delete {some([f'{e.kind.lower()} {e.name}' for e in fresh])}")
        step.deletes = True
        return
    interval = rules.poll_interval if rules.poll_interval > 0 else _DEFAULT_POLL_INTERVAL
    delay = Backoff(interval, min(6 * interval, _LONGEST_POLL_DELAY)).linear(progress.polls + 1)
    # Polling is for when nothing moves. While deletes are answered and objects go, it would only add load.
    since = step.now if progress.unanswered else max(objects.deletion_moved_at, observed.started_at)
    if step.due(since + delay, "delete again and poll"):
        step.do(_poll(observed, ready, rules.force_after), "delete again what lingers")
        step.deletes = True


def _possible_orphan(observed: ObservedRun, records: list[Record]) -> Record | None:
    """A watch that has yet to show that the driver is gone may also hide that it left its dependents."""
    gap, driver = observed.objects.watch_gap, observed.objects.departed_driver
    if not (gap and driver and gap.driver_uid == driver.uid):
        return None
    if Searched("dependents", driver.uid) in observed.teardown.searched:
        return None
    return next((each for each in records if each.owner == driver.uid and each.spark_application_id), None)


def _delete(records: tuple[Record, ...], again: bool = False) -> Effect[None]:
    yield Delete(records)
    yield DeletesSent(records, again)


def _poll(observed: ObservedRun, records: list[Record], force_after: float) -> Effect[None]:
    """Reads a sample, and deletes again what lingers."""
    now = observed.now

    def overdue(record: Record) -> bool:
        return _overdue_by(record, now) >= force_after

    # A pod within its grace period is slow and not stuck. One of them shows whether the watch is right.
    spared = set([each.uid for each in records if -math.inf < _overdue_by(each, now) < 0][1:])
    records = [each for each in records if each.uid not in spared]
    sample = records[:_POLL_SAMPLE]
    yield from observed.read_objects((each.object_name for each in sample), Lane.CLEANUP)
    others = (each for each in records[_POLL_SAMPLE:] if not each.deletion or overdue(each))
    lingering = tuple(
        replace(each, forced=True) if overdue(each) else each
        for each in (*sample, *others)
        if observed.objects.exists(each)
    )
    # If all were gone, the watch has lost events, and the next sample is due at once.
    if lingering:
        yield from _delete(lingering, again=True)


def _overdue_by(record: Record, now: float) -> float:
    """A kubelet that has stopped a pod sets its grace period to zero, so one that remains is overdue."""
    deletion = record.deletion
    if record.kind is not Kind.POD or deletion is None or deletion.grace_ends_at == deletion.requested_at:
        return -math.inf
    return now - deletion.grace_ends_at


def _is_orphan_of_driver(record: Record) -> bool:
    is_dependent = record.role in (Role.EXECUTOR, Role.SUPPORT) and bool(record.spark_application_id)
    return is_dependent and not record.owner


def _drivers_first(step: Step, records: list[Record]) -> list[Record]:
    """A live driver replaces its executors, and needs them and its service to shut down in order."""
    live = {each.submission_id for each in records if each.role is Role.DRIVER and not _stopped(step, each)}
    if not live:
        # A set replaces them too.
        return [each for each in records if each.kind in EXECUTOR_SETS and not each.deletion] or records
    return [each for each in records if each.role is Role.DRIVER or each.submission_id not in live]


def _stopped(step: Step, driver: Record) -> bool:
    if driver.ending or (deletion := driver.deletion) is None:
        return bool(driver.ending)
    return driver.phase == "Pending" or step.due(deletion.grace_ends_at, "the driver's grace period ends")


def _describe(records: list[Record], delete_problem: str, now: float, last_run: float) -> str:
    held = [record for record in records if record.deletion and record.deletion.finalizers]
    # In a fixed order, or each restart would spend its first write on rewording this.
    named = heapq.nsmallest(
        _NAMED_BLOCKERS, held or records, key=lambda each: (each.role is not Role.DRIVER, each.object_name)
    )
    message = "waiting for the deletion of " + ", ".join(_name(record, now, last_run) for record in named)
    if len(records) > len(named):
        message += f" and {len(records) - len(named)} more"
    return f"{message}; {delete_problem}" if delete_problem else message


def _name(record: Record, now: float, last_run: float) -> str:
    name = f"{record.kind.lower()} {record.name}"
    if record.deletion and record.deletion.finalizers:
        return f"{name} (held by finalizer {', '.join(record.deletion.finalizers)})"
    if _overdue_by(record, now) > 0:
        return f"{name} (past its grace period, so its node may be lost)"
    if record.role is Role.DRIVER and record.run_number > last_run:
        # The UID makes status change before the delete, which voids a record that is still on its way (G5).
        return f"{name} (UID {record.uid}, which was never recorded)"
    return name
