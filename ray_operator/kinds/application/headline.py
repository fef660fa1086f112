"""Moved to summary.py."""

from ray_operator.kinds.application.summary import failure_line

__all__ = ["failure_line"]
