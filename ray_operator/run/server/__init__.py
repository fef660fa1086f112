"""A run that is kept up behind a service, whatever it serves."""
