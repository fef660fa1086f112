"""The one loop that repeats a failed request. Its caller says which failures are safe to repeat."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from ray_operator.engine.backoff import Backoff
from ray_operator.model.errors import ApiError

T = TypeVar("T")
E = TypeVar("E", bound=Exception)

THROTTLED = Backoff(1.0, 60.0)
NO_PAUSE = Backoff(0.0, 0.0)


async def retry(
    attempt: Callable[[], Awaitable[T]], errors: type[E], tries: Callable[[E], float], backoff: Backoff
) -> T:
    """`tries` gives the most attempts that an error allows in all. 1 means that it is raised at once."""
    failures = 0
    while True:
        try:
            return await attempt()
        except errors as error:
            failures += 1
            if failures >= tries(error):
                raise
            pause = pause_after(error, backoff, failures)
        await asyncio.sleep(pause)


def pause_after(error: Exception, backoff: Backoff, failures: int = 1) -> float:
    """A Retry-After takes the place of the back-off, up to its longest pause."""
    if isinstance(error, ApiError) and error.retry_after:
        return min(error.retry_after, backoff.longest)
    return backoff.doubled(failures)
