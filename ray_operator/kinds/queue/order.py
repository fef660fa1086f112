"""An index of the waiters, in which finding the next one costs the same however many there are."""

import heapq
import itertools
from bisect import bisect_left, insort
from collections.abc import Collection, Iterable, Iterator, Mapping
from operator import attrgetter

from ray_operator.kinds.queue.members import Item, Member, place_of

_RANK = attrgetter("rank")


def _lane_of(member: Member) -> tuple[object, ...]:
    """Waiters of one group and one size share a lane. If a lane's first cannot start, none in it can."""
    return member.group, *member.needs(member.least).values()


def _swap(ranked: list[Member], old: list[Member], new: list[Member]) -> None:
    for each in old:
        del ranked[bisect_left(ranked, each.rank, key=_RANK)]
    for each in new:
        insort(ranked, each, key=_RANK)


class Section:
    """The waiters that are charged for the same caps and resources. All lists are sorted by rank."""

    def __init__(self, items: tuple[Item, ...]) -> None:
        self.caps = {cap for cap, _ in items}
        self.lanes: dict[tuple[object, ...], list[Member]] = {}
        # For each `shareBy` group, the first of each of its lanes.
        self.groups: dict[str, list[Member]] = {}
        # The first of each group.
        self.heads: list[Member] = []
        # What each waiter needs to start at all, from the smallest up.
        self._needs: dict[Item, list[int]] = {item: [] for item in items}

    def add(self, member: Member) -> None:
        self._change(member, [], [member])
        for item, amount in member.needs(member.least).items():
            insort(self._needs[item], amount)

    def remove(self, member: Member) -> None:
        self._change(member, [member], [])
        for item, amount in member.needs(member.least).items():
            del self._needs[item][bisect_left(self._needs[item], amount)]

    def could_use(self, free: Mapping[Item, int]) -> bool:
        """False only if no waiter in this section could start with this free capacity."""
        return all(amounts[0] <= max(free[item], 0) for item, amounts in self._needs.items())

    def _change(self, member: Member, old: list[Member], new: list[Member]) -> None:
        lane = self.lanes.setdefault(_lane_of(member), [])
        group = self.groups.setdefault(member.group, [])
        first_of_lane, first_of_group = lane[:1], group[:1]
        _swap(lane, old, new)
        _swap(group, first_of_lane, lane[:1])
        _swap(self.heads, first_of_group, group[:1])
        if not lane:
            del self.lanes[_lane_of(member)]
        if not group:
            del self.groups[member.group]


class Walk:
    """Lazily yields the first waiter of each lane, and the runs that are still growing, in queue order."""

    def __init__(
        self,
        sections: Iterable[Section],
        growing: Iterable[Member],
        running: Mapping[str, int],
        skipped: Collection[str],
    ) -> None:
        # The caps that an earlier run waits for. Runs that are charged under one of them are skipped.
        self.blocked: set[str] = set()
        self._running = running
        self._set_aside = skipped
        self._ties = itertools.count()
        self._heap: list[tuple[object, int, Section | None, list[Member], int]] = []
        for section in sections:
            self._push(section, section.heads, 0)
        for member in growing:
            self._push(None, [member], 0)

    def __iter__(self) -> Iterator[Member]:
        while self._heap:
            _, _, section, ranked, index = heapq.heappop(self._heap)
            member = ranked[index]
            if not self.blocked.isdisjoint(section.caps if section else member.caps):
                continue
            self._push(section, ranked, index + 1)
            if section and ranked is section.heads:
                self._push(section, section.groups[member.group], 0)
            elif member.uid not in self._set_aside:
                yield member
            elif section:
                lane = section.lanes[_lane_of(member)]
                self._push(section, lane[bisect_left(lane, member.rank, key=_RANK) + 1 :][:1], 0)

    def passed_by(self, member: Member) -> Member | None:
        """The oldest waiter that only `shareBy` has put behind this one."""
        others = (ranked[index] for _, _, section, ranked, index in self._heap if section)
        older = (each for each in others if each.rank < member.rank and each.uid not in self._set_aside)
        return min((each for each in older if each.caps & member.caps), key=_RANK, default=None)

    def _push(self, section: Section | None, ranked: list[Member], index: int) -> None:
        if index < len(ranked):
            member = ranked[index]
            # For a group that is not yet expanded, use a lower bound: its position with nothing running.
            unopened = section and ranked is section.heads
            place = (member.rank[0], 0, member.rank) if unopened else place_of(member, self._running)
            heapq.heappush(self._heap, (place, next(self._ties), section, ranked, index))
