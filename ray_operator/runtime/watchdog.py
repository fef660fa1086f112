"""Tells a frozen or runaway actor from one that is asleep, without sending it anything.

A healthy actor is nearly always waiting in a request to its shard, and computes only briefly in between.
"""

import psutil

CHECK_INTERVAL = 3.0
# Counted in checks and not in seconds, because the shard itself may have been frozen.
_STRIKES = 5
_MOST_MEMORY = 1 << 30


class Watchdog:
    def __init__(self, process: psutil.Process, most_memory: int = _MOST_MEMORY) -> None:
        self._process = process
        self._most_memory = most_memory
        self._strikes = 0

    @property
    def suspicious(self) -> bool:
        return self._strikes > 0

    def heard(self) -> None:
        self._strikes = 0

    def check(self, waiting: bool) -> str:
        """What is wrong, as the end of a sentence that starts "The actor", or ""."""
        try:
            stopped = self._process.status() == psutil.STATUS_STOPPED
            memory = self._process.memory_info().rss
        except psutil.Error:
            return "died"
        self._strikes = 0 if waiting and not stopped and memory <= self._most_memory else self._strikes + 1
        if memory > self._most_memory:
            return f"took more than {self._most_memory >> 20} MiB"
        if self._strikes < _STRIKES:
            return ""
        return f"{'was frozen' if stopped else 'did not answer'} for {_STRIKES * CHECK_INTERVAL:g} s"
