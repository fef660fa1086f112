"""Waiting on conditions instead of on the clock."""

import time
from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")

_POLL_SECONDS = 0.05


def wait_for(
    condition: Callable[[], Value | None],
    what: str,
    timeout: float = 30,
    *,
    explain: Callable[[], object] | None = None,
) -> Value:
    """Returns the condition's first true value. A failed assertion or a missing key means "not yet".

    `explain` is called on a timeout, and what it returns goes into the failure.
    """
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = _POLL_SECONDS
    while True:
        try:
            if value := condition():
                return value
            last = f"returned {value!r}"
        except (AssertionError, LookupError) as error:
            last = f"raised {type(error).__name__}: {error}"
        if time.monotonic() > deadline:
            context = f"\n{explain()}" if explain else ""
            raise AssertionError(f"waited {timeout:g} s for {what}; the last check {last}{context}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.4)


def stays_true(condition: Callable[[], object], what: str, seconds: float = 1) -> None:
    """For showing that something does not happen."""
    __tracebackhide__ = True
    started = time.monotonic()
    while (elapsed := time.monotonic() - started) < seconds:
        assert condition(), f"expected {what} for {seconds:g} s, but that ended after {elapsed:.1f} s"
        time.sleep(_POLL_SECONDS)
