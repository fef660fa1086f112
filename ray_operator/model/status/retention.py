"""When the retention time of a finished driver begins."""

from ray_operator.model.status.conditions import driver_kept_since

__all__ = ["driver_kept_since"]
