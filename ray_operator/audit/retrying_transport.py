"""The audit's requests. They are reads or conditional deletes, so all are safe to repeat."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, TypeVar

from ray_operator.engine.backoff import Backoff
from ray_operator.kube.credentials import Credentials
from ray_operator.kube.retry import THROTTLED, pause_after, retry
from ray_operator.kube.transport import Transport
from ray_operator.model.errors import ApiError, OperatorError

T = TypeVar("T")

_CONCURRENT_REQUESTS = 16
_TRIES, _THROTTLED_TRIES = 4, 20
_BACKOFF = Backoff(0.2, 1.0)
_LEAST_CREDENTIALS_AGE = 10.0


class RetryingTransport(Transport):
    def __init__(self, credentials: Credentials) -> None:
        super().__init__(credentials.load())
        self._credentials = credentials
        self._loaded_at = time.monotonic()
        self._paused_until = 0.0

    async def request(self, method: str, path: str, body: object = None, **options: Any) -> bytes:
        return await retry(lambda: self._attempt(method, path, body, options), ApiError, _tries, _BACKOFF)

    async def _attempt(self, method: str, path: str, body: object, options: dict[str, Any]) -> bytes:
        while (pause := self._paused_until - time.monotonic()) > 0:
            await asyncio.sleep(pause)
        try:
            return await super().request(method, path, body, **options)
        except ApiError as error:
            now = time.monotonic()
            if error.code == 429:
                # All requests pause, since the others would be refused too.
                self._paused_until = max(self._paused_until, now + pause_after(error, THROTTLED))
            elif error.code == 401 and now > self._loaded_at + _LEAST_CREDENTIALS_AGE:
                # A long cleanup can outlast a token. This blocks, since no request could succeed meanwhile.
                self._loaded_at = now
                try:
                    self.use(self._credentials.load())
                except OperatorError as cause:
                    raise ApiError(401, str(cause)) from cause
            raise


def _tries(error: ApiError) -> int:
    if error.code == 429:
        return _THROTTLED_TRIES
    # Without new credentials, another try would only hide why they could not be loaded.
    return _TRIES if error.passing and not isinstance(error.__cause__, OperatorError) else 1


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
