"""A run in the queue, with what it is charged under each cap."""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec
from msgspec import Struct

from ray_operator.model import conditions
from ray_operator.model.kinds import Kind
from ray_operator.model.managers import is_ours
from ray_operator.model.status import ExecutorCounts, WithConditions
from ray_operator.model.ticket import Stage, Ticket
from ray_operator.model.wire import WireObject

# The name of a cap, and one of its resources.
Item = tuple[str, str]
# By priority, and then by age.
Rank = tuple[int, float, int, str]
_UNBOUNDED = 2**31 - 1
_FIRST = -(2**32)


class Entrant(Struct, frozen=True):
    """What the queue keeps of an application or a server."""

    uid: str
    version: int
    name: str
    labels: dict[str, str]
    # None if it neither waits nor holds anything.
    ticket: Ticket | None
    # The executor pods that it has, by its status.
    executors: int = 0
    # Whether a quota has refused its driver.
    refused: bool = False
    kind: Kind = Kind.APPLICATION


class _Status(WithConditions, frozen=True, kw_only=True):
    queue: Ticket | None = None
    executor_counts: ExecutorCounts = ExecutorCounts()


_statuses = msgspec.json.Decoder(_Status)


def may_have_ticket(wire: WireObject) -> bool:
    """Spares a namespace with no queue the decoding of each status."""
    return b'"queue":' in bytes(wire.status) and is_ours(wire)


def entrant_from(wire: WireObject, kind: Kind = Kind.APPLICATION) -> Entrant:
    metadata = wire.metadata
    try:
        status = _statuses.decode(wire.status)
    except (msgspec.ValidationError, RecursionError):
        status = _Status()
    # The pods of one that is being deleted count as anyone else's.
    ticket = (
        status.queue if status.queue and status.queue.driver and not metadata.deletion_timestamp else None
    )
    executors = status.executor_counts.pending + status.executor_counts.running
    wait = status.condition(conditions.WAITING)
    refused = wait is not None and (wait.status, wait.reason) == ("True", "QuotaExceeded")
    version = int(metadata.resource_version)
    return Entrant(metadata.uid, version, metadata.name, metadata.labels, ticket, executors, refused, kind)


class Claim(NamedTuple):
    """On one resource of one cap, in thousandths."""

    driver: int
    executor: int
    # Kubernetes enforces a quota. The cap of a policy holds only by what Spark is told.
    of_policy: bool


class Member(NamedTuple):
    entrant: Entrant
    ticket: Ticket
    # Only those that are not zero.
    claims: dict[Item, Claim]
    # The label of `shareBy`, with its value.
    group: str
    rank: Rank

    @property
    def uid(self) -> str:
        return self.entrant.uid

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
    def is_at_rest(self) -> bool:
        """It has just what is reserved for it, as most runs do for most of the time. No rule concerns it."""
        ticket = self.ticket
        exact = self.entrant.executors == ticket.executors >= max(ticket.wanted, ticket.limit or 0)
        noted = ticket.lent_above is not None or ticket.keep or ticket.idle_since or ticket.refused_since
        return ticket.stage is Stage.WORKING and exact and not (noted or ticket.stop)

    @property
    def live(self) -> int:
        """Its executors, but for those that are being taken back."""
        ticket, pods = self.ticket, self.entrant.executors
        return min(pods, max(ticket.keep, ticket.executors)) if ticket.keep else pods

    @property
    def surplus(self) -> int:
        """A run's last executor is never surplus."""
        return max(0, self.live - max(self.ticket.executors, 1))

    def needs(self, executors: int) -> dict[Item, int]:
        return {item: each.driver + each.executor * executors for item, each in self.claims.items()}

    def fitting(self, room: Mapping[Item, int]) -> int:
        """How many executors fit in these items beside its driver, or -1 if not even that does."""
        most = _UNBOUNDED
        for item, amount in room.items():
            claim = self.claims[item]
            left = max(amount, 0) - claim.driver
            most = min(most, -1 if left < 0 else left // claim.executor if claim.executor else most)
        return most


def place_of(member: Member, running: Mapping[str, int]) -> tuple[int, int, Rank]:
    """Each time that it was passed counts against its group's runs, so an endless one cannot starve it."""
    if member.runs and not member.ticket.executors:
        # Another driver before its first executor is how a deadlock begins.
        return _FIRST, 0, member.rank
    share = max(0, running[member.group] - member.ticket.passed) if member.group else 0
    return member.rank[0], -1 if member.ticket.admitted else share, member.rank
