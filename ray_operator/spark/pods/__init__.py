"""The driver pod and the executor template."""
