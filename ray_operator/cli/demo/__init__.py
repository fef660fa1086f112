"""What `ray-operator demo` runs and shows."""
