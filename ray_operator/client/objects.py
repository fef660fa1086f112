"""Reads and patches objects of any kind, as the JSON that the API server sends."""

from collections.abc import Callable
from typing import TypeVar

from ray_operator.client.changes import list_objects
from ray_operator.client.names import checked_name, checked_namespace
from ray_operator.client.session import Session
from ray_operator.kube.watch import Query
from ray_operator.model.kinds import Manifest, Resource

T = TypeVar("T")


class Objects:
    """A name is `name`, in the client's namespace, or `namespace/name`."""

    def __init__(self, session: Session, namespace: str | None) -> None:
        self.session = session
        self._namespace = namespace

    async def home(self) -> str:
        return self._namespace or (await self.session.transport()).connection.default_namespace

    async def locate(self, name: str) -> tuple[str, str]:
        if isinstance(name, str) and "/" in name:
            namespace, _, name = name.partition("/")
            return checked_namespace(namespace), checked_name(name)
        checked_name(name)
        return await self.home(), name

    async def get(self, kind: Resource, name: str) -> bytes:
        return await self.session.request("GET", kind.path(*await self.locate(name)))

    async def create(self, kind: Resource, namespace: str | None, manifest: Manifest) -> bytes:
        path = kind.path(namespace or await self.home())
        return await self.session.request("POST", path, manifest, {"fieldValidation": "Strict"})

    async def delete(self, kind: Resource, name: str) -> bytes:
        path = kind.path(*await self.locate(name))
        return await self.session.request("DELETE", path, {"propagationPolicy": "Background"})

    async def patch(self, kind: Resource, name: str, patch: Manifest) -> bytes:
        return await self.session.request("PATCH", kind.path(*await self.locate(name)), patch)

    async def list(
        self,
        kind: Resource,
        read: Callable[[bytes], T],
        selector: str = "",
        all_namespaces: bool = False,
        cached: bool = False,
    ) -> list[T]:
        query = Query(kind.path(None if all_namespaces else await self.home()), selector, cached=cached)
        return (await list_objects(self.session, query, read))[0]
