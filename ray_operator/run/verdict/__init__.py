"""Finds out why a run ended."""
