"""Asks running operators for their actors. They answer only on localhost, so we forward a port."""

import asyncio
from typing import NamedTuple

import aiohttp
import msgspec

from ray_operator.client.errors import ClientError, NoOperatorError
from ray_operator.client.names import checked_namespace
from ray_operator.client.port_forward import LOOPBACK, PodPort, port_forward
from ray_operator.client.session import Session
from ray_operator.model.kinds import Kind
from ray_operator.model.status.snapshot import ActorInfo

# The only label of the chart's pods that does not depend on the release's values.
OPERATOR_PODS = {"ray-operator.dev/component": "controller"}
_TIMEOUT = aiohttp.ClientTimeout(total=30)


class ActorListing(NamedTuple):
    actors: list[ActorInfo]
    # An error for each replica that gave no list.
    problems: list[str]


async def find_operators(session: Session, namespace: str | None) -> list[PodPort]:
    params = {
        "labelSelector": ",".join(f"{key}={value}" for key, value in OPERATOR_PODS.items()),
        "fieldSelector": "status.phase=Running",
        # From the API server's cache, since a selector makes it go through every pod.
        "resourceVersion": "0",
    }
    path = Kind.POD.path(checked_namespace(namespace) if namespace else None)
    pods = msgspec.json.decode(await session.request("GET", path, params=params))["items"] or ()
    found = [
        PodPort(pod["metadata"]["namespace"], pod["metadata"]["name"], port["containerPort"])
        for pod in pods
        for port in pod["spec"]["containers"][0].get("ports", ())[:1]
    ]
    if not found:
        raise NoOperatorError(f"no pod of the operator's chart is running in {namespace or 'any namespace'}")
    return found


async def actors_in(session: Session, operators: list[PodPort]) -> ActorListing:
    """The actors of all replicas. A standby has none, so no actor appears twice."""
    listing = ActorListing([], [])

    async def ask(operator: PodPort) -> None:
        try:
            async with port_forward(session, operator) as port:
                listing.actors.extend(await actors_at(port, str(operator)))
        except ClientError as error:
            listing.problems.append(str(error))

    await asyncio.gather(*map(ask, operators))
    listing.actors.sort(key=lambda each: (each.namespace, each.name, each.kind))
    return listing


async def actors_at(port: int, where: str) -> list[ActorInfo]:
    if not 0 < port < 65536:
        raise ClientError(f"the port must be from 1 to 65535, not {port}")
    url = f"http://{LOOPBACK}:{port}/actors"
    try:
        async with aiohttp.request("GET", url, timeout=_TIMEOUT, allow_redirects=False) as response:
            if response.status != 200:
                reason = (await response.content.read(200)).decode(errors="replace").strip()
                raise ClientError(f"{where} answered {response.status}: {reason}")
            return msgspec.json.decode(await response.read(), type=list[ActorInfo])
    except (aiohttp.ClientError, OSError, msgspec.MsgspecError) as error:
        raise ClientError(f"{where} gave no list of actors: {str(error) or 'timed out'}") from None
