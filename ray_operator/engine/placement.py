"""Which actors get a process of their own when not all can."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ray_operator.model.durations import NEVER

PACKED, DEDICATED = "packed", "dedicated"
# A move costs a process, so a rival must be twice as large as a holder, and then some, to take its place.
_HOLDERS_FACTOR, _HOLDERS_LEAD = 2, 10


class Claim(NamedTuple):
    """An actor's request for a process of its own. The greater claim wins."""

    pinned: bool
    size: int

    def as_holder(self) -> "Claim":
        return Claim(self.pinned, self.size * _HOLDERS_FACTOR + _HOLDERS_LEAD)


class SleepInfo(NamedTuple):
    """What an actor tells its shard each time it goes to sleep."""

    claim: Claim | None = None
    wake_at: float = NEVER
    wake_reason: str = ""


class Demand(NamedTuple):
    """Of one shard."""

    # The processes that it runs or is allowed to start.
    taken: int = 0
    claims: Sequence[Claim] = ()


def allot(limit: int, demands: Sequence[Demand], shard: int) -> int:
    """How many processes a shard may run. One that another shard has yet to stop is not counted as free."""
    ranked = sorted(
        ((claim, index) for index, each in enumerate(demands) for claim in each.claims), reverse=True
    )
    deserved = Counter(index for _, index in ranked[:limit])[shard]
    taken_by_others = sum(each.taken for each in demands) - demands[shard].taken
    return max(0, min(deserved, limit - taken_by_others))
