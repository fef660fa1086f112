"""A run's Spark properties, and the ConfigMap that carries them."""
