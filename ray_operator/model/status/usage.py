"""What a run requests of the cluster at one moment, for status and the metrics to add up over time."""

from typing import NamedTuple

from ray_operator.model.status.fields import State, Status

GIB = 2**30
_MOST = 1e9


class Rate(NamedTuple):
    cores: float = 0.0
    memory_gib: float = 0.0


def requested(status: Status) -> Rate:
    """The summed requests of a running driver and its running executors."""
    requests = status.run.requests if status.run else None
    if requests is None or status.state not in (State.RUNNING, State.UNKNOWN):
        return Rate()
    executors = status.executor_counts.running if status.executor_counts else 0
    cores = requests.driver_cores + executors * requests.executor_cores
    mebibytes = requests.driver_memory_mib + executors * requests.executor_memory_mib
    # Clamped, or anyone who may write a status could make a counter fall or overflow.
    return Rate(*(min(max(each, 0.0), _MOST) for each in (cores, mebibytes / 1024)))
