"""Shares `dedicated_actors` between the shards, so that the largest runs get them wherever they hash to."""

from ray_operator.core.placement import Demand, allot


class Places:
    def __init__(self, limit: int | None, shards: int) -> None:
        self._limit = limit
        self._demands = [Demand()] * shards

    def note(self, shard: int, demand: Demand) -> None:
        self._demands[shard] = demand

    def grant(self, shard: int) -> int:
        """The places count as taken from now, since the shard may use them before it reports again."""
        places = allot(self._limit or 0, self._demands, shard)
        demand = self._demands[shard]
        self._demands[shard] = demand._replace(taken=max(places, demand.taken))
        return places
