"""Moved."""

from ray_operator.run.objects import compare_records

__all__ = ["compare_records"]
