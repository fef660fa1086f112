"""Applies a policy's defaults, overrides and limits to a run."""
