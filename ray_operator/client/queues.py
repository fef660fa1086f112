"""What the queue of a namespace holds, and who waits. It works this out as the operator does."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from ray_operator.client.errors import ForbiddenError, NotFoundError
from ray_operator.client.session import Session
from ray_operator.controllers.queue.accounts import Account, accounts_of
from ray_operator.controllers.queue.line import Entrant, Line, Member, entrant_from, may_have_ticket
from ray_operator.core.policy import check_options
from ray_operator.kube.watch import Query, pages
from ray_operator.model.kinds import Kind
from ray_operator.model.policy import SparkPolicy, policy_from
from ray_operator.model.quota import LimitRange, Quota, amount_text, limit_range_from, quota_from
from ray_operator.model.wire import WireObject

Rule = Quota | LimitRange | SparkPolicy
RULES: dict[Kind, Callable[[WireObject], Rule]] = {
    Kind.QUOTA: quota_from,
    Kind.LIMIT_RANGE: limit_range_from,
    Kind.POLICY: partial(policy_from, check_options),
}


@dataclass(frozen=True, slots=True)
class Use:
    """Of one resource under one quota or policy, as Kubernetes quantities."""

    cap: str
    resource: str
    limit: str
    # By admitted runs, and by all other pods.
    held: str
    others: str
    free: str
    # Of the limit, from 0 up.
    share_taken: float


@dataclass(frozen=True, slots=True)
class Place:
    name: str
    priority: int
    since: datetime
    executors: int
    # The label of `shareBy`, with its value.
    group: str
    note: str
    kind: Kind = Kind.APPLICATION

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


async def queues_in(session: Session, namespace: str | None) -> list[Queue]:
    """None is every namespace."""
    rules = await rules_in(session, namespace)
    entrants: defaultdict[str, list[Entrant | None]] = defaultdict(list)
    await _gather(session, Kind.APPLICATION, namespace, partial(_entrant, Kind.APPLICATION), entrants)
    with suppress(ForbiddenError, NotFoundError):
        await _gather(session, Kind.CONNECT, namespace, partial(_entrant, Kind.CONNECT), entrants)
    return queues_of(rules, entrants)


async def rules_in(session: Session, namespace: str | None) -> dict[str, list[Rule]]:
    """By namespace. Quotas and policies that the user may not read are left out."""
    rules: defaultdict[str, list[Rule]] = defaultdict(list)
    for kind, parse in RULES.items():
        with suppress(ForbiddenError, NotFoundError):
            await _gather(session, kind, namespace, parse, rules)
    return rules


def queues_of(
    rules: Mapping[str, Iterable[Rule]], entrants: Mapping[str, Iterable[Entrant | None]]
) -> list[Queue]:
    queues = (
        queue_of(name, rules.get(name, ()), filter(None, entrants.get(name, ())))
        for name in sorted({*rules, *entrants})
    )
    return [each for each in queues if each.uses or each.admitted or each.waiting]


def queue_of(namespace: str, rules: Iterable[Rule], entrants: Iterable[Entrant]) -> Queue:
    line = Line(rules)
    for entrant in entrants:
        line.put(entrant)
    uses = tuple(_use(*item, each) for item, each in sorted(accounts_of(line).items()))
    admitted = sorted(line.admitted.values(), key=lambda each: each.rank)
    return Queue(namespace, uses, tuple(map(_place, admitted)), tuple(map(_place, line.in_order())))


def _use(cap: str, resource: str, account: Account) -> Use:
    limit, held, others, free = map(amount_text, (account.hard, account.held, account.outside, account.free))
    share = (account.held + account.outside) / account.hard if account.hard else 1.0
    return Use(cap, resource, limit, held, others, free, share)


def _place(member: Member) -> Place:
    entrant, ticket = member.entrant, member.ticket
    return Place(
        entrant.name, ticket.priority, ticket.since, ticket.executors, member.group, ticket.note, entrant.kind
    )


def _entrant(kind: Kind, wire: WireObject) -> Entrant | None:
    return entrant_from(wire, kind) if may_have_ticket(wire) else None


async def _gather(
    session: Session,
    kind: Kind,
    namespace: str | None,
    parse: Callable[[WireObject], object],
    into: defaultdict[str, list[Any]],
) -> None:
    async with session.using() as transport:
        async for page in pages(transport, Query(kind.path(namespace))):
            for wire in page.items or ():
                into[wire.metadata.namespace].append(parse(wire))
