"""The Ray actor that gives a shard a process, and children for its dedicated actors."""

import gc
import os
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from ray_operator.model.status.snapshot import ActorInfo
from ray_operator.runtime.dedicated_actor import DedicatedActor
from ray_operator.runtime.heap import Heap
from ray_operator.runtime.logs import LogBuffer, configure_logging
from ray_operator.runtime.pool import DedicatedPool
from ray_operator.runtime.shard import HeartbeatReply, HeartbeatRequest, ShardConfig, ShardServer
from ray_operator.runtime.shard_meter import Reading

_dedicated: Any = ray.remote(num_cpus=0)(DedicatedActor)


class Shard:
    def __init__(self, config: ShardConfig) -> None:
        self._config = config
        self._node = ray.get_runtime_context().get_node_id()
        self._logs = LogBuffer()
        configure_logging(config.settings.log_level, config.settings.log_format, self._logs.write)
        self._pool = DedicatedPool(self._spawn_dedicated, self._logs)
        self._server = ShardServer(config, self._pool, self._logs, self._node)
        self._heap = Heap()
        # The caches are many small objects that live long; the default would walk them again and again.
        gc.set_threshold(20_000, 20, 50)

    async def beat(self, orders: HeartbeatRequest) -> HeartbeatReply:
        if self._server.ended and not self._logs:
            # Ray restarts the shard in a new process.
            os._exit(1)
        reply = await self._server.beat(orders)
        self._heap.tidy_if_due()
        return reply

    async def relay(self, number: int, method: str, arguments: tuple[Any, ...], logs: list[str]) -> Any:
        self._logs.extend(logs)
        return await self._pool.relay(number, method, arguments)

    async def ask(self, namespace: str, name: str, afresh: bool, timeout: float) -> object:
        return await self._server.ask(namespace, name, afresh, timeout)

    async def actors(self) -> list[ActorInfo]:
        return await self._server.actors()

    async def stop(self) -> list[str]:
        return await self._server.stop()

    async def measure(self, with_gauges: bool) -> Reading | None:
        return await self._server.measure(with_gauges)

    def _spawn_dedicated(self, number: int) -> Any:
        options = _dedicated.options(
            scheduling_strategy=NodeAffinitySchedulingStrategy(self._node, soft=False),
            enable_task_events=False,
        )
        return options.remote(ray.get_runtime_context().current_actor, number, self._config.settings)
