"""Sends the log to whichever world is running. Adding a sink takes longer than many a simulation."""

import sys
from contextlib import contextmanager

from loguru import logger

_listeners = [lambda line: sys.stderr.write(line)]
logger.remove()
logger.add(
    lambda line: _listeners[-1](line), level="INFO", format="{message}", diagnose=False, backtrace=False
)


@contextmanager
def logging_to(listener):
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
