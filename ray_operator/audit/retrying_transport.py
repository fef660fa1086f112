"""Requests that wait when told to. The audit's are reads or conditional deletes, and safe to repeat."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, TypeVar

from ray_operator.kube.credentials import Credentials
from ray_operator.kube.transport import Transport
from ray_operator.model.errors import ApiError, OperatorError

T = TypeVar("T")

_CONCURRENT_REQUESTS = 16
_TRIES, _THROTTLED_TRIES = 4, 20
_LONGEST_RETRY_AFTER = 60.0
_LEAST_CREDENTIALS_AGE = 10.0


class RetryingTransport(Transport):
    def __init__(self, credentials: Credentials) -> None:
        super().__init__(credentials.load())
        self._credentials = credentials
        self._loaded_at = time.monotonic()
        self._paused_until = 0.0

    async def request(self, method: str, path: str, body: object = None, **options: Any) -> bytes:
        tries = 0
        while True:
            tries += 1
            while (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            try:
                return await super().request(method, path, body, **options)
            except ApiError as error:
                if not error.passing or tries >= (_THROTTLED_TRIES if error.code == 429 else _TRIES):
                    raise
                await self._recover(error, tries)

    async def _recover(self, error: ApiError, tries: int) -> None:
        now = time.monotonic()
        if error.code == 429:
            # All requests pause: the next in line would be no more welcome.
            delay = min(error.retry_after or 1.0, _LONGEST_RETRY_AFTER)
            self._paused_until = max(self._paused_until, now + delay)
        elif error.code == 401 and now > self._loaded_at + _LEAST_CREDENTIALS_AGE:
            # A long cleanup can outlast a token. This blocks, since no request could succeed meanwhile.
            self._loaded_at = now
            try:
                self.use(self._credentials.load())
            except OperatorError as cause:
                raise ApiError(401, str(cause)) from None
        else:
            await asyncio.sleep(0.1 * 2**tries)


async def for_each(values: Iterable[T], work: Callable[[T], Awaitable[None]]) -> None:
    """In order, a bounded number at a time. The first error stops the rest."""
    remaining = iter(values)

    async def worker() -> None:
        for value in remaining:
            await work(value)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(_CONCURRENT_REQUESTS):
                group.create_task(worker())
    except* ApiError as errors:
        raise errors.exceptions[0] from None
