"""A run's side of the queue."""
