"""The simulator's requests. They outlast an API server's restart, as a kubelet's do."""

import math
from functools import partial
from typing import Any

import msgspec

from ray_operator.engine.backoff import Backoff
from ray_operator.kube.retry import retry
from ray_operator.kube.transport import JSON, METADATA_ONLY, Transport
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind, Manifest

_BACKOFF = Backoff(0.05, 2.0)
_GONE_OR_REPLACED = (404, 409)
# It merges conditions by type, and so keeps those that others wrote, as a kubelet does.
_STRATEGIC_PATCH = "application/strategic-merge-patch+json"
_NODES = "/api/v1/nodes"


class Api:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def find(self, kind: Kind, namespace: str, name: str) -> Manifest | None:
        found = await self._send("GET", kind.path(namespace, name), tolerated=(404,))
        return None if found is None else msgspec.json.decode(found, type=Manifest)

    async def create(self, kind: Kind, namespace: str, manifest: Manifest | bytes) -> bool:
        """False if the name is taken."""
        return await self._write("POST", kind.path(namespace), manifest, (409,))

    async def bind(self, namespace: str, name: str, uid: str, node: str) -> bool:
        binding = {"metadata": {"name": name, "uid": uid}, "target": {"kind": "Node", "name": node}}
        return await self._write(
            "POST", Kind.POD.path(namespace, name) + "/binding", binding, _GONE_OR_REPLACED
        )

    async def register_node(self, name: str, address: str, port: int) -> None:
        status = {
            "addresses": [{"type": "InternalIP", "address": address}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": port}},
        }
        if not await self._write("POST", _NODES, {"metadata": {"name": name}, "status": status}, (409,)):
            await self._write("PATCH", f"{_NODES}/{name}/status", {"status": status}, ())

    async def write_status(self, namespace: str, name: str, uid: str, status: Manifest) -> bool:
        """False if the pod is gone. The UID keeps the write off a newer pod of the same name."""
        patch = {"metadata": {"uid": uid}, "status": status}
        try:
            return await self._write(
                "PATCH", Kind.POD.path(namespace, name) + "/status", patch, _GONE_OR_REPLACED
            )
        except ApiError as error:
            if "metadata.uid" not in error.message:
                raise
            return False

    async def delete(self, kind: Kind, namespace: str, name: str, options: Manifest | None = None) -> None:
        await self._write("DELETE", kind.path(namespace, name), options, _GONE_OR_REPLACED)

    async def delete_labelled(self, kind: Kind, namespace: str, selector: str) -> None:
        await self._send("DELETE", kind.path(namespace), params={"labelSelector": selector})

    async def _write(self, method: str, path: str, body: object, tolerated: tuple[int, ...]) -> bool:
        return await self._send(method, path, body, tolerated, accept=f"{METADATA_ONLY},{JSON}") is not None

    async def _send(
        self, method: str, path: str, body: object = None, tolerated: tuple[int, ...] = (), **options: Any
    ) -> bytes | None:
        """None if it is refused with a code that is tolerated."""
        content_type = _STRATEGIC_PATCH if method == "PATCH" else JSON
        send = partial(self._transport.request, method, path, body, content_type=content_type, **options)
        try:
            return await retry(send, ApiError, lambda error: math.inf if error.passing else 1, _BACKOFF)
        except ApiError as error:
            if error.code not in tolerated:
                raise
            return None
