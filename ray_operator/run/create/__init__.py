"""Creates a run's objects, and records the run before its driver can start."""
