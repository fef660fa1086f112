"""What comes last in every kind's decision: the periodic read, the shared conditions, and when to write."""

import zlib

from ray_operator.engine.effects import Effect
from ray_operator.engine.freshness import Freshness
from ray_operator.engine.observed import Rechecked
from ray_operator.engine.plan import Plan, Step
from ray_operator.model.pods.records import ObjectName
from ray_operator.model.status import conditions
from ray_operator.run.create.recorded import recorded_unwatched
from ray_operator.run.observed import ObservedRun, RunPlan
from ray_operator.run.rollback.revision import revision_problems
from ray_operator.run.settings import needing_the_ui
from ray_operator.run.step import RunStep
from ray_operator.run.teardown import Rules, sweep

_UNWATCHED_DRIVER_INTERVAL = 10.0


def plan_after_deletion(observed: ObservedRun, now: float) -> Plan:
    step = Step(now)
    swept = sweep(step, observed, Rules(force_after=observed.settings.force_delete_after))
    finished = swept and observed.resource is None and not observed.objects
    effects = tuple(step.effects)
    return RunPlan(None, (), effects, step.wake_at, step.wake_reason, finished, executors_counted=True)


def recheck(step: RunStep, *others: ObjectName) -> None:
    """Reads the resource, its run and the `others` now and then, to make up for lost events (G3)."""
    # Jitter from the UID spreads the reads of resources that were all loaded at the same start.
    interval = step.settings.recheck_interval * (0.75 + zlib.crc32(step.resource.key.uid.encode()) / 2**33)
    if (driver := step.driver()) and not driver.watched:
        interval = min(interval, _UNWATCHED_DRIVER_INTERVAL)
    if step.due(step.observed.rechecked_at + interval, "read again"):
        of_run = (
            [driver.object_name, *sorted(recorded_unwatched(step.status, step.settings))] if driver else []
        )
        step.do(_read_again(step.observed, [*of_run, *others]))


def _read_again(observed: ObservedRun, names: list[ObjectName]) -> Effect[Rechecked]:
    yield from observed.read()
    yield from observed.read_objects(names)
    return Rechecked()


def must_read_first(step: RunStep) -> bool:
    """What looks like a leftover may be a run that was recorded since the resource was last read."""
    return _deletes_unrecorded(step) and step.observed.freshness is not Freshness.CONFIRMED


def _deletes_unrecorded(step: RunStep) -> bool:
    return step.deletes and step.objects.highest_run > step.resource.status.run_number


def set_shared_conditions(step: RunStep, state: str) -> None:
    """`state` is the reason of a Waiting condition that no longer holds."""
    # A pass that only reads has learnt nothing yet, so what status says it waits for still stands.
    if step.waiting or step.changes or not step.effects:
        step.set_condition(conditions.WAITING, step.waiting is not None, *(step.waiting or (state, "")))
    if not step.is_running:
        step.set_condition(conditions.STALLED, False, "NotRunning")
    # A new actor first reads the revision, and what status says of it stands until then.
    if (not_kept := revision_problems(step)) is None and step.effects:
        return
    in_vain = needing_the_ui(step.settings) if step.status.run and step.status.run.ui_off else []
    problems = "; ".join([*step.option_problems, *(not_kept or ()), *in_vain][:10])
    if problems and not step.status.holds(conditions.INVALID_OPTIONS):
        step.announce("InvalidOptions", problems, warning=True)
    step.set_condition(conditions.INVALID_OPTIONS, bool(problems), "Annotations", problems)


def next_write_at(step: RunStep) -> float:
    """For news that is not urgent. A larger status is written less often, so an executor's cost is flat."""
    if _deletes_unrecorded(step):
        # Until status has changed, the run's record can still land.
        return step.now
    return step.observed.status_written_at + 1.0 + len(step.objects.executors) / 2000


def plan_of(step: RunStep, changed: bool, may_write: bool) -> Plan:
    """A pass that may write has counted the executors."""
    if not may_write and (changed or step.objects.executors_changed):
        step.due(next_write_at(step), "write status")
    status, events = (step.status, tuple(step.events)) if changed and may_write else (None, ())
    effects, changes = tuple(step.effects), tuple(step.changes)
    wake = step.wake_at, step.wake_reason
    return RunPlan(status, events, effects, *wake, False, changes, may_write, background=step.background)
