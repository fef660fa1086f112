"""A run in the queue, with what it is charged under each cap."""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec
from msgspec import Struct

from ray_operator.model.kinds import Kind, Resource
from ray_operator.model.quota import CONFIG_MAPS, ONE, is_object
from ray_operator.model.spec.managed_by import is_ours
from ray_operator.model.status import conditions
from ray_operator.model.status.fields import ExecutorCounts, WithConditions
from ray_operator.model.status.ticket import Stage, Ticket
from ray_operator.model.wire import WireObject

# The name of a cap, and one of its resources.
Item = tuple[str, str]
# By priority, and then by age.
Rank = tuple[int, float, int, str]
_UNBOUNDED = 2**31 - 1
_FIRST = -(2**32)


class QueueEntry(Struct, frozen=True):
    """What the queue keeps of an application or a server."""

    uid: str
    version: int
    name: str
    labels: dict[str, str]
    # None if the run neither waits nor has a reservation.
    ticket: Ticket | None
    # Its pending and running executors, according to its status.
    executors: int = 0
    # Whether a quota has refused its driver.
    refused: bool = False
    kind: Resource = Kind.APPLICATION


class _Status(WithConditions, frozen=True, kw_only=True):
    queue: Ticket | None = None
    executor_counts: ExecutorCounts = ExecutorCounts()


_statuses = msgspec.json.Decoder(_Status)


def may_have_ticket(wire: WireObject) -> bool:
    """A cheap test, so that a namespace with no queue need not decode each status."""
    return b'"queue":' in bytes(wire.status) and is_ours(wire)


def entry_from(wire: WireObject, kind: Resource = Kind.APPLICATION) -> QueueEntry:
    metadata = wire.metadata
    try:
        status = _statuses.decode(wire.status)
    except (msgspec.ValidationError, RecursionError):
        status = _Status()
    # A run that is being deleted leaves the queue, and its pods count as outside use.
    ticket = (
        status.queue if status.queue and status.queue.driver and not metadata.deletion_timestamp else None
    )
    executors = status.executor_counts.pending + status.executor_counts.running
    wait = status.condition(conditions.WAITING)
    refused = wait is not None and (wait.status, wait.reason) == ("True", "QuotaExceeded")
    version = int(metadata.resource_version)
    return QueueEntry(metadata.uid, version, metadata.name, metadata.labels, ticket, executors, refused, kind)


class Claim(NamedTuple):
    """What one driver and one executor are charged of one resource under one cap, in thousandths."""

    driver: int
    executor: int
    # Kubernetes enforces a quota. A policy's cap holds only through the limits that Spark is given.
    of_policy: bool


class Holding(NamedTuple):
    reserved: int
    used: int
    # The reservation, or the run's use if that is more, without executors that are being reclaimed.
    held: int


class Member(NamedTuple):
    entry: QueueEntry
    ticket: Ticket
    # Zero charges are left out.
    claims: dict[Item, Claim]
    # The `shareBy` group, as label=value.
    group: str
    rank: Rank

    @property
    def uid(self) -> str:
        return self.entry.uid

    @property
    def caps(self) -> set[str]:
        return {cap for cap, _ in self.claims}

    @property
    def wanted(self) -> int:
        return self.ticket.wanted or self.ticket.executors

    @property
    def least(self) -> int:
        """The fewest executors that it can start with, or grow to."""
        ticket = self.ticket
        return ticket.executors + 1 if ticket.admitted else min(ticket.executors, max(ticket.least, 1))

    @property
    def grows(self) -> bool:
        ticket = self.ticket
        return ticket.executors < ticket.wanted and ticket.lent_above is None and not ticket.stop

    @property
    def runs(self) -> bool:
        return self.ticket.stage in (Stage.RUNNING, Stage.WORKING)

    @property
    def is_settled(self) -> bool:
        """Whether the run has exactly what is reserved for it, as most do. Cycles skip such runs."""
        ticket = self.ticket
        exact = self.entry.executors == ticket.executors >= max(ticket.wanted, ticket.limit or 0)
        noted = ticket.lent_above is not None or ticket.keep or ticket.idle_since or ticket.refused_since
        return ticket.stage is Stage.WORKING and exact and not (noted or ticket.stop)

    @property
    def live(self) -> int:
        """Its executors, without those that are being reclaimed."""
        ticket, pods = self.ticket, self.entry.executors
        return min(pods, max(ticket.keep, ticket.executors)) if ticket.keep else pods

    @property
    def surplus(self) -> int:
        """Executors beyond the reservation. A run's last executor is never surplus."""
        return max(0, self.live - max(self.ticket.executors, 1))

    def needs(self, executors: int) -> dict[Item, int]:
        return {item: each.driver + each.executor * executors for item, each in self.claims.items()}

    def fitting(self, room: Mapping[Item, int]) -> int:
        """How many executors fit in `room` beside the driver, or -1 if the driver does not fit."""
        most = _UNBOUNDED
        for item, amount in room.items():
            claim = self.claims[item]
            left = max(amount, 0) - claim.driver
            most = min(most, -1 if left < 0 else left // claim.executor if claim.executor else most)
        return most

    def holdings(self) -> dict[Item, Holding]:
        ticket, live, holdings = self.ticket, self.live, {}
        lent, has_driver = ticket.lent_above is not None, ticket.stage is not Stage.NO_DRIVER
        for item, (driver, executor, of_policy) in self.claims.items():
            # Nothing enforces a policy's cap later, so reserve all the executors that Spark may start.
            count = max(ticket.executors, ticket.limit or 0) if of_policy and not lent else ticket.executors
            reserved = driver * (has_driver or not lent) + executor * count
            made = self._objects_made(item[1], driver) if is_object(item[1]) else driver * has_driver
            used = made + executor * self.entry.executors
            holdings[item] = Holding(reserved, used, max(reserved, driver * has_driver + executor * live))
        return holdings

    def _objects_made(self, resource: str, amount: int) -> int:
        """Counts only objects that surely exist. Counting more would understate others' use of the quota."""
        if self.ticket.stage is Stage.RUNNING and resource == CONFIG_MAPS:
            # The driver makes one for its executors.
            return amount - ONE
        return amount * self.runs


def place_of(member: Member, running: Mapping[str, int]) -> tuple[int, int, Rank]:
    """The sort key of the line. Each time a run is passed offsets one of its group's, so it cannot starve."""
    if member.runs and not member.ticket.executors:
        # A running driver with no executor goes first. Admitting another driver could cause a deadlock.
        return _FIRST, 0, member.rank
    share = max(0, running[member.group] - member.ticket.passed) if member.group else 0
    return member.rank[0], -1 if member.ticket.admitted else share, member.rank
