"""Each namespace's queue: its use against its caps, and who waits."""

from collections import defaultdict
from contextlib import suppress

from ray_operator.client.application import wire_of
from ray_operator.client.errors import ForbiddenError, NotFoundError
from ray_operator.client.evidence import ReadQueues
from ray_operator.client.queues import Place, Queue, Use, queues_in, queues_of
from ray_operator.client.session import Session
from ray_operator.console.markup import Node, h
from ray_operator.console.parts import (
    address,
    empty,
    number,
    paged,
    row,
    section,
    table,
    when,
)
from ray_operator.console.visit import StillListingError, View, Visit
from ray_operator.controllers.queue.line import entrant_from, may_have_ticket
from ray_operator.model.kinds import Kind

# Of each queue, while the page shows all of them.
_FEW = 5


async def page(visit: Visit) -> View:
    namespace = visit.namespace
    visit.follow(lambda each: namespace in ("", each.namespace) and each.status.queue is not None)
    queues = sorted(await _queues(visit), key=lambda each: -len(each.waiting))
    if not queues:
        words = f"There is no queue {visit.where}: you can see no quota on pods, and no policy with caps."
        return View("Queues", [visit.heading("Queues"), empty(words)])
    shown, pager = paged(queues, "/queues", visit.query)
    return View("Queues", [visit.heading("Queues"), (_queue(visit, each) for each in shown), pager])


def queue_reader(visit: Visit) -> ReadQueues:
    async def read(session: Session, namespace: str) -> list[Queue]:
        try:
            return await _queues(visit)
        except StillListingError:
            return await queues_in(session, namespace)

    return read


async def _queues(visit: Visit) -> list[Queue]:
    entrants = defaultdict(list)
    for each in visit.applications():
        if each.application.status.queue:
            entrants[each.namespace].append(entrant_from(wire_of(each.application)))
    with suppress(ForbiddenError, NotFoundError):
        for wire in filter(may_have_ticket, await visit.listed(Kind.CONNECT)):
            entrants[wire.metadata.namespace].append(entrant_from(wire, Kind.CONNECT))
    return queues_of(await visit.rules(), entrants)


def _queue(visit: Visit, queue: Queue) -> Node:
    places = list(enumerate(queue.waiting, 1))
    if visit.namespace:
        shown, more = paged(places, "/queues", visit.query)
    else:
        link = h(
            "a",
            f"All {len(places):,} that wait",
            href=address("queues", query={"namespace": queue.namespace}),
        )
        shown, more = places[:_FEW], h("p.note", link) if places[_FEW:] else None
    uses = table(
        ("Resource", "Use", "Limit#", "Admitted runs#", "Other pods#", "Free#", "Set by"),
        map(_use, queue.uses),
    )
    waiting = table(
        ("Waiting", "Place#", "Priority#", "Executors#", "Since", "Note"),
        (_place(queue.namespace, *each) for each in shown),
    )
    admitted = h("a", len(queue.admitted), " admitted", href=address(query={"namespace": queue.namespace}))
    return section(
        queue.namespace,
        uses if queue.uses else h("p.note", "Its quotas and policies are gone, or you may not read them."),
        waiting if places else None,
        more,
        aside=h("span.quiet", admitted, f", {len(places):,} waiting"),
    )


def _use(use: Use) -> Node:
    bar = h(
        "rect.waiting" if use.share_taken >= 1 else "rect.running",
        width=f"{min(use.share_taken, 1):.1%}",
        height="100%",
    )
    gauge = h("td.wide", h("svg.shares", h("title", f"{use.share_taken:.0%} taken"), bar, role="img"))
    amounts = map(number, (use.limit, use.held, use.others, use.free))
    return row(f"{use.cap} {use.resource}", use.resource, gauge, *amounts, h("td.quiet", use.cap))


def _place(namespace: str, position: int, place: Place) -> Node:
    href = address("servers" if place.kind is Kind.CONNECT else "applications", namespace, place.name)
    return row(
        place.title,
        h("td.name", h("a", place.title, href=href)),
        *map(number, (position, place.priority, place.executors)),
        h("td.quiet", when(place.since)),
        h("td.prose.quiet", "; ".join(filter(None, (place.note, place.group)))),
    )
