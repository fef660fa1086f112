"""What the supervisor needs from the place where shards run."""

from typing import Protocol

from ray_operator.model.status.snapshot import ActorInfo
from ray_operator.runtime.shard import HeartbeatReply, HeartbeatRequest, ShardConfig
from ray_operator.runtime.shard_meter import Reading


class ShardUnavailableError(Exception):
    """The call failed, and the shard may come back by itself."""


class ShardLostError(ShardUnavailableError):
    """The shard will not come back."""


class ShardHandle(Protocol):
    """Calls raise ShardUnavailableError. A frozen shard never answers."""

    async def beat(self, orders: HeartbeatRequest) -> HeartbeatReply: ...

    async def measure(self, with_gauges: bool) -> Reading | None: ...

    async def actors(self) -> list[ActorInfo]: ...

    async def stop(self) -> list[str]: ...

    def kill(self) -> None: ...


class Cluster(Protocol):
    def nodes(self) -> list[str]:
        """The ids of the live nodes. This call blocks."""

    def failure(self) -> str:
        """Why the cluster can no longer run any shard, or "" unless that is certain."""

    def start_shard(self, config: ShardConfig, node: str) -> ShardHandle: ...
