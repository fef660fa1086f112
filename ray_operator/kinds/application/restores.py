"""An application that a backup restored without its status may have finished before, so it waits (G2)."""

import msgspec

from ray_operator.kinds.application.api import control_from
from ray_operator.kinds.application.step import ApplicationStep
from ray_operator.model import labels
from ray_operator.model.spec.canonical import without_blanks
from ray_operator.model.status import conditions
from ray_operator.model.status.fields import State
from ray_operator.spark.policy.layers import layered

# Velero creates a resource first and restores its status a moment later.
_STATUS_TIMEOUT = 10.0
_WHY = (
    "it was restored from a backup without its status, and may have run before; ask for a rerun to start it"
)


def note_restore(step: ApplicationStep) -> None:
    """A token that came with the backup is stored along with the condition, and so starts nothing."""
    application = step.resource
    if step.status.state is State.NEW:
        if labels.RESTORE_NAME in application.labels and not _always_runs(step):
            step.set_condition(conditions.AWAITS_RERUN, True, "RestoredWithoutStatus", _WHY)
    elif step.status.holds(conditions.AWAITS_RERUN) and (application.rerun_pending or _always_runs(step)):
        step.set_condition(conditions.AWAITS_RERUN, False, "Released")


def wait_after_restore(step: ApplicationStep) -> bool:
    application = step.resource
    restoring = step.status.state is State.NEW and labels.RESTORE_NAME in application.labels
    if restoring and not step.due(application.created_at + _STATUS_TIMEOUT, "see if a status is restored"):
        return True
    if not step.status.holds(conditions.AWAITS_RERUN):
        return False
    step.wait_for("RestoredWithoutStatus", _WHY)
    step.enter(State.SUBMITTED, _WHY)
    return True


def _always_runs(step: ApplicationStep) -> bool:
    spec, _ = layered(msgspec.json.decode(step.resource.spec), step.observed.spark_policies)
    return control_from(without_blanks(spec) or {}).restart_policy.type == "Always"
