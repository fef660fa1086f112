"""Folds executor pods into status: a map bounded by bytes, exact counters, and any trouble."""

from collections import Counter
from itertools import chain

from msgspec.structs import replace

from ray_operator.model.durations import moment
from ray_operator.model.pods.exit_reasons import cause_of, disruption_of
from ray_operator.model.pods.records import Record
from ray_operator.model.pods.state import Ending
from ray_operator.model.reasons import Reason
from ray_operator.model.status import conditions
from ray_operator.model.status.fields import ExecutorCounts, ExecutorFailure, ExecutorHealth
from ray_operator.run.objects import Objects
from ray_operator.run.step import RunStep
from ray_operator.run.verdict.diagnosis import describe_ending, describe_obstacle
from ray_operator.run.verdict.out_of_memory import MEMORY

PENDING, RUNNING, COMPLETED, FAILED, UNKNOWN = "PENDING", "RUNNING", "COMPLETED", "FAILED", "UNKNOWN"
_LIVE = {"Pending": PENDING, "Running": RUNNING}
_DEAD = (COMPLETED, FAILED)

# Past this, dead entries are dropped, and then live ones are keyed by executor id instead of pod name.
ROOMY_BYTES = 256 * 1024
# Past this, live entries are dropped too. It holds 50,000 of them and leaves a third of etcd's limit.
MOST_BYTES = 1_000_000
_JSON_PUNCTUATION = 6
_KEPT_FAILURES = 5
_LONGEST_REASON = 200

_Entry = tuple[str, int, str]  # key, executor id, state
_STEADY_AFTER = 60.0
_TROUBLE_LASTS = 600.0
_WELL = ExecutorHealth()


def count_executors(step: RunStep, ending: str | None = None) -> None:
    """`ending` is the state of those that are still live, if the run has ended: COMPLETED or FAILED."""
    status, objects = step.status, step.objects
    stored, listed = dict(status.executor_state), Counter(status.executor_state.values())
    before = status.executor_counts or ExecutorCounts(completed=listed[COMPLETED], failed=listed[FAILED])
    none_dropped = listed[COMPLETED] + listed[FAILED] == before.completed + before.failed
    live: list[_Entry] = []
    newly_dead: list[_Entry] = []
    highest_id = before.highest_id
    last_failed = None
    ended: list[Record] = []

    departed = (pod for name, pod in objects.departed_executors.items() if name not in objects.executors)
    for pod in chain(departed, objects.executors.values()):
        if pod.submission_id != status.submission_id:
            continue
        key = pod.name if pod.name in stored else str(pod.executor_id)
        was = stored.get(key)
        if was in _DEAD and not _reuses_a_name(pod, objects, before, ending):
            continue
        stored.pop(key, None)
        state = _state_of(pod, was, pod.name in objects.executors, ending)
        highest_id = max(highest_id, pod.executor_id)
        if state and state not in _DEAD:
            live.append((pod.name, pod.executor_id, state))
        # Spark numbers executors in order, so a low id without an entry was counted and then dropped.
        elif state and (was or none_dropped or pod.executor_id > before.highest_id):
            newly_dead.append((pod.name, pod.executor_id, state))
            last_failed = pod if state == FAILED else last_failed
            ended.append(pod)

    # What is still live in the stored map has no pod: it went while nobody watched.
    newly_dead += [(key, 0, COMPLETED) for key, state in stored.items() if state in (RUNNING, UNKNOWN)]
    dead = [(key, 0, state) for key, state in stored.items() if state in _DEAD] + newly_dead
    tally = Counter(state for _, _, state in chain(live, newly_dead))
    after = ExecutorCounts(
        pending=tally[PENDING],
        running=tally[RUNNING],
        completed=before.completed + tally[COMPLETED],
        failed=before.failed + tally[FAILED],
        highest_id=highest_id,
    )
    _note_ends(step, ended, len(newly_dead))
    _note_health(step, before, after, last_failed)
    if after != ExecutorCounts() or status.executor_counts:
        step.update(executor_state=_bounded(live, dead), executor_counts=after)
    _announce(step, before, after, last_failed)


def _note_ends(step: RunStep, pods: list[Record], count: int) -> None:
    """`count` includes those whose pods went unseen."""
    if not count:
        return
    ends = Counter(step.status.executor_ends) + Counter({Reason.STOPPED.value: count - len(pods)})
    failures = []
    for pod in pods:
        cause = cause_of(pod)
        # These are an attempt's words for a fault in the pod's own spec.
        cause = Reason.ERROR if cause in (Reason.RUN_TIMEOUT, Reason.SUBMISSION_FAILED) else cause
        ends[cause.value] += 1
        if cause not in (Reason.COMPLETED, Reason.STOPPED):
            ending, disruption = pod.ending or Ending(None), disruption_of(pod)
            failure = ExecutorFailure(
                name=pod.name,
                cause=cause.value,
                exit_code=ending.exit_code,
                reason=((disruption and disruption.words) or ending.reason)[:_LONGEST_REASON],
                node=pod.node,
                time=moment(min(ending.at or step.now, int(step.now))) or step.timestamp,
            )
            failures.append(failure)
    latest = sorted((*step.status.executor_failures, *failures), key=lambda each: each.time.timestamp())
    kept = latest[-_KEPT_FAILURES:]
    # One that ran out of memory may have caused all the later ones, and the verdict needs it.
    if (short := [each for each in latest if each.cause in MEMORY]) and short[-1] not in kept:
        kept[0] = short[-1]
    step.update(executor_ends=dict(ends), executor_failures=tuple(kept))


def _reuses_a_name(pod: Record, objects: Objects, counts: ExecutorCounts, ending: str | None) -> bool:
    """A StatefulSet's new pod does. It gets its executor id only once it has started."""
    is_live = pod.name in objects.executors and not (pod.ending or pod.deletion or ending)
    return is_live and not 0 < pod.executor_id <= counts.highest_id


def _state_of(pod: Record, was: str | None, exists: bool, ending: str | None) -> str | None:
    """None for an executor that was withdrawn before it ran: Kueue would count COMPLETED as ready."""
    # Until its ending is final, the kubelet may yet say that it evicted the pod.
    if pod.ending and (pod.ending.final or pod.deletion or ending or not exists):
        return COMPLETED if cause_of(pod) in (Reason.COMPLETED, Reason.STOPPED) else FAILED
    if exists and not pod.deletion and not ending:
        return _LIVE.get(pod.phase, UNKNOWN)
    if pod.phase == "Pending" and was != RUNNING:
        return None
    if pod.disruption:
        return FAILED
    # Spark deletes executors that it is done with, so a deletion is no failure.
    return ending if ending and exists and not pod.deletion else COMPLETED


def _bounded(live: list[_Entry], dead: list[_Entry]) -> dict[str, str]:
    room = ROOMY_BYTES - sum(_size(key, state) for key, _, state in live)
    if room < 0:
        by_id = [(str(number) if number else key, number, state) for key, number, state in live]
        return _fill(sorted(by_id, key=lambda entry: (entry[2] != RUNNING, entry[1])), MOST_BYTES)
    # Failures are the dead entries that people look for. The order must not depend on the stored map's.
    dead = sorted(dead, key=lambda entry: (entry[2] == FAILED, len(entry[0]), entry[0]), reverse=True)
    return _fill(dead, room) | {key: state for key, _, state in live}


def _fill(entries: list[_Entry], room: int) -> dict[str, str]:
    kept = {}
    for key, _, state in entries:
        room -= _size(key, state)
        if room < 0:
            break
        kept[key] = state
    return kept


def _size(key: str, state: str) -> int:
    return len(key) + len(state) + _JSON_PUNCTUATION


def _announce(step: RunStep, before: ExecutorCounts, after: ExecutorCounts, failed: Record | None) -> None:
    if after.pending > before.pending:
        step.announce("SparkExecutorPending", f"Executors pending: {after.pending}")
    if after.running > before.running:
        step.announce("SparkExecutorRunning", f"Executors running: {after.running}")
    if after.completed > before.completed:
        step.announce("SparkExecutorCompleted", f"Executors completed: {after.completed}")
    if failed:
        last = f"{failed.name}: {describe_ending(failed, step.fields)}"
        message = f"Executors failed: {after.failed}; the last, {last}"
        step.announce("SparkExecutorFailed", message, warning=True)


def _note_health(step: RunStep, before: ExecutorCounts, after: ExecutorCounts, failed: Record | None) -> None:
    health = step.status.executor_health or _WELL
    since, obstacle, refused = None, "", False
    if step.is_running:
        if failed:
            cause = f"{failed.name}: {describe_ending(failed, step.fields)}"
            health = replace(health, last_failure=cause, last_failure_time=step.timestamp)
        failing = health.last_failure_time and step.now < health.last_failure_time.timestamp() + _STEADY_AFTER
        # Executors that start and die over and over do not count as running.
        if failing or not (before.running or after.running):
            since = health.none_running_since
        scaled_to_zero = after.completed and not (after.pending or failing or since)
        if not (after.running or scaled_to_zero):
            # No pod shows a refusal, so it stands until the next dry run.
            refused = health.refused and not has_executor_pods(step)
            since, obstacle = since or step.timestamp, health.obstacle if refused else _obstacle(step)
    health = replace(health, none_running_since=since, obstacle=obstacle, refused=refused)
    step.update(executor_health=None if health == _WELL else health)


def report_executor_trouble(step: RunStep) -> None:
    status = step.status
    reason, message = "None", ""
    if step.is_running:
        health = status.executor_health or _WELL
        failed_at = health.last_failure_time
        if health.refused:
            reason, message = "ExecutorsRefused", health.obstacle
        elif health.obstacle:
            reason, message = "ExecutorsPending", health.obstacle
        elif failed_at and not step.due(
            failed_at.timestamp() + _TROUBLE_LASTS, "executors have stopped failing"
        ):
            failures = status.executor_counts.failed if status.executor_counts else 0
            reason = "ExecutorsFailing"
            message = f"executors failed: {failures}; the last, {health.last_failure}"
        if not (step.waiting and step.waiting[0] == "NodeLost"):
            step.explain(message)
    step.set_condition(conditions.EXECUTOR_TROUBLE, bool(message), reason, message)


def has_executor_pods(step: RunStep) -> bool:
    return any(not (pod.ending or pod.deletion) for pod in step.objects.executors.values())


def _obstacle(step: RunStep) -> str:
    for pod in step.objects.executors.values():
        if pod.obstacle and not pod.deletion:
            return f"executor {pod.name} cannot start: {describe_obstacle(pod.obstacle)}"
    return ""
