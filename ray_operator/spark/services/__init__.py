"""The services, ingresses and routes of a run."""
