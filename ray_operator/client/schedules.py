"""How a schedule stands, in one word, and whether it needs somebody's attention. Pure."""

from ray_operator.client.explanation import stamp
from ray_operator.client.problems import Problem, together
from ray_operator.model.schedule import FAILED_VALIDATION, SCHEDULED, Schedule

SUSPENDED, NEW = "Suspended", "New"
_PATIENCE = 60.0


def schedule_state(schedule: Schedule) -> str:
    return SUSPENDED if schedule.suspended else schedule.status.schedule_state or NEW


def schedule_problem(schedule: Schedule, created_at: float, now: float) -> Problem | None:
    if schedule.manager:
        return None
    state, status = schedule_state(schedule), schedule.status
    if state == FAILED_VALIDATION:
        return Problem(
            "InvalidSpec", status.reason, status.last_run.timestamp() if status.last_run else created_at
        )
    if state == NEW and now > created_at + _PATIENCE:
        return Problem("NoOperator", "no operator has answered its creation", created_at)
    held = overdue = None
    if state == SCHEDULED and status.held_since:
        held = Problem("EditNotInForce", status.reason, status.held_since.timestamp())
    if state == SCHEDULED and (due := status.next_run) and now > due.timestamp() + _PATIENCE:
        why = status.reason or "check that an operator serves this namespace"
        overdue = Problem("Overdue", f"the run of {stamp(due)} has not started: {why}", due.timestamp())
    return together(held, overdue)
