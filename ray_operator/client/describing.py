"""Makes the reads that a kind's description asks for. What the user may not read is left out."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from msgspec.structs import replace

from ray_operator.client.errors import ForbiddenError, NotFoundError
from ray_operator.client.queues import Queue, queues_in
from ray_operator.client.session import Session
from ray_operator.controllers.application.summary import summarize
from ray_operator.controllers.registry import views
from ray_operator.kube.watch import Query, pages
from ray_operator.model.description import (
    Description,
    OwnedRun,
    Read,
    ReadQueue,
    View,
    Waiters,
    created_at,
    section,
)
from ray_operator.model.kinds import Kind
from ray_operator.model.wire import WireObject

# For a namespace. A caller that watches it need not list it.
ReadQueues = Callable[[Session, str], Awaitable[list[Queue]]]

VIEWS = views()
_SHOWN_RUNS = 10


async def describe(session: Session, view: View, wire: WireObject) -> Description:
    description = await describe_without_runs(session, view, wire, queues_in)
    if not view.runs_label:
        return description
    runs = await _runs(session, wire, view.runs_label)
    lines = [f"{each.name}  {each.state}  {each.message}".rstrip() for each in runs or ()]
    listed = section("Runs", *lines or ["you may not list them" if runs is None else "none"])
    return replace(description, runs=runs or (), evidence=(*description.evidence, listed))


async def describe_without_runs(
    session: Session, view: View, wire: WireObject, read_queues: ReadQueues
) -> Description:
    reading, answer = view.description(wire, time.time()), None
    while True:
        try:
            request = reading.send(answer)
        except StopIteration as done:
            description: Description = done.value
            return description
        answer = await _answer(session, request, read_queues)


async def _answer(session: Session, request: Read | ReadQueue, read_queues: ReadQueues) -> object:
    try:
        if isinstance(request, Read):
            path = request.kind.path(request.namespace, request.name)
            return await session.request("GET", path, None, request.params)
        queues = await read_queues(session, request.namespace)
    except ForbiddenError:
        return None
    except NotFoundError:
        return b""
    titles = {(str(each.kind), each.name): each.title for queue in queues for each in queue.waiting}
    return Waiters(titles, [gap for queue in queues for gap in queue.missing])


async def _runs(session: Session, owner: WireObject, label: str) -> tuple[OwnedRun, ...] | None:
    """The newest first. None if the user may not list applications."""
    query = Query(Kind.APPLICATION.path(owner.metadata.namespace), label)
    with suppress(ForbiddenError):
        async with session.using(query.path) as transport:
            owned = [
                run
                async for page in pages(transport, query)
                for run in page.items or ()
                if any(each.uid == owner.metadata.uid for each in run.metadata.owner_references)
            ]
        owned.sort(key=lambda run: (created_at(run.metadata), run.metadata.name), reverse=True)
        rows = (summarize(run, time.time()) for run in owned[:_SHOWN_RUNS])
        return tuple(OwnedRun(each.metadata.name, each.state, each.message) for each in rows)
    return None
