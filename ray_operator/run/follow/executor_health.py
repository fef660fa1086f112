"""Notices executors that cannot start or keep dying, while their driver runs on as if all were well."""

from msgspec.structs import replace

from ray_operator.model.pods.records import Record
from ray_operator.model.status import conditions
from ray_operator.model.status.fields import ExecutorCounts, ExecutorHealth
from ray_operator.run.step import RunStep
from ray_operator.run.verdict.diagnosis import describe_ending, describe_obstacle

_STEADY_AFTER = 60.0
_TROUBLE_LASTS = 600.0
_WELL = ExecutorHealth()


def note_executor_health(
    step: RunStep, before: ExecutorCounts, after: ExecutorCounts, failed: Record | None
) -> None:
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
            reason, message = (
                "ExecutorsFailing",
                f"executors failed: {failures}; the last, {health.last_failure}",
            )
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
