"""The Ray actor that gives one run at a time a process to itself. It reaches the API through its shard."""

import os
import pickle
from functools import lru_cache
from typing import Any, NamedTuple, cast

import ray
import ray.cloudpickle
import uvloop

from ray_operator.engine.actor import Actor
from ray_operator.engine.effects import Request
from ray_operator.engine.messages import News, Report
from ray_operator.engine.observed import Observed
from ray_operator.engine.placement import SleepInfo
from ray_operator.kinds.registry import declared, preload
from ray_operator.model.errors import ApiError
from ray_operator.model.spec.canonical import hash_of_large_spec
from ray_operator.runtime.heap import prepare, tidy
from ray_operator.runtime.logs import LogBuffer, configure_logging
from ray_operator.settings import Settings

_shard_named = lru_cache(maxsize=256)(ray.get_actor)


class Work(NamedTuple):
    shard_name: str
    # Tells the shard which of its actors is calling.
    loan: object
    # Pickled, so that the pool passes it on without building it.
    observed: bytes


def pickled(value: object) -> bytes:
    """As Ray would pickle it."""
    return cast(bytes, ray.cloudpickle.dumps(value))  # type: ignore[no-untyped-call]


class _RemoteLink:
    def __init__(self, shard: Any, loan: object, logs: LogBuffer) -> None:
        self._shard = shard
        self._loan = loan
        self._logs = logs

    async def receive(self, timeout: float, pace: float, sleep_info: SleepInfo) -> News | None:
        news: News | None = await self._relay("receive", timeout, pace, sleep_info)
        return news

    async def perform(self, request: Request) -> Any:
        return await self._relay("perform", request)

    async def report(self, reports: list[Report]) -> None:
        await self._relay("report", reports)

    async def _relay(self, method: str, *arguments: object) -> Any:
        result = await self._shard.relay.remote(self._loan, method, arguments, self._logs.drain())
        if isinstance(result, ApiError):
            raise result
        return result


class DedicatedActor:
    """Its methods are not async, so Ray runs them on the main thread.

    While that thread is free, Ray wakes it a hundred times a second, which is most of an idle worker's CPU.
    So `serve` keeps it for life, and waits for each run in a call to the pool.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._logs = LogBuffer()
        configure_logging(settings.log_level, settings.log_format, self._logs.write)
        # Before the pool takes the process's size, since a worker that was not forked has yet to import this.
        preload()
        prepare()

    def serve(self, pool: Any, number: int) -> None:
        """Whatever a run raises ends this, and with it the process."""
        _wait_for(pool.started.remote(number, os.getpid()))
        while work := _wait_for(pool.next_work.remote(number)):
            result = self._run(work)
            del work
            hash_of_large_spec.cache_clear()
            tidy()
            _wait_for(pool.finished.remote(number, result))
            del result

    def _run(self, work: Work) -> bytes:
        """Each run has its own controller and event loop, so that no state and no task reaches the next."""
        observed: Observed[Any] = pickle.loads(work.observed)
        (controller,) = (each for each in declared(self._settings) if each.kind == observed.kind)
        link = _RemoteLink(_shard_named(work.shard_name), work.loan, self._logs)
        result = uvloop.run(Actor(controller, observed, link).run())
        return pickled((result, self._logs.drain()))


def _wait_for(call: Any) -> Any:
    """Unlike `ray.get`, this does not wake up meanwhile."""
    return call.future().result()
