"""The harness's own requests, made as an administrator: no flow control holds them back."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import aclosing, asynccontextmanager
from typing import TypeVar

import msgspec

from benchmarks.applications import collection_path
from benchmarks.results import BenchmarkError
from ray_operator.kube.transport import JSON, MERGE_PATCH, METADATA_ONLY, METADATA_ONLY_LIST, Transport
from ray_operator.kube.watch import Query, event_lines, pages
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.wire import Metadata, decode_object

Item = TypeVar("Item")

CONCURRENT_REQUESTS = 32


async def for_each(
    items: Iterable[Item], action: Callable[[Item], Awaitable[object]], at_once: int = CONCURRENT_REQUESTS
) -> None:
    shared = iter(items)

    async def work() -> None:
        for item in shared:
            await action(item)

    async with asyncio.TaskGroup() as workers:
        for _ in range(at_once):
            workers.create_task(work())


class Cluster:
    def __init__(self, transport: Transport) -> None:
        self.transport = transport

    async def write(self, method: str, path: str, body: Manifest | bytes) -> Metadata:
        content_type = MERGE_PATCH if method == "PATCH" else JSON
        response = await self.transport.request(
            method, path, body, content_type=content_type, accept=METADATA_ONLY, timeout=120
        )
        return decode_object(response).metadata

    async def delete(self, path: str) -> None:
        try:
            await self.transport.request("DELETE", path, accept=f"{METADATA_ONLY},{JSON}", timeout=120)
        except ApiError as error:
            if error.code != 404:
                raise

    async def get(self, path: str, **params: str) -> Manifest:
        response = await self.transport.request("GET", path, params=params, timeout=120)
        return msgspec.json.decode(response, type=Manifest)

    async def exists(self, path: str) -> bool:
        try:
            await self.transport.request("GET", path, accept=METADATA_ONLY)
        except ApiError as error:
            if error.code != 404:
                raise
            return False
        return True

    async def namespace(self, hint: str) -> str:
        name = f"{hint}-{secrets.token_hex(2)}"
        await self.write("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
        # The controller that makes the default account may be busy.
        accounts = f"/api/v1/namespaces/{name}/serviceaccounts"
        await self.write("POST", accounts, {"metadata": {"name": "spark"}})
        return name

    async def count(self, kind: Kind, namespace: str) -> int:
        """Reads one object, however many there are."""
        response = await self.transport.request(
            "GET", kind.path(namespace), params={"limit": "1"}, accept=METADATA_ONLY_LIST, timeout=120
        )
        page = msgspec.json.decode(response)
        return len(page["items"] or ()) + int(page["metadata"].get("remainingItemCount", 0))

    async def names(self, kind: Kind, namespace: str, selector: str = "") -> list[str]:
        query = Query(kind.path(namespace), selector, metadata_only=True)
        return [
            item.metadata.name async for page in pages(self.transport, query) for item in page.items or ()
        ]

    async def submit(self, applications: Iterable[Manifest]) -> None:
        async def create(application: Manifest) -> None:
            await self.write("POST", collection_path(application), application)

        await for_each(applications, create)

    async def suspend(self, namespace: str, name: str) -> None:
        await self.write("PATCH", Kind.APPLICATION.path(namespace, name), {"spec": {"suspend": True}})

    @asynccontextmanager
    async def recording(self, path: str) -> AsyncIterator[bytearray]:
        """The lines of a watch, as they arrive."""
        recorded = bytearray()

        async def record() -> None:
            version = ""
            # The API server hangs up on a watcher that falls behind for a moment.
            while True:
                async with aclosing(event_lines(self.transport, Query(path), version, 3600)) as stream:
                    async for lines in stream:
                        recorded.extend(lines)
                last = msgspec.json.decode(recorded[recorded.rfind(b"\n", 0, -1) + 1 :]) if recorded else None
                if last is None or last["type"] == "ERROR":
                    raise BenchmarkError(f"the API server ended the watch of {path}")
                version = last["object"]["metadata"]["resourceVersion"]

        async with asyncio.TaskGroup() as tasks:
            recorder = tasks.create_task(record())
            yield recorded
            recorder.cancel()
