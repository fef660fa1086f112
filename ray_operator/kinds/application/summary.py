"""An application's row in a table, and whether it needs attention. The spec stays undecoded, for speed."""

from datetime import datetime

from ray_operator.kinds.application.api import application_from, status_from
from ray_operator.kinds.application.headline import failure_line, headline_of
from ray_operator.model import description
from ray_operator.model.description import Problem, Summary, together, unanswered_creation
from ray_operator.model.reasons import STABLE_AFTER, as_failure
from ray_operator.model.spec.managed_by import is_ours
from ray_operator.model.status import conditions
from ray_operator.model.status.fields import State, Status
from ray_operator.model.status.migration import FAILED_STATES
from ray_operator.model.wire import WireObject
from ray_operator.run.describe.problems import (
    edit_problem,
    executor_problem,
    message_of,
    queue_problem,
    wait_problem,
)

_TRYING_AGAIN = (State.PENDING_RERUN, State.SUBMITTED, State.RUNNING, State.UNKNOWN)


def summarize(wire: WireObject, now: float) -> Summary:
    status, _ = status_from(wire.status)
    manager = "" if is_ours(wire) else application_from(wire).manager
    return Summary(
        wire.metadata,
        status.state or "NEW",
        failure_line(status) or message_in(status),
        (status.execution_attempts, status.executor_counts.running if status.executor_counts else 0),
        None if manager else problem_of(status, description.created_at(wire.metadata), now),
        _changed(status),
        ui_address(status) or status.history_url,
        manager,
    )


def message_in(status: Status) -> str:
    """Its error, or else what it waits for."""
    return status.application_state.error_message or message_of(status, conditions.WAITING)


def ui_address(status: Status) -> str:
    """The route's address if there is one, or else the service's, which only the cluster can reach."""
    info = status.driver_info
    address = info.web_ui_ingress_address or info.web_ui_address
    if status.state is not State.RUNNING or not address:
        return ""
    return address if "://" in address else f"http://{address}"


def problem_of(status: Status, created_at: float, now: float) -> Problem | None:
    """It failed lately, is blocked, has waited too long, or has trouble with its executors."""
    if status.state is State.NEW:
        return unanswered_creation(created_at, now)
    if status.state is State.FAILED:
        return together(_failure(status, created_at), edit_problem(status))
    # A held edit outlasts the attempts of a job that keeps crashing, so it leads throughout.
    return together(
        edit_problem(status),
        _failure(status, created_at),
        queue_problem(status.queue, now),
        wait_problem(status, now),
        _lost_node(status, created_at),
        executor_problem(status),
        _recent_failure(status, now),
    )


def _failure(status: Status, created_at: float) -> Problem | None:
    if status.state not in FAILED_STATES:
        return None
    reason = as_failure(status.last_failed.cause if status.last_failed else "")
    ended = status.termination_time or status.last_submission_attempt_time
    message = failure_line(status) or status.application_state.error_message
    return Problem(reason.value, message, ended.timestamp() if ended else created_at)


def _lost_node(status: Status, created_at: float) -> Problem | None:
    if status.state is not State.UNKNOWN:
        return None
    running = status.condition(conditions.RUNNING)
    since = running.last_transition_time.timestamp() if running else created_at
    message = status.application_state.error_message or "the driver's node has stopped reporting"
    return Problem("NodeLost", message, since)


def _recent_failure(status: Status, now: float) -> Problem | None:
    """A job that keeps crashing is RUNNING most of the time."""
    failed, began = status.last_failed, status.last_submission_attempt_time
    headline = headline_of(status)
    if not (failed and headline and status.consecutive_failures and status.state in _TRYING_AGAIN):
        return None
    if status.state is State.RUNNING and began and now >= began.timestamp() + STABLE_AFTER:
        return None
    count = status.consecutive_failures
    streak = f"{count} attempts in a row have failed; the last" if count > 1 else "the last attempt failed"
    ended = failed.end_time or failed.start_time
    return Problem(headline.reason, f"{streak}: {headline.line}", ended.timestamp())


def _changed(status: Status) -> datetime | None:
    if status.state.final and status.termination_time:
        return status.termination_time
    times = [status.last_submission_attempt_time, status.termination_time]
    times += (each.last_transition_time for each in status.conditions if each.type != conditions.CLEANED_UP)
    return max(filter(None, times), default=None)
