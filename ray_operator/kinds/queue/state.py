"""A namespace's waiting and admitted runs, indexed under its quotas and policies."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ray_operator.kinds.queue.members import Claim, Holding, Item, Member, QueueEntry, place_of
from ray_operator.kinds.queue.order import Section
from ray_operator.model.kinds import Kind, Resource
from ray_operator.model.policy import SparkPolicy, applying_to, policy_from
from ray_operator.model.quota import ONE, RUNNING, Quota, caps_of, charge, group_of, quota_from
from ray_operator.model.status.ticket import Ticket
from ray_operator.model.wire import WireObject
from ray_operator.run.settings import check_options

Rule = Quota | SparkPolicy
RULES: dict[Resource, Callable[[WireObject], Rule]] = {
    Kind.QUOTA: quota_from,
    Kind.POLICY: partial(policy_from, check_options),
}


class Cap(NamedTuple):
    """A ResourceQuota, or the queue rules of a policy."""

    hard: dict[str, int]
    # A ResourceQuota's status.used. None for a policy.
    used: dict[str, int] | None
    # Why the policy is invalid, if it is.
    problem: str = ""


@dataclass(slots=True)
class Account:
    """How much of one resource of a cap is held. The queue decides by this, and the command line shows it."""

    hard: int
    # A ResourceQuota's status.used. None for a policy.
    quota_used: int | None
    # Totals over the admitted runs.
    reserved: int = 0
    used: int = 0
    held: int = 0

    @property
    def outside(self) -> int:
        """The quota's use by pods outside the queue, including those of runs that have ended."""
        return max(0, (self.quota_used or 0) - self.used)

    @property
    def free(self) -> int:
        return self.hard - self.held - self.outside


class QueueState:
    """An update of one run costs O(log waiting)."""

    def __init__(self, rules: Iterable[Rule] = ()) -> None:
        self.members: dict[str, Member] = {}
        self.admitted: dict[str, Member] = {}
        # For admitted runs: their totals, their number in each `shareBy` group, and the unsettled ones.
        self.totals: dict[Item, Holding] = {}
        self.running: Counter[str] = Counter()
        self.unsettled: dict[str, Member] = {}
        self.sections: dict[tuple[Item, ...], Section] = {}
        # The UIDs of waiters whose tickets have a note or a timer, and of tickets with `offered` set.
        self.noted: set[str] = set()
        self.offered: set[str] = set()
        self.caps: dict[str, Cap] = {}
        self._quotas: list[Quota] = []
        self._policies: list[SparkPolicy] = []
        self._terms: object = None
        self.follow(list(rules))

    def follow(self, rules: list[Rule]) -> None:
        quotas = (each for each in rules if isinstance(each, Quota) and each.hard)
        self._quotas = sorted(quotas, key=lambda each: each.name)
        self._policies = sorted((each for each in rules if isinstance(each, SparkPolicy)), key=str)
        self.caps = {f"quota {each.name}": Cap(each.hard, each.used) for each in self._quotas}
        self.caps |= {
            str(each): Cap(hard, None, each.problem) for each in self._policies if (hard := caps_of(each))
        }
        # Only these affect the index. A quota's amounts, which change with every pod, do not.
        terms = (
            [(each.name, each.scopes, sorted(each.hard)) for each in self._quotas],
            [(each.uid, each.digest) for each in self._policies],
        )
        if terms != self._terms:
            entries = [each.entry for each in self.members.values()]
            self._terms, self.members, self.admitted, self.sections = terms, {}, {}, {}
            self.totals, self.running, self.unsettled = {}, Counter(), {}
            for entry in entries:
                self.put(entry)

    def put(self, entry: QueueEntry) -> None:
        known = self.remove(entry.uid)
        if (ticket := entry.ticket) is None:
            return
        same = known and _charged_by(known.entry, known.ticket) == _charged_by(entry, ticket)
        claims = known.claims if known and same else self._claims(entry, ticket)
        group = group_of(entry.labels, self._policies) or ticket.group
        rank = -ticket.priority, ticket.since.timestamp(), ticket.order, entry.uid
        member = self.members[entry.uid] = Member(entry, ticket, claims, group, rank)
        if ticket.offered:
            self.offered.add(entry.uid)
        if ticket.admitted:
            self.admitted[entry.uid] = member
            self._count(member, 1)
            if not member.is_settled:
                self.unsettled[entry.uid] = member
            return
        if (items := tuple(claims)) not in self.sections:
            self.sections[items] = Section(items)
        self.sections[items].add(member)
        if ticket.note or ticket.next_since or ticket.idle_since:
            self.noted.add(entry.uid)

    def remove(self, uid: str) -> Member | None:
        self.noted.discard(uid)
        self.offered.discard(uid)
        self.unsettled.pop(uid, None)
        member = self.members.pop(uid, None)
        if member and self.admitted.pop(uid, None):
            self._count(member, -1)
        elif member:
            section = self.sections[tuple(member.claims)]
            section.remove(member)
            if not section.heads:
                del self.sections[tuple(member.claims)]
        return member

    def accounts(self) -> dict[Item, Account]:
        return {
            (name, resource): Account(
                hard,
                None if cap.used is None else cap.used.get(resource, 0),
                *self.totals.get((name, resource), ()),
            )
            for name, cap in self.caps.items()
            for resource, hard in cap.hard.items()
        }

    def in_order(self) -> list[Member]:
        """All waiters, in the order in which they would start if no run ended and none arrived."""
        running, places = self.running.copy(), {}
        waiting = sorted((e for e in self.members.values() if not e.ticket.admitted), key=lambda e: e.rank)
        for member in waiting:
            places[member.uid] = place_of(member, running)
            running[member.group] += 1
        return sorted(waiting, key=lambda each: places[each.uid])

    def _count(self, member: Member, sign: int) -> None:
        self.running[member.group] += sign
        if not self.running[member.group]:
            del self.running[member.group]
        for item, amounts in member.holdings().items():
            so_far = self.totals.get(item, Holding(0, 0, 0))
            self.totals[item] = Holding(*(a + sign * b for a, b in zip(so_far, amounts, strict=True)))

    def _claims(self, entry: QueueEntry, ticket: Ticket) -> dict[Item, Claim]:
        assert ticket.driver
        pods = ticket.driver, ticket.executor or ticket.driver
        driver, executor = charges = [charge(pod) for pod in pods]
        charged = {
            f"quota {quota.name}": [
                each if quota.covers(pod) else Counter() for each, pod in zip(charges, pods, strict=True)
            ]
            for quota in self._quotas
            if not ticket.external
        }
        for policy in applying_to(entry.labels, self._policies):
            if str(policy) in self.caps:
                charged[str(policy)] = [driver + Counter({RUNNING: ONE}), executor]
        return {
            (name, resource): Claim(of_driver[resource], of_executor[resource], self.caps[name].used is None)
            for name, (of_driver, of_executor) in charged.items()
            for resource in sorted(self.caps[name].hard)
            if of_driver[resource] or of_executor[resource]
        }


def _charged_by(entry: QueueEntry, ticket: Ticket) -> object:
    return ticket.driver, ticket.executor, ticket.external, entry.labels
