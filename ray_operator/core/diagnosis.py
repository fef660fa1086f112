"""Says in plain words why a pod waits or ended, and what to change."""

from ray_operator.model.pod_state import Obstacle
from ray_operator.model.records import Record

_IMAGE = "its image cannot be pulled"
_OBSTACLES = {
    "ErrImagePull": _IMAGE,
    "ImagePullBackOff": _IMAGE,
    "ErrImageNeverPull": _IMAGE,
    "InvalidImageName": _IMAGE,
    "Unschedulable": "it cannot be scheduled",
    "SchedulingGated": "a scheduling gate holds it",
    "CreateContainerConfigError": "a secret, config map or setting that it needs is missing or wrong",
    "FailedMount": "a volume cannot be mounted",
}
_LOST_NODE = ("DeletionByTaintManager", "DeletionByPodGC", "NodeLost")


def describe_obstacle(obstacle: Obstacle) -> str:
    return ": ".join(filter(None, (_OBSTACLES.get(obstacle.reason), obstacle.reason, obstacle.message)))


def describe_ending(pod: Record) -> str | None:
    """None for a success."""
    ending, role = pod.ending, pod.role.value
    if ending is None:
        return (
            f"{role} was stopped: {_disruption(pod.disruption)}"
            if pod.disruption
            else f"{role} was still running when the run ended"
        )
    stopped_by = _disruption(ending.disruption) or ("the pod was deleted" if pod.interrupted else "")
    if ending.exit_code == 0:
        # A process that is told to stop may well exit with 0, its work undone.
        return f"{role} was interrupted: {stopped_by}" if stopped_by else None
    if ending.exit_code is None:
        parts = [f"{role} container status missing", ending.message]
    else:
        parts = [f"{role} container failed with ExitCode: {ending.exit_code}, Reason: {ending.reason}"]
    return "; ".join(
        filter(None, [*parts, _memory_advice(role, ending.reason, ending.exit_code), stopped_by])
    )


def _memory_advice(role: str, reason: str, exit_code: int | None) -> str:
    if reason == "OOMKilled":
        return f"out of memory: raise spec.{role}.memoryOverhead, or spec.{role}.memory"
    # Spark's own code for a full heap.
    return f"out of heap memory: raise spec.{role}.memory" if exit_code == 52 else ""


def _disruption(disruption: str) -> str:
    if disruption.startswith(_LOST_NODE):
        return f"its node was lost ({disruption})"
    return disruption and f"the pod was evicted ({disruption})"
