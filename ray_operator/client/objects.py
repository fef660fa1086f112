"""Reads and patches objects of any kind, as the JSON that the API server sends."""

from ray_operator.client.names import checked_name, checked_namespace
from ray_operator.client.session import Session
from ray_operator.model.kinds import Manifest, Resource


class Objects:
    """A name is `name`, in the client's namespace, or `namespace/name`."""

    def __init__(self, session: Session, namespace: str | None) -> None:
        self.session = session
        self.namespace = namespace

    async def home(self) -> str:
        return self.namespace or (await self.session.transport()).connection.default_namespace

    async def locate(self, name: str) -> tuple[str, str]:
        if isinstance(name, str) and "/" in name:
            namespace, _, name = name.partition("/")
            return checked_namespace(namespace), checked_name(name)
        checked_name(name)
        return await self.home(), name

    async def get(self, kind: Resource, name: str) -> bytes:
        return await self.session.request("GET", kind.path(*await self.locate(name)))

    async def patch(self, kind: Resource, name: str, patch: Manifest) -> bytes:
        return await self.session.request("PATCH", kind.path(*await self.locate(name)), patch)
