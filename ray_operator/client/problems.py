"""Whether an application needs somebody's attention, and why. Pure, and from status alone."""

from dataclasses import dataclass

from ray_operator.model import conditions
from ray_operator.model.reasons import CAUSES, failure_reason, wait_reason
from ray_operator.model.status import Condition, State, Status, find_condition

# Seconds after which an ordinary wait is a problem. So the answer can change while status does not.
PATIENCE = 300.0
FIRST_ANSWER_PATIENCE = 30.0

_FAILED = (State.FAILED, State.FAILING, State.SUBMISSION_FAILED)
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

    @property
    def cause(self) -> str:
        """The reason as a phrase, the same for all that share it."""
        return CAUSES[self.reason]


def problem_of(status: Status, created_at: float, now: float) -> Problem | None:
    """It failed or waits to retry, is blocked, has waited too long, or has trouble with its executors."""
    state, error = status.state, status.application_state.error_message
    if state in _FAILED:
        ended = status.termination_time or status.last_submission_attempt_time
        return Problem(failure_reason(error), error, ended.timestamp() if ended else created_at)
    if state is State.NEW:
        late = now - created_at >= FIRST_ANSWER_PATIENCE
        return Problem("NoOperator", CAUSES["NoOperator"], created_at) if late else None
    if problem := wait_problem(status.conditions, now):
        return problem
    if state is State.UNKNOWN:
        running = status.condition(conditions.RUNNING)
        since = running.last_transition_time.timestamp() if running else created_at
        return Problem("NodeLost", error or "the driver's node has stopped reporting", since)
    return executor_problem(status.conditions)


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
