"""When the retention time of a finished driver begins."""

from ray_operator.model.status import conditions
from ray_operator.model.status.fields import Status


def driver_kept_since(status: Status, ended_at: float, inherited: bool, now: float) -> float:
    """Kubeflow kept drivers for ever, so one of its own counts from when we first saw it finished."""
    return max(ended_at, conditions.finished_at(status.conditions) or now) if inherited else ended_at
