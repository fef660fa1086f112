"""A shard's dedicated actors. They are its children and share its node, and they die with it."""

import asyncio
import itertools
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

import psutil
import ray
from ray.exceptions import RayError, RayTaskError

from ray_operator.engine.actor import log_of
from ray_operator.engine.interfaces import HostLostError, Link
from ray_operator.engine.observed import Observed
from ray_operator.model.errors import ApiError
from ray_operator.runtime.logs import LogBuffer
from ray_operator.runtime.watchdog import CHECK_INTERVAL, Watchdog

_START_TIMEOUT = 60.0


class DedicatedPool:
    def __init__(self, spawn: Callable[[int], Any], logs: LogBuffer) -> None:
        self._spawn = spawn
        self._logs = logs
        self._hosts: WeakValueDictionary[int, _Host] = WeakValueDictionary()
        self._numbers = itertools.count()

    async def start(self) -> "_Host":
        number = next(self._numbers)
        handle = self._spawn(number)
        try:
            async with asyncio.timeout(_START_TIMEOUT):
                process = psutil.Process(await handle.pid.remote())
        except BaseException as error:
            ray.kill(handle)
            if isinstance(error, RayError | TimeoutError | psutil.Error):
                raise HostLostError(str(error) or f"Ray gave no process in {_START_TIMEOUT:g} s") from None
            raise
        host = self._hosts[number] = _Host(handle, process, self._logs)
        return host

    async def relay(self, number: int, method: str, arguments: tuple[Any, ...]) -> Any:
        """Runs a dedicated actor's request on its link. An error is returned, or Ray would wrap it."""
        if (host := self._hosts.get(number)) and host.link:
            with suppress(asyncio.CancelledError):
                return await host.serve(getattr(host.link, method)(*arguments))
        return ApiError(0, "the shard has given up on this actor")


class _Host:
    def __init__(self, handle: Any, process: psutil.Process, logs: LogBuffer) -> None:
        self.pid = process.pid
        self._handle = handle
        self._process = process
        self._logs = logs
        self.link: Link | None = None
        self._requests: set[asyncio.Task[Any]] = set()
        self._watchdog = Watchdog(process)

    async def run(self, observed: Observed[Any], link: Link) -> Observed[Any] | None:
        log_of(observed).info("Running in a dedicated actor, pid {}", self.pid)
        self.link = link
        call = asyncio.ensure_future(self._handle.run.remote(observed))
        try:
            while not (await asyncio.wait([call], timeout=CHECK_INTERVAL))[0]:
                if complaint := self._watchdog.check(waiting=bool(self._requests)):
                    raise HostLostError(complaint)
            result: tuple[Observed[Any] | None, list[str]] = call.result()
        except RayTaskError:
            raise
        except RayError:
            raise HostLostError("died") from None
        finally:
            self.link = None
            call.cancel()
            for request in self._requests:
                request.cancel()
            await asyncio.gather(*self._requests, return_exceptions=True)
        self._logs.extend(result[1])
        return result[0]

    def serve(self, call: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        self._watchdog.heard()
        self._requests.add(request := asyncio.create_task(call))
        request.add_done_callback(self._requests.discard)
        return request

    def close(self) -> None:
        ray.kill(self._handle)
        if self._watchdog.suspicious:
            # Ray asks a worker to end itself, which a stuck one cannot.
            with suppress(psutil.Error):
                self._process.kill()
