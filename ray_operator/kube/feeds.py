"""The watches of one shard, derived from the controllers' declarations and wired to their routers."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ray_operator.engine.feeds import feeds_of
from ray_operator.engine.router import Router
from ray_operator.kube.transport import Transport
from ray_operator.kube.watch import Query, Watch
from ray_operator.model import labels
from ray_operator.model.kinds import Resource


@dataclass(frozen=True, slots=True)
class Share:
    """The buckets of one shard."""

    index: int
    count: int

    def holds(self, namespace: str, name: str) -> bool:
        return labels.bucket_of(namespace, name) % self.count == self.index

    @property
    def selector(self) -> str:
        if self.count == 1:
            return labels.BUCKET
        return f"{labels.BUCKET} in ({','.join(map(str, range(self.index, labels.BUCKETS, self.count)))})"


def watches_of(
    transport: Transport, routers: Iterable[Router], share: Share, namespace: str | None, timeout: float
) -> dict[Resource, Watch[Any]]:
    # Events come in bursts for the same few resources.
    holds = lru_cache(maxsize=256)(share.holds)
    return {
        kind: Watch(
            transport,
            Query(kind.path(namespace), share.selector if bucketed else "", metadata_only),
            feed.slim,
            feed,
            timeout=timeout,
        )
        for kind, (feed, bucketed, metadata_only) in feeds_of(routers, holds, namespace).items()
    }
