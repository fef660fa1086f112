"""Finds a Spark Connect server's pod, or an executor's, and streams its log."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing

import msgspec

from ray_operator.client.errors import NotFoundError
from ray_operator.client.logs import check_numbers, pod_log
from ray_operator.client.objects import Objects
from ray_operator.client.server_connection import ServerWaiter
from ray_operator.kinds.connect.description import is_unanswered, why_in_state
from ray_operator.model import labels
from ray_operator.model.connect import NOT_READY, READY, Connect
from ray_operator.model.kinds import Kind, Manifest

_PAUSE = 0.5


async def server_log(
    objects: Objects, name: str, executor: int | None, follow: bool, tail: int | None
) -> AsyncGenerator[bytes]:
    """`follow` first waits for a server that is on its way."""
    check_numbers(tail, executor)
    waiter = ServerWaiter(objects, name)
    while True:
        server = await waiter.read()
        pod = await _pod(objects, server, labels.SERVER_ROLE)
        has_started = pod is not None and pod["status"]["phase"] != "Pending"
        if has_started or not (follow and (server.state in (NOT_READY, READY) or is_unanswered(server))):
            break
        await asyncio.sleep(_PAUSE)
    if pod is None:
        raise NotFoundError(f"server {server.key} has no pod: {why_in_state(server)}")
    if executor is not None and not (pod := await _pod(objects, server, "executor", executor)):
        raise NotFoundError(f"server {server.key} has no pod for executor {executor}")
    async with aclosing(pod_log(objects.session, pod, follow, tail)) as chunks:
        async for chunk in chunks:
            yield chunk


async def _pod(objects: Objects, server: Connect, role: str, executor: int | None = None) -> Manifest | None:
    """By labels that Kubeflow's pods have too. Status omits a failed pod, which stays during the back-off."""
    selector = f"{labels.CONNECT_NAME}={server.key.name},{labels.SPARK_ROLE}={role}"
    if executor is not None:
        selector += f",{labels.SPARK_EXECUTOR_ID}={executor}"
    path = Kind.POD.path(server.key.namespace)
    pods = msgspec.json.decode(await objects.session.request("GET", path, None, {"labelSelector": selector}))
    uid = server.key.uid
    return next(
        (e for e in pods["items"] if e["metadata"]["labels"].get(labels.CONNECT_UID, uid) == uid), None
    )
