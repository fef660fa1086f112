"""Real spark-submit, for what only a JVM can do."""
