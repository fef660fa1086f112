"""Moved."""

from ray_operator.run.sources import run_permissions

__all__ = ["run_permissions"]
