"""A run that Kubeflow's controller started, and was stopped before it could record."""

from ray_operator.kinds.application.step import ApplicationStep
from ray_operator.model.pods.records import Origin, Record
from ray_operator.model.status.fields import DriverInfo, State


def adopt_unrecorded(step: ApplicationStep) -> bool:
    """Its drivers start without a record, so this one may have done the job already (G2)."""
    if (driver := next((pod for pod in step.objects.drivers() if _is_unrecorded(step, pod)), None)) is None:
        return False
    step.forget_run()
    step.enter(
        State.SUBMITTED,
        submission_id=driver.submission_id,
        spark_application_id=driver.spark_application_id,
        driver_info=DriverInfo(pod_name=driver.name),
        submission_attempts=step.status.submission_attempts + 1,
        execution_attempts=step.status.execution_attempts + 1,
        last_submission_attempt_time=step.timestamp,
    )
    step.announce("SparkApplicationSubmitted", f"Adopted {driver.name}, which Kubeflow's operator created")
    return True


def _is_unrecorded(step: ApplicationStep, pod: Record) -> bool:
    stored = step.resource.status
    # Once we have written a status, a driver with another id is one that we have given up.
    untouched = stored.state is State.NEW or not stored.spec_hash
    return (
        untouched
        and pod.origin is Origin.INHERITED
        and pod.owner == step.resource.key.uid
        and pod.submission_id != stored.submission_id
        and not pod.deletion
    )
