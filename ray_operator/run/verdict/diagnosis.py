"""Says in plain words why a pod waits or ended, and what to change."""

from ray_operator.model.pods.exit_reasons import cause_of, disruption_of
from ray_operator.model.pods.records import Record
from ray_operator.model.pods.state import Obstacle
from ray_operator.model.reasons import Reason
from ray_operator.model.spec.field_names import APPLICATION_FIELDS, FieldNames

_PULL_FAILURES = ("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName")
_OBSTACLES = {
    **dict.fromkeys(_PULL_FAILURES, "its image cannot be pulled"),
    "Unschedulable": "it cannot be scheduled",
    "SchedulingGated": "a scheduling gate holds it",
    "CreateContainerConfigError": "a secret, config map or setting that it needs is missing or wrong",
    "FailedMount": "a volume cannot be mounted",
}
_DISRUPTIONS = {
    Reason.EVICTED: "the pod was evicted",
    Reason.OUT_OF_DISK: "the pod was evicted for its use of disk",
    Reason.PREEMPTED: "the pod was preempted",
    Reason.NODE_LOST: "its node was lost",
    Reason.NODE_REJECTED: "its node rejected the pod",
    Reason.SUBMISSION_FAILED: "its node cannot run such a pod",
    Reason.RUN_TIMEOUT: "the pod passed its activeDeadlineSeconds",
}


def describe_obstacle(obstacle: Obstacle) -> str:
    return ": ".join(filter(None, (_OBSTACLES.get(obstacle.reason), obstacle.reason, obstacle.message)))


def describe_ending(pod: Record, fields: FieldNames = APPLICATION_FIELDS) -> str | None:
    """With advice if it ran out of memory. None for a success."""
    if (cause := cause_of(pod)) is Reason.COMPLETED:
        return None
    heap, overhead = (fields.name(f"spec.{pod.role}.{name}") for name in ("memory", "memoryOverhead"))
    advice = {
        Reason.OUT_OF_MEMORY: f"; out of memory: raise {overhead}, or {heap}",
        Reason.OUT_OF_HEAP: f"; out of heap memory: raise {heap}",
    }
    return how_it_ended(pod, fields) + advice.get(cause, "")


def how_it_ended(pod: Record, fields: FieldNames) -> str:
    """For a pod that did not succeed."""
    ending, role = pod.ending, fields.role(pod.role.value)
    stopped_by = "the pod was deleted" if pod.interrupted else ""
    if disruption := disruption_of(pod):
        stopped_by = f"{_DISRUPTIONS[disruption.cause]} ({disruption.words or 'it may have restarted'})"
    if stopped_by and (ending is None or ending.exit_code is None or not ending.started):
        return f"{role} was stopped: {stopped_by}"
    if ending is None:
        return f"{role} was still running when the run ended"
    if ending.exit_code == 0:
        # A process that is told to stop may well exit with 0, its work undone.
        return f"{role} was interrupted: {stopped_by}"
    if ending.exit_code is None:
        return "; ".join(filter(None, (f"{role} container status missing", ending.message)))
    # Kubeflow's end-to-end tests match on these words.
    failed = f"{role} container failed with ExitCode: {ending.exit_code}, Reason: {ending.reason}"
    return "; ".join(filter(None, (failed, stopped_by)))
