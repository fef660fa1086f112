"""Divides the `dedicated_actors` limit between the shards, so that the largest runs get the processes."""

from ray_operator.engine.placement import Demand, allot


class DedicatedBudget:
    def __init__(self, limit: int | None, shards: int) -> None:
        self._limit = limit
        self._demands = [Demand()] * shards

    def note(self, shard: int, demand: Demand) -> None:
        self._demands[shard] = demand

    def grant(self, shard: int) -> int:
        """A shard's share. It counts as taken at once, since the shard may use it before it reports."""
        places = allot(self._limit or 0, self._demands, shard)
        demand = self._demands[shard]
        self._demands[shard] = demand._replace(taken=max(places, demand.taken))
        return places
