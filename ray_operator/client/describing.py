"""Makes the reads that a kind's description asks for. What the user may not read is left out."""

import time
from collections.abc import Awaitable, Callable
from heapq import nlargest

from msgspec.structs import replace

from ray_operator.client.errors import ForbiddenError, NotFoundError
from ray_operator.client.queues import Queue, list_where, queues_in
from ray_operator.client.session import Session
from ray_operator.kinds.application.summary import summarize
from ray_operator.kube.watch import Query
from ray_operator.model.description import Description, OwnedRun, Read, ReadQueue, View, Waiters, section
from ray_operator.model.kinds import Kind
from ray_operator.model.wire import Metadata, WireObject

# For a namespace. A caller that watches it need not list it.
ReadQueues = Callable[[Session, str], Awaitable[list[Queue]]]

_SHOWN_RUNS = 10


async def describe(session: Session, view: View, wire: WireObject) -> Description:
    description = await describe_without_runs(session, view, wire, queues_in)
    if not view.runs_label:
        return description
    runs = await _runs(session, wire.metadata, view.runs_label)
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


async def _runs(session: Session, owner: Metadata, label: str) -> tuple[OwnedRun, ...] | None:
    """The newest first. None if the user may not list applications."""

    def is_owned(run: WireObject) -> bool:
        return any(each.uid == owner.uid for each in run.metadata.owner_references)

    try:
        owned = await list_where(session, Query(Kind.APPLICATION.path(owner.namespace), label), is_owned)
    except ForbiddenError:
        return None
    rows = (summarize(run, time.time()) for run in owned)
    newest = nlargest(_SHOWN_RUNS, rows, key=lambda each: (each.created_at, each.metadata.name))
    return tuple(OwnedRun(each.metadata.name, each.state, each.message) for each in newest)
