"""The Ray actor that gives one application a process to itself. It reaches the API through its shard."""

import os
from typing import Any

import uvloop

from ray_operator.engine.actor import Actor
from ray_operator.engine.effects import Request
from ray_operator.engine.messages import News, Report
from ray_operator.engine.observed import Observed
from ray_operator.engine.placement import SleepInfo
from ray_operator.kinds.registry import declared
from ray_operator.model.errors import ApiError
from ray_operator.runtime.logs import LogBuffer, configure_logging
from ray_operator.settings import Settings


class _RemoteLink:
    def __init__(self, shard: Any, number: int, logs: LogBuffer) -> None:
        self._shard = shard
        self._number = number
        self._logs = logs

    async def receive(self, timeout: float, pace: float, sleep_info: SleepInfo) -> News | None:
        news: News | None = await self._relay("receive", timeout, pace, sleep_info)
        return news

    async def perform(self, request: Request) -> Any:
        return await self._relay("perform", request)

    async def report(self, reports: list[Report]) -> None:
        await self._relay("report", reports)

    async def _relay(self, method: str, *arguments: object) -> Any:
        result = await self._shard.relay.remote(self._number, method, arguments, self._logs.drain())
        if isinstance(result, ApiError):
            raise result
        return result


class DedicatedActor:
    """Its methods are not async, so Ray runs them on the main thread.

    While that thread is free, Ray wakes it a hundred times a second, which is most of an idle worker's CPU.
    """

    def __init__(self, shard: Any, number: int, settings: Settings) -> None:
        self._controllers = {each.kind: each for each in declared(settings)}
        self._logs = LogBuffer()
        configure_logging(settings.log_level, settings.log_format, self._logs.write)
        self._link = _RemoteLink(shard, number, self._logs)

    def pid(self) -> int:
        return os.getpid()

    def run(self, observed: Observed[Any]) -> tuple[Observed[Any] | None, list[str]]:
        result = uvloop.run(Actor(self._controllers[observed.kind], observed, self._link).run())
        return result, self._logs.drain()
