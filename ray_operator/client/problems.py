"""Whether an application needs somebody's attention, and why. Pure, and from status alone."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from ray_operator.client.headline import failure_line, headline_of
from ray_operator.model import conditions
from ray_operator.model.earlier_verdicts import FAILED_STATES, with_verdicts
from ray_operator.model.reasons import CAUSES, STABLE_AFTER, as_failure, wait_reason
from ray_operator.model.status import Condition, State, Status, find_condition
from ray_operator.model.ticket import Ticket

# Seconds after which an ordinary wait is a problem. So the answer can change while status does not.
PATIENCE = 300.0
FIRST_ANSWER_PATIENCE = 30.0

_TRYING_AGAIN = (State.PENDING_RERUN, State.SUBMITTED, State.RUNNING, State.UNKNOWN)
_ORDINARY_WAITS = (
    *("Queued", "SchedulingGated", "SparkSubmitBusy", "DriverPending"),
    *("DriverTerminating", "DriverGone", "Deletion", "Archive", "RetryBackOff", "ServerStarting"),
)


@dataclass(frozen=True, slots=True)
class Problem:
    # One word from a fixed set, such as OutOfMemory.
    reason: str
    # What this application's status says about it.
    message: str
    since: float
    # What else is wrong with it at the same time.
    others: tuple["Problem", ...] = ()

    @property
    def cause(self) -> str:
        """The reason as a phrase, the same for all that share it."""
        return CAUSES[self.reason]

    def among(self, reasons: Collection[str]) -> "Problem | None":
        """This or the first of the others that has one of the reasons."""
        return next((each for each in (self, *self.others) if each.reason in reasons), None)


def together(*problems: Problem | None) -> Problem | None:
    """The first leads. None is dropped, or a filter would miss it whenever another came before it."""
    found = [each for each in problems if each]
    return replace(found[0], others=tuple(found[1:])) if found else None


def problem_of(status: Status, created_at: float, now: float) -> Problem | None:
    """It failed lately, is blocked, has waited too long, or has trouble with its executors."""
    # No operator of this release may have seen it yet.
    status = with_verdicts(status)
    if status.state is State.NEW:
        late = now - created_at >= FIRST_ANSWER_PATIENCE
        return Problem("NoOperator", CAUSES["NoOperator"], created_at) if late else None
    if status.state is State.FAILED:
        return together(_failure(status, created_at), _held_edit(status))
    # A held edit outlasts the attempts of a job that keeps crashing, so it leads throughout.
    return together(
        _held_edit(status),
        _failure(status, created_at),
        queue_problem(status.queue, now),
        wait_problem(status.conditions, now),
        _lost_node(status, created_at),
        executor_problem(status.conditions),
        _recent_failure(status, now),
    )


def _failure(status: Status, created_at: float) -> Problem | None:
    if status.state not in FAILED_STATES:
        return None
    reason = as_failure(status.last_failed.cause if status.last_failed else "")
    ended = status.termination_time or status.last_submission_attempt_time
    message = failure_line(status) or status.application_state.error_message
    return Problem(reason.value, message, ended.timestamp() if ended else created_at)


def _held_edit(status: Status) -> Problem | None:
    if (held := status.condition(conditions.EDIT_NOT_IN_FORCE)) and held.status == "True":
        return Problem("EditNotInForce", held.message, held.last_transition_time.timestamp())
    return None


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


def queue_problem(ticket: Ticket | None, now: float) -> Problem | None:
    if ticket and (seconds := ticket.first_in_line_for(now)) >= PATIENCE:
        return Problem("QueueStalled", f"its queue has not moved: {ticket.note}", now - seconds)
    return None


def wait_problem(stored: tuple[Condition, ...], now: float) -> Problem | None:
    waiting = find_condition(stored, conditions.WAITING)
    if waiting and waiting.status == "True" and waiting.reason != "Suspended":
        since = waiting.last_transition_time.timestamp()
        if waiting.reason not in _ORDINARY_WAITS or now - since >= PATIENCE:
            return Problem(wait_reason(waiting.reason), waiting.message, since)
    return None


def executor_problem(stored: tuple[Condition, ...]) -> Problem | None:
    trouble = find_condition(stored, conditions.EXECUTOR_TROUBLE)
    if trouble and trouble.status == "True":
        return Problem(wait_reason(trouble.reason), trouble.message, trouble.last_transition_time.timestamp())
    return None
