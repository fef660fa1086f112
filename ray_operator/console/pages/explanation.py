"""A resource's description: the same sections that `explain` prints."""

from collections.abc import Collection

from ray_operator.client.describing import describe_without_runs
from ray_operator.console.markup import Node, h
from ray_operator.console.pages.queues import queue_reader
from ray_operator.console.parts import facts, lines
from ray_operator.console.visit import Visit
from ray_operator.model.description import Description, View
from ray_operator.model.wire import WireObject


async def described(visit: Visit, view: View, wire: WireObject) -> Description:
    return await describe_without_runs(visit.session, view, wire, queue_reader(visit))


def explanation(visit: Visit, description: Description, elsewhere: Collection[str] = ()) -> Node:
    """`elsewhere` names the sections that the page shows in a richer form."""
    sections = (
        (each.title, [lines(each.lines), each.block and h("pre", each.block, tabindex="0")])
        for each in description.sections()
        if each.title not in elsewhere and (each.title, *each.lines) != ("Cause", description.headline)
    )
    return h(
        "section.explanation" + (".trouble" if description.problem else ""),
        h("h2", description.headline),
        facts(*sections),
        (visit.command(e.label, *e.arguments, namespace=description.namespace) for e in description.commands),
        aria_label="Explanation",
        data_key="explanation",
    )
