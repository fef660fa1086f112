"""The operator's actors: where each runs, what it costs, and when it wakes next."""

from ray_operator.client.actors import actors_in
from ray_operator.console.markup import Node, h
from ray_operator.console.parts import application_link, empty, number, paged, row, table, when
from ray_operator.console.visit import View, Visit
from ray_operator.model.kinds import Kind
from ray_operator.model.snapshot import ActorInfo

_COLUMNS = ("Name", "Namespace", "Kind", "Placement", "Shard#", "Node", "Memory#", "Mailbox#", "Next timer")


async def page(visit: Visit) -> View:
    actors, problems = await actors_in(visit.session, await visit.cluster.operators())
    actors = [each for each in actors if visit.namespace in ("", each.namespace)]
    shown, pager = paged(sorted(actors, key=lambda each: each.placement), "/actors", visit.query)
    body = table(_COLUMNS, map(_row, shown)) if actors else empty(f"No actors were found {visit.where}.")
    return View("Actors", [visit.heading("Actors"), (h("p.refusal", each) for each in problems), body, pager])


def _row(actor: ActorInfo) -> Node:
    is_application = actor.kind == Kind.APPLICATION
    return row(
        f"{actor.kind}/{actor.namespace}/{actor.name}",
        h("td.name", application_link(actor.namespace, actor.name) if is_application else actor.name),
        actor.namespace,
        h("td.quiet", actor.kind),
        actor.placement,
        number(actor.shard),
        h("td.quiet", actor.node[:8]),
        number("" if actor.memory_bytes is None else f"{actor.memory_bytes / 2**20:.0f} MiB"),
        number(actor.mailbox),
        h("td.quiet", when(actor.next_wake_up), " ", actor.wake_reason),
    )
