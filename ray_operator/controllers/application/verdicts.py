"""Decides why an attempt failed. It is done once, and stored with the attempt for everything else to read."""

from ray_operator.controllers.application.step import ApplicationStep
from ray_operator.model.reasons import Reason
from ray_operator.model.status import State

# A run that lasted this long was healthy, so its failure starts the back-off afresh.
_HEALTHY_RUN = 600.0


def fail(step: ApplicationStep, reason: Reason, message: str) -> None:
    """Ends the recorded run. A driver that still runs is then torn down."""
    step.cause = reason.value
    submitted = step.status.last_submission_attempt_time
    healthy = submitted is not None and step.now - submitted.timestamp() >= _HEALTHY_RUN
    failures = 1 if healthy else step.status.consecutive_failures + 1
    step.enter(State.FAILING, message, termination_time=step.timestamp, consecutive_failures=failures)
