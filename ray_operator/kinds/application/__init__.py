"""Decides what an application needs next. Pure: no I/O, no clock."""
