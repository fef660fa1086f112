"""List once, then watch for ever: resumes after any break, and lists again only when history is gone."""

import asyncio
import dataclasses
import math
import random
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable
from contextlib import aclosing
from dataclasses import dataclass
from enum import Enum, auto
from typing import Generic, Protocol, TypeVar

import msgspec
from loguru import logger

from ray_operator.engine.backoff import Backoff
from ray_operator.kube.transport import JSON, METADATA_ONLY, METADATA_ONLY_LIST, Transport
from ray_operator.model.errors import ApiError
from ray_operator.model.wire import ListMetadata, Metadata, Page, WireObject, decode, decode_page

T = TypeVar("T")

_PAGE_SIZE = 500
_TIME_TO_SEND = 0.002
_BACKOFF = Backoff(0.1, 5.0)
_FORBIDDEN, _GONE = 403, 410


@dataclass(frozen=True, slots=True)
class Query:
    path: str
    selector: str = ""
    metadata_only: bool = False
    field_selector: str = ""
    # A list may come from the API server's cache, which is cheaper for it but can be a moment behind.
    cached: bool = False

    def params(self, **more: str) -> dict[str, str]:
        given = {"labelSelector": self.selector, "fieldSelector": self.field_selector, **more}
        return {name: value for name, value in given.items() if value}


class Sink(Protocol[T]):
    def replace(self, items: list[T], /) -> None:
        """All that exists. Whatever is missing was deleted while we were not looking."""

    def apply(self, item: T, deleted: bool, /) -> None: ...


class _Event(msgspec.Struct, gc=False):
    type: str
    object: WireObject


_events = msgspec.json.Decoder(_Event)


class _Paged(Protocol):
    metadata: ListMetadata


P = TypeVar("P", bound=_Paged)


def pages(transport: Transport, query: Query) -> AsyncIterator[Page]:
    """The objects point into their page, so keep only what you copy out of them."""
    return pages_as(transport, query, decode_page)


async def pages_as(transport: Transport, query: Query, decoder: Callable[[bytes], P]) -> AsyncIterator[P]:
    accept = METADATA_ONLY_LIST if query.metadata_only else JSON

    def fetch(token: str) -> asyncio.Future[bytes]:
        start = {"resourceVersion": "0"} if query.cached and not token else {"continue": token}
        params = query.params(limit=str(_PAGE_SIZE), **start)
        return asyncio.ensure_future(
            transport.request("GET", query.path, params=params, accept=accept, timeout=90)
        )

    page = decoder(await fetch(""))
    while token := page.metadata.next_page:
        # The API server prepares the next page while the caller works through this one.
        coming = fetch(token)
        try:
            await asyncio.wait([coming], timeout=_TIME_TO_SEND)
            yield page
            page = decoder(await coming)
        finally:
            if not coming.cancel() and not coming.cancelled():
                coming.exception()
    yield page


async def event_lines(
    transport: Transport,
    query: Query,
    version: str,
    timeout: float,
    on_open: Callable[[], None] = lambda: None,
) -> AsyncGenerator[bytes]:
    """One watch request. Yields whole lines, as many at a time as have arrived."""
    # The server is told to hang up on time, so a longer silence can only be a dead connection.
    seconds = max(1, round(timeout * random.uniform(0.75, 1.0)))
    params = query.params(
        watch="true", allowWatchBookmarks="true", resourceVersion=version, timeoutSeconds=str(seconds)
    )
    accept = METADATA_ONLY if query.metadata_only else JSON
    stream = transport.stream(
        query.path, params, accept=accept, idle_timeout=seconds * 1.25 + 1, on_open=on_open
    )
    unfinished = bytearray()
    async with aclosing(stream):
        async for chunk in stream:
            if end := chunk.rfind(b"\n") + 1:
                yield b"".join((unfinished, memoryview(chunk)[:end]))
                unfinished.clear()
            unfinished += memoryview(chunk)[end:]


class Phase(Enum):
    LISTING = auto()
    FOLLOWING = auto()
    # After a break, we ask for the server's latest version before we resume. One that was restored from a
    # snapshot would accept our newer version and then send no events.
    CHECKING = auto()


class WatchLoop(ABC, Generic[T]):
    """The one watch loop. A subclass turns each list and each batch of events into updates."""

    def __init__(self, query: Query, timeout: float) -> None:
        self.query = query
        self.phase = Phase.LISTING
        # How far the watch has come.
        self.version = ""
        # Whether the server's history was seen to go back.
        self.rewound = False
        self._timeout = timeout

    @abstractmethod
    async def connection(self) -> Transport: ...

    @abstractmethod
    async def list_all(self) -> tuple[Iterable[T], str]:
        """With the version from which the watch goes on."""

    @abstractmethod
    def consume(self, lines: bytes) -> Iterable[T]:
        """Advances `version`. Raises ApiError for an error event."""

    @abstractmethod
    def broke(self, error: Exception) -> None: ...

    @abstractmethod
    def heard(self) -> None: ...

    @abstractmethod
    def opened(self) -> None: ...

    async def relist(self) -> Iterable[T]:
        updates, version = await self.list_all()
        self._check_history(version)
        self.version, self.phase = version, Phase.FOLLOWING
        self.heard()
        return updates

    async def updates(self) -> AsyncGenerator[T]:
        failures = 0
        while True:
            began, least_pause = time.monotonic(), 0.0
            try:
                if self.phase is Phase.CHECKING:
                    went_back = self._check_history(await self._latest_version())
                    self.phase = Phase.LISTING if went_back else Phase.FOLLOWING
                for update in await self.relist() if self.phase is Phase.LISTING else ():
                    yield update
                transport = await self.connection()
                stream = event_lines(transport, self.query, self.version, self._timeout, self.opened)
                async with aclosing(stream):
                    async for lines in stream:
                        for update in self.consume(lines):
                            yield update
                        self.heard()
                        # A full socket never blocks, and would keep everything else from running.
                        await asyncio.sleep(0)
                self.heard()
                if time.monotonic() - began < self._timeout / 2:
                    self.phase = Phase.CHECKING
            except (ApiError, msgspec.MsgspecError) as error:
                expired = isinstance(error, ApiError) and error.code == _GONE
                self.phase = Phase.LISTING if expired or self.phase is Phase.LISTING else Phase.CHECKING
                self.broke(error)
                least_pause = getattr(error, "retry_after", None) or 0.0
            # However it ended, a watch that ends at once must not be reopened in a tight loop.
            failures = failures + 1 if time.monotonic() - began < 1.0 else 0
            pause = _BACKOFF.doubled(failures) * random.uniform(0.5, 1.0) if failures else 0.0
            await asyncio.sleep(max(least_pause, pause))

    async def _latest_version(self) -> str:
        """With no label selector, which would make the server search for a first match."""
        params = {"limit": "1", **dataclasses.replace(self.query, selector="").params()}
        transport = await self.connection()
        body = await transport.request("GET", self.query.path, params=params, accept=METADATA_ONLY_LIST)
        return decode_page(body).metadata.resource_version

    def _check_history(self, latest: str) -> bool:
        went_back = latest.isdecimal() and self.version.isdecimal() and int(latest) < int(self.version)
        self.rewound |= went_back
        return went_back


class Watch(WatchLoop[int], Generic[T]):
    """Keeps a sink up to date. `slim` turns each object into what is kept of it, or into None to drop it."""

    def __init__(
        self,
        transport: Transport,
        query: Query,
        slim: Callable[[WireObject], T | None],
        sink: Sink[T],
        *,
        timeout: float = 60.0,
    ) -> None:
        super().__init__(query, timeout)
        self.synced = asyncio.Event()
        self.events = 0
        self.lists = 0
        self.heard_at = time.monotonic()
        self.problem = ""
        self.forbidden = False
        self._transport = transport
        self._slim = slim
        self._sink = sink
        self._failing_since = math.inf
        self._open_since = math.inf

    @property
    def failing_for(self) -> float:
        """Seconds. A stream that stays open has recovered, even if it has nothing to tell."""
        now = time.monotonic()
        return 0.0 if now - self._open_since > 1.0 else max(0.0, now - self._failing_since)

    async def run(self, until_empty: bool = False) -> None:
        """`until_empty` is for objects that nobody makes any more: it returns when a list finds none."""
        async with aclosing(self.updates()) as list_sizes:
            async for size in list_sizes:
                if until_empty and not size:
                    return

    async def connection(self) -> Transport:
        return self._transport

    async def list_all(self) -> tuple[list[int], str]:
        items: list[T] = []
        version = ""
        self.lists += 1
        async for page in pages(self._transport, self.query):
            items.extend(item for wire in page.items or () if (item := self._kept(wire)) is not None)
            version = page.metadata.resource_version
        self._sink.replace(items)
        self.synced.set()
        return [len(items)], version

    def consume(self, lines: bytes) -> tuple[()]:
        for event in decode(_events.decode_lines, lines):
            if event.type == "ERROR":
                failure = msgspec.json.decode(lines.splitlines()[-1])["object"]
                raise ApiError(failure.get("code", 500), failure.get("message", ""))
            if event.type != "BOOKMARK":
                self.events += 1
                if (item := self._kept(event.object)) is not None:
                    self._sink.apply(item, event.type == "DELETED")
            self.version = event.object.metadata.resource_version
        return ()

    def broke(self, error: Exception) -> None:
        code = error.code if isinstance(error, ApiError) else 0
        self.forbidden = code == _FORBIDDEN
        self._failing_since = math.inf if code == _GONE else time.monotonic() - self.failing_for
        self._open_since = math.inf
        if code == _GONE:
            logger.info("The watch of {} expired; listing again", self.query.path)
        elif str(error) != self.problem:
            self.problem = str(error)
            logger.warning("The watch of {} broke; resuming: {}", self.query.path, error)

    def opened(self) -> None:
        self._open_since = time.monotonic()

    def heard(self) -> None:
        self._failing_since = self._open_since = math.inf
        self.forbidden = False
        self.heard_at = time.monotonic()
        self.problem = ""

    def _kept(self, wire: WireObject) -> T | None:
        try:
            return self._slim(wire)
        except Exception:
            # It would be there again after a restart, and would keep every other object from being served.
            name = f"{wire.metadata.namespace}/{wire.metadata.name}"
            logger.exception("Skipping {} of {}, which cannot be read", name, self.query.path)
            return None


class MetadataWatch(Watch[Metadata]):
    """Keeps the metadata of the selected objects, by UID."""

    def __init__(self, transport: Transport, query: Query, timeout: float) -> None:
        super().__init__(transport, query, lambda wire: wire.metadata, self, timeout=timeout)
        self.known: dict[str, Metadata] = {}

    def replace(self, items: list[Metadata], /) -> None:
        self.known = {item.uid: item for item in items}

    def apply(self, item: Metadata, deleted: bool, /) -> None:
        self.known[item.uid] = item
        if deleted:
            del self.known[item.uid]
