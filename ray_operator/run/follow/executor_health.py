"""Moved."""

from ray_operator.run.follow.executors import report_executor_trouble

__all__ = ["report_executor_trouble"]
