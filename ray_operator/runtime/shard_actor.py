"""The Ray actor that gives a shard a process, and children for its dedicated actors."""

import gc
import os
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from ray_operator.kube.feeds import Share
from ray_operator.runtime.dedicated_actor import DedicatedActor
from ray_operator.runtime.heap import Heap
from ray_operator.runtime.logs import LogBuffer, configure_logging
from ray_operator.runtime.pool import DedicatedPool
from ray_operator.runtime.shard import HeartbeatReply, HeartbeatRequest, ShardServer
from ray_operator.settings import Settings

_dedicated: Any = ray.remote(num_cpus=0)(DedicatedActor)


class Shard(ShardServer):
    def __init__(self, share: Share, settings: Settings) -> None:
        logs = LogBuffer()
        configure_logging(settings.log_level, settings.log_format, logs.write)
        self._dedicated = DedicatedPool(self._spawn_dedicated, logs)
        super().__init__(share, settings, self._dedicated, logs, ray.get_runtime_context().get_node_id())
        self._heap = Heap()
        # The caches are many small objects that live long; the default would walk them again and again.
        gc.set_threshold(20_000, 20, 50)

    async def beat(self, orders: HeartbeatRequest) -> HeartbeatReply:
        if self.ended and not self._logs:
            # Ray restarts the shard in a new process.
            os._exit(1)
        reply = await super().beat(orders)
        self._heap.tidy_if_due()
        return reply

    async def relay(self, number: int, method: str, arguments: tuple[Any, ...], logs: list[str]) -> Any:
        self._logs.extend(logs)
        return await self._dedicated.relay(number, method, arguments)

    def _spawn_dedicated(self, number: int) -> Any:
        options = _dedicated.options(
            scheduling_strategy=NodeAffinitySchedulingStrategy(self._node, soft=False),
            enable_task_events=False,
        )
        return options.remote(ray.get_runtime_context().current_actor, number, self._settings)
