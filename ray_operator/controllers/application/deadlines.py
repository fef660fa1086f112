"""When an attempt has taken too long. Every clock starts at a stored time, so a restart moves none."""

from typing import NamedTuple

from ray_operator.controllers.application.mounts import obstacle_of
from ray_operator.controllers.application.step import ApplicationStep
from ray_operator.controllers.application.unwatched import commit_point
from ray_operator.core.diagnosis import describe_obstacle
from ray_operator.core.refusals import WAITS
from ray_operator.model import conditions
from ray_operator.model.causes import disruption_of
from ray_operator.model.durations import format_duration
from ray_operator.model.reasons import Reason, as_failure
from ray_operator.model.records import Record
from ray_operator.model.status import State

# The kubelet needs a moment after the grace period to report.
_OVERDUE_AFTER = 10.0


class Missed(NamedTuple):
    # What was in the way, if that is known, and otherwise the deadline.
    reason: Reason
    message: str


def missed_deadline(step: ApplicationStep, driver: Record) -> Missed | None:
    if driver.deletion:
        return _lost_with_its_node(step, driver)
    if driver.phase == "Pending":
        return _never_started(step, driver)
    running = step.status.condition(conditions.RUNNING)
    # While SUBMITTED, that condition still tells of the attempt before.
    if step.status.state is State.SUBMITTED:
        return None
    if running and (missed := _missed(step, "run_timeout", running.last_transition_time.timestamp())):
        return Missed(Reason.RUN_TIMEOUT, f"the run did not end {missed}")
    counts, health = step.status.executor_counts, step.status.executor_health
    if not (health and health.none_running_since) or (counts and counts.running):
        return None
    missed = _missed(step, "executor_timeout", health.none_running_since.timestamp())
    # An executor may have started since the counts were stored; the next write will tell.
    if not missed or step.objects.executors_changed:
        return None
    if health.obstacle:
        reason = Reason.EXECUTORS_REFUSED if health.refused else Reason.EXECUTORS_PENDING
        return Missed(reason, f"no executor ran {missed}; {health.obstacle}")
    message = "; ".join(filter(None, (f"no executor ran {missed}", health.last_failure)))
    return Missed(Reason.EXECUTOR_TIMEOUT, message)


def missed_deadline_to_create(step: ApplicationStep, reason: str, message: str) -> str | None:
    """For a driver, or an object that it needs, that cannot be created yet."""
    wait, stored = WAITS.get(reason), step.stored_wait
    if not (wait and wait.deadline and stored and stored.reason == reason):
        return None
    missed = _missed(step, wait.deadline, stored.last_transition_time.timestamp())
    return missed and f"{missed}: {message}"


def _never_started(step: ApplicationStep, driver: Record) -> Missed | None:
    submitted = step.status.last_submission_attempt_time
    since = submitted.timestamp() if submitted else step.application.created_at
    name = commit_point(step.status)
    config_map = step.objects.get(name) if name else None
    if driver.details.gated or (
        name and not config_map and name not in step.observed.submission.not_to_repair
    ):
        # We hold it back ourselves, and the reason for that has a deadline of its own.
        refusal = step.refusal(step.status.run_number)
        if not (refusal and (missed := missed_deadline_to_create(step, refusal.reason, refusal.message))):
            return None
        reason = as_failure(refusal.reason, Reason.SUBMISSION_FAILED)
        return Missed(reason, f"the objects of driver pod {driver.name} were not created {missed}")
    since = max(since, config_map.details.created_at if config_map else 0)
    start = driver.details.start
    if start and start.queued:
        missed = _missed(step, "capacity_timeout", since)
    else:
        # Time in the scheduler's queue does not count against pulling the image.
        missed = _missed(step, "driver_start_timeout", max(since, start.scheduled_at if start else 0))
    if not missed:
        return None
    message = f"driver pod {driver.name} did not start {missed}"
    if obstacle := obstacle_of(step, driver):
        reason = as_failure(obstacle.reason, Reason.START_TIMEOUT)
        return Missed(reason, f"{message}: {describe_obstacle(obstacle)}")
    return Missed(Reason.START_TIMEOUT, message)


def _lost_with_its_node(step: ApplicationStep, driver: Record) -> Missed | None:
    assert driver.deletion
    if driver.phase == "Pending" and driver.deletion.grace_ends_at == driver.deletion.requested_at:
        # Only a finalizer keeps it, and no kubelet will report on it again.
        reason = disruption.cause if (disruption := disruption_of(driver)) else Reason.DRIVER_DELETED
        return Missed(reason, f"driver pod {driver.name} was deleted before it started")
    if not step.due(driver.deletion.grace_ends_at + _OVERDUE_AFTER, "the driver should have stopped"):
        step.wait_for("DriverTerminating", f"pod {driver.name} was deleted and has not stopped yet")
    else:
        # It may have finished before its node fell silent, so only the user's policy can call it failed.
        message = (
            f"pod {driver.name} is past its grace period, so its node may be lost; see force_delete_after"
        )
        step.wait_for("NodeLost", message)
        step.enter(step.status.state, message)
    if missed := _missed(step, "force_delete_after", driver.deletion.grace_ends_at):
        return Missed(Reason.NODE_LOST, f"driver pod {driver.name} did not stop {missed}; its node was lost")
    return None


def _missed(step: ApplicationStep, setting: str, since: float) -> str | None:
    limit: float = getattr(step.policy, setting)
    # Stored times are cut to the second.
    if step.due(since + 1 + limit, f"{setting} ends"):
        return f"within {format_duration(limit)} ({setting})"
    return None
