"""Shards as Ray actors."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import ray
from ray.exceptions import ActorDiedError, RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from ray_operator.model.status.snapshot import ActorInfo
from ray_operator.runtime.cluster import ShardHandle, ShardLostError, ShardUnavailableError
from ray_operator.runtime.shard import HeartbeatReply, HeartbeatRequest, ShardConfig
from ray_operator.runtime.shard_actor import Shard
from ray_operator.runtime.shard_meter import Reading
from ray_operator.runtime.shard_names import shard_name

T = TypeVar("T")

# Each dedicated actor keeps one call open while it waits for mail.
_MOST_OPEN_CALLS = 100_000

# One byte, because Ray ignores the soft affinity of an actor that reserves nothing, and places it at random.
_shard: Any = ray.remote(num_cpus=0, memory=1, max_restarts=-1)(Shard)


class RayCluster:
    def __init__(self, dead_processes: Callable[[], list[str]]) -> None:
        self._dead_processes = dead_processes

    def failure(self) -> str:
        dead = self._dead_processes()
        return f"the operator's Ray has lost its {' and '.join(dead)}" if dead else ""

    def nodes(self) -> list[str]:
        return sorted(node["NodeID"] for node in ray.nodes() if node["Alive"])  # type: ignore[no-untyped-call]

    def start_shard(self, config: ShardConfig, node: str) -> ShardHandle:
        options = _shard.options(
            name=shard_name(config.share),
            # Soft, so that Ray restarts the shard elsewhere if this node dies.
            scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft=True),
            max_concurrency=_MOST_OPEN_CALLS,
            enable_task_events=False,
        )
        return _ActorHandle(options.remote(config), self)


class _ActorHandle:
    def __init__(self, actor: Any, cluster: RayCluster) -> None:
        self._cluster = cluster
        self._actor = actor

    async def beat(self, orders: HeartbeatRequest) -> HeartbeatReply:
        call: Awaitable[HeartbeatReply] = self._actor.beat.remote(orders)
        return await _answer(call)

    async def measure(self, with_gauges: bool) -> Reading | None:
        call: Awaitable[Reading | None] = self._actor.measure.remote(with_gauges)
        return await _answer(call)

    async def actors(self) -> list[ActorInfo]:
        actors: list[ActorInfo] = await _answer(self._actor.actors.remote())
        return actors

    async def stop(self) -> list[str]:
        call: Awaitable[list[str]] = self._actor.stop.remote()
        return await _answer(call)

    def kill(self) -> None:
        # It would block while it waits for a head that is gone.
        if not self._cluster.failure():
            ray.kill(self._actor)


async def _answer(call: Awaitable[T]) -> T:
    try:
        return await call
    except ActorDiedError as error:
        raise ShardLostError from error
    except RayError as error:
        raise ShardUnavailableError from error
