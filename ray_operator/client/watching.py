"""Lists and follows resources at the reader's pace, so that a slow reader piles nothing up."""

from collections.abc import Callable, Iterator
from typing import Literal, TypeVar

import msgspec

from ray_operator.client.errors import ForbiddenError, UnavailableError
from ray_operator.client.resource import Change, R, version_of
from ray_operator.client.session import Session
from ray_operator.kube.transport import Transport
from ray_operator.kube.watch import Query, WatchLoop, pages_as
from ray_operator.model.errors import ApiError
from ray_operator.model.wire import ListMetadata, decode, decode_object

T = TypeVar("T")

_WATCH_TIMEOUT = 60.0
_GONE = 410


class _Page(msgspec.Struct):
    metadata: ListMetadata
    items: list[msgspec.Raw] | None = None


class _Event(msgspec.Struct):
    type: Literal["ADDED", "MODIFIED", "DELETED", "BOOKMARK", "ERROR"]
    object: msgspec.Raw


_pages = msgspec.json.Decoder(_Page)
_events = msgspec.json.Decoder(_Event)


async def list_objects(session: Session, query: Query, read: Callable[[bytes], T]) -> tuple[list[T], str]:
    """With the version from which a watch goes on."""
    async with session.using(query.path) as transport:
        return await _list(transport, query, read)


async def _list(transport: Transport, query: Query, read: Callable[[bytes], T]) -> tuple[list[T], str]:
    found: list[T] = []
    version = ""
    async for page in pages_as(transport, query, lambda body: decode(_pages.decode, body)):
        found += (read(bytes(item)) for item in page.items or ())
        version = page.metadata.resource_version
    return found, version


class Follower(WatchLoop[Change[R]]):
    """After `start`, `updates` goes on for ever: past an API server's restart and a token's expiry."""

    def __init__(self, session: Session, query: Query, read: Callable[[bytes], R]) -> None:
        super().__init__(query, _WATCH_TIMEOUT)
        self.known: dict[str, R] = {}
        # Why there is no news at the moment, if the API server is the cause.
        self.problem = "the API server has not answered"
        self._session = session
        self._read = read
        self._refused = False

    async def start(self) -> list[Change[R]]:
        """Lists, and returns how that differs from what was known."""
        async with self._session.using():
            return list(await self.relist())

    async def connection(self) -> Transport:
        return await self._session.transport()

    async def list_all(self) -> tuple[list[Change[R]], str]:
        listed, version = await _list(await self.connection(), self.query, self._read)
        before, self.known = self.known, {each.uid: each for each in listed}
        changes = [Change("DELETED", each) for uid, each in before.items() if uid not in self.known]
        for each in listed:
            if (old := before.get(each.uid)) is None or version_of(old) != version_of(each):
                changes.append(Change("MODIFIED" if old else "ADDED", each))
        return changes, version

    def consume(self, lines: bytes) -> Iterator[Change[R]]:
        return filter(None, map(self._change, decode(_events.decode_lines, lines)))

    def broke(self, error: Exception) -> None:
        if not isinstance(error, ApiError) or error.code == _GONE:
            return
        problem = self._session.explained(error)
        if isinstance(problem, UnavailableError):
            self.problem = str(problem)
        elif isinstance(problem, ForbiddenError) and not self._refused:
            # Once, since fresh credentials may do.
            self._refused = True
        else:
            raise problem from None

    def opened(self) -> None:
        self.problem, self._refused = "", False

    def heard(self) -> None:
        self.problem = ""

    def _change(self, event: _Event) -> Change[R] | None:
        if event.type == "ERROR":
            failure = msgspec.json.decode(event.object)
            raise ApiError(failure.get("code", 500), failure.get("message", ""))
        if event.type == "BOOKMARK":
            self.version = decode_object(bytes(event.object)).metadata.resource_version
            return None
        resource = self._read(bytes(event.object))
        self.version = version_of(resource)
        if event.type == "DELETED":
            self.known.pop(resource.uid, None)
        else:
            self.known[resource.uid] = resource
        return Change(event.type, resource)
