"""The runs that wait and those that were admitted, in order, with what each is charged."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec import Struct

from ray_operator.model.kinds import Kind
from ray_operator.model.policy import SparkPolicy, applying_to
from ray_operator.model.quota import ONE, RUNNING, Amounts, LimitRange, Quota, caps_of, charge
from ray_operator.model.status import ExecutorCounts, Run, Ticket
from ray_operator.model.wire import Wire, WireObject


class Entrant(Struct, frozen=True):
    """What the queue keeps of an application or a server."""

    uid: str
    version: int
    name: str
    labels: dict[str, str]
    # None if it neither waits nor holds anything.
    ticket: Ticket | None
    # The pods that it has, by its status.
    drivers: int = 0
    executors: int = 0
    kind: Kind = Kind.APPLICATION


class _Status(Wire, gc=False):
    queue: Ticket | None = None
    run: Run | None = None
    executor_counts: ExecutorCounts = ExecutorCounts()


_statuses = msgspec.json.Decoder(_Status)


def may_have_ticket(wire: WireObject) -> bool:
    """Spares a namespace with no queue the decoding of each status."""
    return b'"queue":' in bytes(wire.status)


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
    version = int(metadata.resource_version)
    return Entrant(
        metadata.uid, version, metadata.name, metadata.labels, ticket, bool(status.run), executors, kind
    )


class Cap(NamedTuple):
    """A ResourceQuota, or the queue rules of a policy."""

    hard: dict[str, int]
    # By all pods, which only a quota knows.
    used: dict[str, int] | None


class Claim(NamedTuple):
    driver: Amounts
    executor: Amounts


class Member(NamedTuple):
    entrant: Entrant
    ticket: Ticket
    # By the name of each cap that applies.
    claims: dict[str, Claim]
    # The label of `shareBy`, with its value.
    group: str

    @property
    def rank(self) -> tuple[int, float, int, str]:
        return -self.ticket.priority, self.ticket.since.timestamp(), self.ticket.order, self.entrant.uid

    @property
    def lane(self) -> tuple[str, ...]:
        """Within a lane the order is fixed and all are alike, so only its head needs looking at."""
        return self.group, self.ticket.size, *self.claims


class Line:
    """An update of one application costs O(log waiting)."""

    def __init__(self, rules: Iterable[Quota | LimitRange | SparkPolicy] = ()) -> None:
        self.members: dict[str, Member] = {}
        self.admitted: dict[str, Member] = {}
        self.lanes: dict[tuple[str, ...], list[Member]] = {}
        # The waiters whose tickets carry a note.
        self.noted: set[str] = set()
        self.caps: dict[str, Cap] = {}
        self._quotas: list[Quota] = []
        self._ranges: list[LimitRange] = []
        self._policies: list[SparkPolicy] = []
        self._terms: object = None
        self.follow(rules)

    def follow(self, rules: Iterable[Quota | LimitRange | SparkPolicy]) -> None:
        ordered = sorted(rules, key=lambda each: each.uid)
        self._quotas = [each for each in ordered if isinstance(each, Quota) and each.hard]
        self._ranges = [each for each in ordered if isinstance(each, LimitRange)]
        self._policies = [each for each in ordered if isinstance(each, SparkPolicy)]
        self.caps = {f"quota {each.name}": Cap(each.hard, each.used) for each in self._quotas}
        self.caps |= {str(each): Cap(hard, None) for each in self._policies if (hard := caps_of(each))}
        # A quota's use changes with every pod, and moves nobody.
        terms = (
            [(e.name, e.scopes) for e in self._quotas],
            self._ranges,
            [(e.uid, e.digest) for e in self._policies],
        )
        if terms != self._terms:
            entrants = [each.entrant for each in self.members.values()]
            self._terms, self.members, self.admitted, self.lanes = terms, {}, {}, {}
            for entrant in entrants:
                self.put(entrant)

    def put(self, entrant: Entrant) -> None:
        known = self.remove(entrant.uid)
        if (ticket := entrant.ticket) is None:
            return
        before = known and (known.ticket.driver, known.ticket.executor, known.entrant.labels)
        if known and before == (ticket.driver, ticket.executor, entrant.labels):
            member = known._replace(entrant=entrant, ticket=ticket)
        else:
            member = self._member(entrant, ticket)
        self.members[entrant.uid] = member
        if ticket.admitted:
            self.admitted[entrant.uid] = member
        else:
            insort(self.lanes.setdefault(member.lane, []), member, key=lambda each: each.rank)
            if ticket.note:
                self.noted.add(entrant.uid)

    def remove(self, uid: str) -> Member | None:
        self.noted.discard(uid)
        member = self.members.pop(uid, None)
        if member and not self.admitted.pop(uid, None):
            lane = self.lanes[member.lane]
            del lane[bisect_left(lane, member.rank, key=lambda each: each.rank)]
            if not lane:
                del self.lanes[member.lane]
        return member

    def _member(self, entrant: Entrant, ticket: Ticket) -> Member:
        assert ticket.driver
        pods = ticket.driver, ticket.executor or ticket.driver
        charges = [charge(pod, self._ranges) for pod in pods]
        claims = {}
        for quota in self._quotas:
            if any(covered := [quota.covers(pod) for pod in pods]):
                charged = (each if yes else Counter() for each, yes in zip(charges, covered, strict=True))
                claims[f"quota {quota.name}"] = Claim(*charged)
        group = ""
        for policy in applying_to(entrant.labels, self._policies):
            if str(policy) in self.caps:
                claims[str(policy)] = Claim(charges[0] + Counter({RUNNING: ONE}), charges[1])
            if label := policy.spec.queue.share_by:
                group = f"{label}={entrant.labels.get(label, '')}"
        return Member(entrant, ticket, claims, group)
