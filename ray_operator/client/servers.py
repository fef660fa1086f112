"""How a SparkConnect stands, and whether it needs somebody's attention. Pure."""

from ray_operator.client.problems import (
    FIRST_ANSWER_PATIENCE,
    Problem,
    executor_problem,
    queue_problem,
    together,
    wait_problem,
)
from ray_operator.model import conditions, labels, triggers
from ray_operator.model.connect import FAILED, IDLE, NEW, READY, SUSPENDED, Connect
from ray_operator.model.kinds import Manifest
from ray_operator.model.reasons import CAUSES, STABLE_AFTER


def is_unanswered(server: Connect) -> bool:
    """Whether status still describes the time before the user's last word."""
    status = server.status
    # An edit that cannot run holds a rerun back, and the old pod goes on serving.
    held_back = status.state == READY and status.holds(conditions.WAITING)
    # Kubeflow writes no generation.
    behind = status.observed_generation not in (0, server.generation)
    return not status.state or behind or (bool(server.rerun_pending) and not held_back)


def server_message(server: Connect) -> str:
    """What it waits for, or why it failed."""
    waiting = server.status.condition(conditions.WAITING)
    return waiting.message if waiting and waiting.status == "True" else ""


def why_in_state(server: Connect) -> str:
    if server.state == SUSPENDED:
        return "spec.suspend is true"
    if server.state == NEW:
        return "no operator has written a status"
    if is_unanswered(server):
        return "no operator has answered the last change yet"
    usual = {READY: "it accepts connections", FAILED: "it cannot start"}
    return server_message(server) or usual.get(server.state, "its pod is not ready")


def server_problem(server: Connect, now: float) -> Problem | None:
    status, failure = server.status, server.status.last_failure
    if server.state in (IDLE, SUSPENDED):
        return None
    if server.state == NEW:
        late = now - server.created_at >= FIRST_ANSWER_PATIENCE
        return Problem("NoOperator", CAUSES["NoOperator"], server.created_at) if late else None
    began = status.last_submission_attempt_time
    stable = server.state == READY and not (began and now < began.timestamp() + STABLE_AFTER)
    lost = None
    if failure and status.consecutive_failures > 1 and not stable:
        # Each wait of a crash loop is short, and it may be ready in between.
        lost = Problem("ServerLost", failure.message, failure.time.timestamp())
    waits = queue_problem(status.queue, now), wait_problem(status.conditions, now)
    return together(lost, *waits, executor_problem(status.conditions))


def what_comes_next(server: Connect) -> str:
    settled = {
        READY: "it serves until it is edited, suspended, deleted or past an idle timeout",
        IDLE: "`ray-operator connect` or `resume` starts it again",
        SUSPENDED: "`ray-operator resume` starts it again",
        FAILED: "nothing, until the spec or the policy is corrected",
        NEW: "an operator that serves this namespace and this kind starts it",
    }
    return settled.get(server.state, "the operator keeps trying until it is ready")


def wake_patch(server: Connect) -> Manifest:
    """Empty unless it was stopped for idleness. All who see one stop set one token, so it starts once."""
    idle = server.status.condition(conditions.IDLE)
    if not (idle and idle.status == "True") or server.rerun_pending:
        return {}
    token = f"wake-{server.status.run_number}-{idle.last_transition_time.timestamp():.0f}"
    return {"metadata": {"annotations": {labels.OURS + triggers.RERUN: token}}}
