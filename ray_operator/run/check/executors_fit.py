"""Moved."""

from ray_operator.run.check.executors import room_of

__all__ = ["room_of"]
