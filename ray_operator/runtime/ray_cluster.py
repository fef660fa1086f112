"""Shards as Ray actors."""

from collections.abc import Awaitable, Callable
from typing import Any

import ray
from ray.exceptions import ActorDiedError, RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from ray_operator.kube.feeds import Share
from ray_operator.model.status.snapshot import ActorInfo
from ray_operator.runtime.direct import shard_name
from ray_operator.runtime.shard import HeartbeatReply, HeartbeatRequest, ShardLostError, ShardUnavailableError
from ray_operator.runtime.shard_actor import Shard
from ray_operator.runtime.shard_meter import Reading
from ray_operator.settings import Settings

# Each dedicated actor keeps one call open while it waits for mail.
_MOST_OPEN_CALLS = 100_000

# One byte, because Ray ignores the soft affinity of an actor that reserves nothing, and places it at random.
_shard: Any = ray.remote(num_cpus=0, memory=1, max_restarts=-1)(Shard)


class RayCluster:
    def __init__(self, dead_processes: Callable[[], list[str]]) -> None:
        self._dead_processes = dead_processes

    def failure(self) -> str:
        """Why the cluster can no longer run any shard, or "" unless that is certain."""
        dead = self._dead_processes()
        return f"the operator's Ray has lost its {' and '.join(dead)}" if dead else ""

    def nodes(self) -> list[str]:
        """The ids of the live nodes. This call blocks."""
        return sorted(node["NodeID"] for node in ray.nodes() if node["Alive"])  # type: ignore[no-untyped-call]

    def start_shard(self, share: Share, settings: Settings, node: str) -> "ShardHandle":
        options = _shard.options(
            name=shard_name(share),
            # Soft, so that Ray restarts the shard elsewhere if this node dies.
            scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft=True),
            max_concurrency=_MOST_OPEN_CALLS,
            enable_task_events=False,
        )
        return ShardHandle(options.remote(share, settings), self)


class ShardHandle:
    """Calls raise ShardUnavailableError. A frozen shard never answers."""

    def __init__(self, actor: Any, cluster: RayCluster) -> None:
        self._cluster = cluster
        self._actor = actor

    def beat(self, orders: HeartbeatRequest) -> Awaitable[HeartbeatReply]:
        return _answer(self._actor.beat, orders)

    def measure(self, with_gauges: bool) -> Awaitable[Reading | None]:
        return _answer(self._actor.measure, with_gauges)

    def actors(self) -> Awaitable[list[ActorInfo]]:
        return _answer(self._actor.actors)

    def stop(self) -> Awaitable[list[str]]:
        return _answer(self._actor.stop)

    def kill(self) -> None:
        # It would block while it waits for a head that is gone.
        if not self._cluster.failure():
            ray.kill(self._actor)


async def _answer(method: Any, *arguments: object) -> Any:
    try:
        return await method.remote(*arguments)
    except ActorDiedError as error:
        raise ShardLostError from error
    except RayError as error:
        raise ShardUnavailableError from error
