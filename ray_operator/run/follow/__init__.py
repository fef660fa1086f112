"""Follows a recorded run: its driver, its executors and its deadlines."""
