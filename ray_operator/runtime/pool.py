"""A shard's dedicated actors. They are its children, so they die with it."""

import asyncio
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import ray
from loguru import logger
from ray.exceptions import RayError, RayTaskError

from ray_operator.core.observed import Observed
from ray_operator.engine.actor import log_of
from ray_operator.engine.manager import HostLostError
from ray_operator.engine.ports import Link
from ray_operator.model.errors import ApiError
from ray_operator.runtime.logs import LogBuffer

_START_FAILURE_PAUSE = 5.0
# Starting a process takes a second of CPU, which the applications that are already running need too.
_CONCURRENT_STARTS = 2
_MOST_IDLE_WHEN_UNLIMITED = 2


@dataclass(slots=True, eq=False)
class _Host:
    handle: Any
    pid: int


@dataclass(slots=True)
class _Session:
    link: Link
    requests: set[asyncio.Task[Any]] = field(default_factory=set)


class DedicatedPool:
    """`size` is None for unlimited."""

    def __init__(self, size: int | None, spawn: Callable[[], Any], logs: LogBuffer) -> None:
        self._size = size
        self._spawn = spawn
        self._logs = logs
        self._idle: list[_Host] = []
        self._sessions: dict[int, _Session] = {}
        self._session_numbers = itertools.count()
        self._starts = asyncio.Semaphore(_CONCURRENT_STARTS if size is None else 1)
        self._background: set[asyncio.Task[None]] = set()

    @property
    def idle(self) -> int:
        return len(self._idle)

    def fill(self) -> None:
        for _ in range(self._size or 0):
            self._replenish()

    def has_room(self) -> bool:
        return self._size is None or bool(self._idle)

    async def run(self, observed: Observed[Any], link: Link) -> Observed[Any] | None:
        host = self._idle.pop() if self._idle else await self._start()
        log_of(observed).info("Running in a dedicated actor, pid {}", host.pid)
        number = next(self._session_numbers)
        session = self._sessions[number] = _Session(link)
        try:
            result: tuple[Observed[Any] | None, list[str]] = await host.handle.run.remote(number, observed)
        except BaseException as error:
            ray.kill(host.handle)
            if self._size:
                self._replenish()
            if isinstance(error, RayError) and not isinstance(error, RayTaskError):
                raise HostLostError from None
            raise
        finally:
            del self._sessions[number]
            for request in session.requests:
                request.cancel()
            await asyncio.gather(*session.requests, return_exceptions=True)
        self._logs.extend(result[1])
        if self._size or len(self._idle) < _MOST_IDLE_WHEN_UNLIMITED:
            self._idle.append(host)
        else:
            ray.kill(host.handle)
        return result[0]

    async def relay(self, number: int, method: str, arguments: tuple[Any, ...]) -> Any:
        """Runs a dedicated actor's request on its link. An error is returned, or Ray would wrap them."""
        ended = ApiError(0, "the shard has given up on this actor")
        if (session := self._sessions.get(number)) is None:
            return ended
        request = asyncio.create_task(getattr(session.link, method)(*arguments))
        session.requests.add(request)
        try:
            return await request
        except asyncio.CancelledError:
            return ended
        finally:
            session.requests.discard(request)

    def _replenish(self) -> None:
        async def add_one() -> None:
            self._idle.append(await self._start())
            logger.info("A dedicated actor joined the pool, pid {}", self._idle[-1].pid)

        task = asyncio.create_task(add_one())
        self._background.add(task)
        task.add_done_callback(self._background.discard)

    async def _start(self) -> _Host:
        while True:
            async with self._starts:
                if self._size is None and self._idle:
                    return self._idle.pop()
                handle = self._spawn()
                try:
                    return _Host(handle, await handle.pid.remote())
                except RayError as error:
                    logger.warning("A dedicated actor did not start: {}", error)
            await asyncio.sleep(_START_FAILURE_PAUSE)
