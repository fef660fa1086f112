"""Measures a run: when its driver is read, and what status says of that."""

from contextlib import suppress
from functools import partial
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ray_operator.engine.effects import Clock, Effect
from ray_operator.engine.messages import Event
from ray_operator.model.pods.records import Record
from ray_operator.model.status.measured import Measured, Memory, Skew, Work
from ray_operator.run.facts import Finding
from ray_operator.run.measure.driver_api import DriverApi, Number, UnreadableError
from ray_operator.run.measure.executors import Executors, ExecutorTotals, add_executors
from ray_operator.run.measure.polling import Reading, poll, running_since
from ray_operator.run.measure.stages import StageTotals, read_stages
from ray_operator.run.step import RunStep

WRITE_INTERVAL = 600.0
# What follows the last reading is lost, so the interval is a small share of the run's age.
_SHORTEST_INTERVAL, _SHARE_OF_AGE, _LONGEST_INTERVAL = 2.0, 0.05, 30.0
_LARGEST = 2**53


class _Timed(Struct, frozen=True, gc=False, array_like=True):
    # On our clock.
    at: Number = 0


_T = TypeVar("_T", bound=_Timed)


class Totals(_Timed, frozen=True):
    """All that the next reading builds on. Status keeps it as the checkpoint."""

    executors: ExecutorTotals = ExecutorTotals()
    stages: StageTotals = StageTotals()
    running_seconds: Number = 0
    # The executors' count of completed tasks, as of the last time that stages were read.
    tasks: Number = 0


class Measurement(Reading, frozen=True):
    totals: Totals | None = None


class _Warned(Finding, frozen=True):
    """An event has said that this driver cannot be read."""


def measure(step: RunStep, driver: Record, stored: Measured | None) -> None:
    """For a driver that runs. `stored` is what status has of its run."""
    if step.settings.measure and (since := running_since(step)) is not None:
        last = step.observed.finding(Measurement, driver.uid)
        interval = interval_at(last.read_at - since if last else 0)
        poll(step, driver, Measurement, interval, partial(read_use, stored), _LONGEST_INTERVAL)
        is_silent = last and last.read_at > max(last.answered_at, since) + WRITE_INTERVAL
        if last and is_silent and not step.observed.finding(_Warned, driver.uid):
            step.do(_warn(driver, last.problem))


def interval_at(age: float) -> float:
    return min(max(age * _SHARE_OF_AGE, _SHORTEST_INTERVAL), _LONGEST_INTERVAL)


def so_far(step: RunStep, stored: Measured | None, is_written: bool) -> Measured | None:
    """What status should have while the run lasts. `is_written` says that status has changed anyway."""
    last, since = _latest(step), running_since(step)
    if last is None or since is None:
        return stored
    totals = last.totals
    if totals and totals.at >= max(_checkpoint(stored, _Timed).at, since) + WRITE_INTERVAL:
        return replace(
            _summary(totals), problem=last.problem, checkpoint=msgspec.json.encode(totals).decode()
        )
    if is_written and last.read_at > max(last.answered_at, since) + 2 * _LONGEST_INTERVAL:
        return replace(stored or Measured(), problem=last.problem)
    return replace(stored, problem="") if stored and is_written and not last.problem else stored


def at_end(step: RunStep, stored: Measured | None) -> Measured | None:
    last, driver = _latest(step), step.last_driver()
    totals = (last and last.totals) or _checkpoint(stored, Totals)
    if not totals.at:
        return Measured(problem=last.problem) if last else stored
    ended_at = min(driver.ending.at or step.now, step.now) if driver and driver.ending else step.now
    # The UI stops before the driver does, so a few failures at the end are no problem.
    problem = last.problem if last and last.read_at > totals.at + 2 * _LONGEST_INTERVAL else ""
    return replace(_summary(totals), problem=problem, missed_seconds=_seconds(ended_at - totals.at))


def _latest(step: RunStep) -> Measurement | None:
    if step.status.run_number != step.resource.status.run_number:
        return None
    # The stored status still names the driver in the pass that forgets it. Kubeflow's never did.
    run, driver = step.resource.status.run, step.last_driver()
    return step.observed.finding(Measurement, run.driver_uid if run else driver and driver.uid)


def _checkpoint(stored: Measured | None, form: type[_T]) -> _T:
    if stored and stored.checkpoint:
        # Without it, counting starts again from what the driver still knows.
        with suppress(msgspec.MsgspecError, RecursionError):
            return msgspec.json.decode(stored.checkpoint, type=form)
    return form()


def _warn(driver: Record, problem: str) -> Effect[_Warned]:
    yield Event("NotMeasured", f"Cannot read the REST API of driver {driver.name}: {problem}", warning=True)
    return _Warned(driver.uid)


def read_use(stored: Measured | None, api: DriverApi, last: Measurement) -> Effect[Measurement]:
    before = last.totals or _checkpoint(stored, Totals)
    rows = yield from api.get("allexecutors", Executors)
    totals = replace(
        before, at=(yield Clock()), executors=add_executors(before.executors, rows), running_seconds=0
    )
    if totals.executors.started_at != before.executors.started_at:
        totals = replace(totals, stages=before.stages.of_new_context())
    tasks, is_busy = sum(each.completed_tasks for each in rows), any(each.active_tasks > 0 for each in rows)
    del rows
    if is_busy or tasks != before.tasks or totals.stages.open_stages or (tasks and totals.stages.behind):
        # The driver may stop at any moment, and what it has told so far still holds.
        with suppress(UnreadableError):
            stages, running_seconds = yield from read_stages(api, totals.stages, totals.executors.now)
            totals = replace(totals, stages=stages, running_seconds=running_seconds, tasks=tasks)
    return replace(last, totals=totals)


def _summary(totals: Totals) -> Measured:
    executors = totals.executors
    # Stages also count the tasks of executors that Spark has forgotten.
    ended = max(executors.total.busy, totals.stages.total.task_seconds * executors.cores_per_task)
    busy = ended + totals.running_seconds * executors.cores_per_task if executors.most_alive else 0.0
    return Measured(
        seconds=_seconds(executors.seconds),
        executors=_whole(executors.most_alive),
        busy_core_seconds=_seconds(busy),
        reserved_core_seconds=_seconds(max(executors.total.reserved, busy)),
        memory=_memory(executors, totals.stages.task_peak),
        driver_rss_mib=_mebibytes(executors.driver_rss) or None,
        cached_on_disk_mib=_mebibytes(executors.cached_on_disk),
        work=_work(totals.stages),
    )


def _memory(executors: ExecutorTotals, task_peak: float) -> Memory | None:
    """A JVM's heap and resident memory are never 0, so those two tell which metrics were sampled."""
    peaks = executors.peaks
    if peaks.heap <= 0:
        return None
    has_processes = peaks.jvm_rss > 0
    # Samples miss short tasks, but each task counts its own peak. That may have been off the heap.
    execution = max(peaks.execution, 0 if peaks.off_heap else min(task_peak, executors.pool))
    return Memory(
        heap=_mebibytes(peaks.heap),
        jvm_rss=_mebibytes(peaks.jvm_rss) if has_processes else None,
        pool=_mebibytes(executors.pool) or None,
        unified=_mebibytes(max(peaks.unified, execution, peaks.storage)),
        execution=_mebibytes(execution),
        storage=_mebibytes(peaks.storage),
        off_heap=_mebibytes(peaks.off_heap),
        non_heap=_mebibytes(peaks.jvm_areas + peaks.direct),
        python_rss=_mebibytes(peaks.python_rss + peaks.other_rss) if has_processes else None,
    )


def _work(stages: StageTotals) -> Work | None:
    if not stages.widest:
        return None
    sums, worst = stages.total, stages.worst
    skew = Skew(
        stage=worst.stage,
        tasks=worst.tasks,
        median_seconds=_seconds(worst.seconds[0]),
        longest_seconds=_seconds(worst.seconds[1]),
        median_records=_whole(worst.records[0]),
        most_records=_whole(worst.records[1]),
    )
    return Work(
        task_seconds=_seconds(sums.task_seconds),
        cpu_seconds=_seconds(sums.cpu_seconds),
        gc_seconds=_seconds(sums.gc_seconds),
        input_mib=_mebibytes(sums.input_bytes),
        input_records=_whole(sums.input_records),
        shuffle_mib=_mebibytes(sums.shuffle_bytes),
        spill_mib=_mebibytes(sums.spill_bytes),
        widest_stage=stages.widest,
        skew=skew if worst.excess > 0 else None,
    )


def _seconds(value: float) -> float:
    return round(float(min(max(value, 0), _LARGEST)), 2)


def _whole(value: float) -> int:
    return int(min(max(value, 0), _LARGEST))


def _mebibytes(size: float) -> int:
    """Rounded up, so that only nothing is 0."""
    return _whole(-(-size // 2**20))
