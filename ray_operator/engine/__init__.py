"""Runs controllers: routes events to actors and performs their effects. It names no kind."""
