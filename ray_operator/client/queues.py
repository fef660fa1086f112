"""What the queue of a namespace holds, and who waits, from the tickets that the operator has stored."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from ray_operator.client.errors import ForbiddenError, NotFoundError
from ray_operator.client.session import Session
from ray_operator.kinds.queue.members import Holding, Item, Member, QueueEntry, entry_from, may_have_ticket
from ray_operator.kinds.queue.state import RULES, Account, QueueState, Rule
from ray_operator.kube.watch import Query, pages
from ray_operator.model.kinds import Kind, Resource
from ray_operator.model.quota import amount_in_unit_of
from ray_operator.model.run import LABEL_SCHEMES
from ray_operator.model.wire import WireObject
from ray_operator.run.describe.evidence import reservation_in_words

# Gives all objects of a kind that are of interest. A caller that has them already need not list them.
Lister = Callable[[Resource], Awaitable[Iterable[WireObject]]]

SERVERS_HIDDEN = (
    "you may not list Spark Connect servers: any that wait are left out of the places, "
    "and the pods of any that run count as other pods"
)


@dataclass(frozen=True, slots=True)
class Use:
    """Of one resource under one quota or policy, as Kubernetes quantities."""

    cap: str
    resource: str
    limit: str
    # For admitted runs, and by their pods. Each run holds the greater of the two.
    reserved: str
    used: str
    held: str
    others: str
    free: str
    # The quota's own figure, of all pods. A policy has none.
    quota_used: str
    # Of the limit, from 0 up.
    share_taken: float


@dataclass(frozen=True, slots=True)
class Place:
    name: str
    priority: int
    since: datetime
    # How many it waits for, or has reserved.
    executors: int
    # The label of `shareBy`, with its value.
    group: str
    note: str
    kind: Resource
    # By resource: what a waiter needs, or what an admitted run has reserved and what its pods use.
    needs: dict[str, str]
    reserved: dict[str, str]
    used: dict[str, str]

    @property
    def title(self) -> str:
        """As the command line takes it."""
        return self.name if self.kind is Kind.APPLICATION else f"{self.kind.lower()}/{self.name}"


@dataclass(frozen=True, slots=True)
class Queue:
    namespace: str
    uses: tuple[Use, ...]
    admitted: tuple[Place, ...]
    # The next to start comes first.
    waiting: tuple[Place, ...]
    # What the viewer may not read and what that leaves out, and which policies are invalid.
    missing: tuple[str, ...] = ()


async def queues_in(session: Session, namespace: str | None) -> list[Queue]:
    """None is every namespace."""

    async def with_tickets(kind: Resource) -> list[WireObject]:
        return await list_where(session, Query(kind.path(namespace)), may_have_ticket)

    rules = await rules_in(session, namespace)
    return await queues_of(rules, await with_tickets(Kind.APPLICATION), with_tickets)


async def rules_in(session: Session, namespace: str | None) -> dict[str, list[Rule]]:
    """By namespace. Quotas and policies that the user may not read are left out."""
    rules: defaultdict[str, list[Rule]] = defaultdict(list)
    for kind, parse in RULES.items():
        with suppress(ForbiddenError, NotFoundError):
            for wire in await list_where(session, Query(kind.path(namespace))):
                rules[wire.metadata.namespace].append(parse(wire))
    return rules


async def queues_of(
    rules: Mapping[str, Iterable[Rule]], applications: Iterable[WireObject], listed: Lister
) -> list[Queue]:
    found: dict[Resource, Iterable[WireObject]] = {Kind.APPLICATION: applications}
    missing: tuple[str, ...] = ()
    for kind in [each for each in LABEL_SCHEMES if each not in found]:
        try:
            found[kind] = await listed(kind)
        except ForbiddenError:
            missing = (SERVERS_HIDDEN,)
        except NotFoundError:
            pass
    entries: defaultdict[str, list[QueueEntry]] = defaultdict(list)
    for kind, wires in found.items():
        for wire in filter(may_have_ticket, wires):
            entries[wire.metadata.namespace].append(entry_from(wire, kind))
    queues = (
        queue_of(name, rules.get(name, ()), entries[name], missing) for name in sorted({*rules, *entries})
    )
    return [each for each in queues if each.uses or each.admitted or each.waiting]


def queue_of(
    namespace: str, rules: Iterable[Rule], entries: Iterable[QueueEntry], missing: tuple[str, ...] = ()
) -> Queue:
    line = QueueState(rules)
    for entry in entries:
        line.put(entry)
    accounts = line.accounts()
    named = {cap for member in line.members.values() for cap in member.ticket.caps}
    if unread := sorted(named - {cap for cap, _ in accounts}):
        missing += (f"the figures lack {', '.join(unread)}, which you may not read or which is gone",)
    invalid = {name: cap.problem for name, cap in line.caps.items() if cap.problem}
    missing += tuple(
        f"{cap} is invalid, so no run that it selects starts: {why}" for cap, why in invalid.items()
    )
    limits = {resource: account.hard for (_, resource), account in accounts.items()}
    youngest_first = sorted(line.admitted.values(), key=lambda each: each.rank, reverse=True)
    admitted = [_holder(each, accounts, limits) for each in youngest_first]
    return Queue(
        namespace,
        tuple(
            _use(cap + " (invalid)" * (cap in invalid), resource, account)
            for (cap, resource), account in sorted(accounts.items())
        ),
        tuple(reversed(admitted)),
        tuple(_place(each, {}, each.ticket.note, limits) for each in line.in_order()),
        missing,
    )


def amounts_in_words(amounts: Mapping[str, str]) -> str:
    return ", ".join(f"{resource} {amount}" for resource, amount in amounts.items())


def _use(cap: str, resource: str, account: Account) -> Use:
    amounts = account.hard, account.reserved, account.used, account.held, account.outside, account.free
    limit, reserved, used, held, others, free = (amount_in_unit_of(e, account.hard) for e in amounts)
    own = "" if account.quota_used is None else amount_in_unit_of(account.quota_used, account.hard)
    share = (account.held + account.outside) / account.hard if account.hard else 1.0
    return Use(cap, resource, limit, reserved, used, held, others, free, own, share)


def _holder(member: Member, accounts: Mapping[Item, Account], limits: Mapping[str, int]) -> Place:
    """Room that the run has lent out and wants back is not its own yet, so it is taken off `accounts`."""
    ticket, held, note = member.ticket, member.holdings(), reservation_in_words(member.ticket)
    for item, (reserved, used, most) in held.items() if ticket.wanted else ():
        account, claim = accounts[item], member.claims[item]
        spare = reserved - claim.driver - claim.executor * ticket.executors
        if (lent := min(spare, account.reserved - account.hard)) > 0:
            held[item] = Holding(reserved - lent, used, max(reserved - lent, min(most, used)))
            account.reserved -= lent
            account.held -= most - held[item].held
            note = f"it waits for room that it lent in {item[0]}; executors that do not fit are removed"
    return _place(member, held, note, limits)


def _place(member: Member, held: Mapping[Item, Holding], note: str, limits: Mapping[str, int]) -> Place:
    entry, ticket = member.entry, member.ticket
    return Place(
        entry.name,
        ticket.priority,
        ticket.since,
        ticket.executors,
        member.group,
        note,
        entry.kind,
        needs={} if ticket.admitted else _by_resource(member.needs(ticket.executors), limits),
        reserved=_by_resource({key: each.reserved for key, each in held.items()}, limits),
        used=_by_resource({key: each.used for key, each in held.items()}, limits),
    )


def _by_resource(amounts: Mapping[Item, int], limits: Mapping[str, int]) -> dict[str, str]:
    """Where the scopes of two quotas count a resource differently, the larger amount stands."""
    ascending = sorted(amounts.items(), key=lambda each: (each[0][1], each[1]))
    return {resource: amount_in_unit_of(amount, limits[resource]) for (_, resource), amount in ascending}


async def list_where(
    session: Session, query: Query, keep: Callable[[WireObject], bool] = lambda _: True
) -> list[WireObject]:
    """Filters page by page, so that what is dropped never piles up."""
    async with session.using() as transport:
        return [wire async for page in pages(transport, query) for wire in page.items or () if keep(wire)]
