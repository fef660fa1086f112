"""Moved."""

from ray_operator.run.builder import Builder, default_options

__all__ = ["Builder", "default_options"]
