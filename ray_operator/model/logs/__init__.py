"""Reads a driver's log: finds its root exception, and redacts secrets."""
