"""Waits for a Spark Connect server, and brings it to a local port."""

import asyncio
import base64
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from urllib.parse import quote

import msgspec

from ray_operator.client.errors import (
    ClientError,
    InvalidError,
    NoOperatorError,
    NotFoundError,
    TimedOutError,
    UnavailableError,
)
from ray_operator.client.objects import Objects
from ray_operator.client.port_forward import PodPort, port_forward
from ray_operator.client.session import Session
from ray_operator.kinds.connect.description import is_unanswered, why_in_state
from ray_operator.model import labels, triggers
from ray_operator.model.connect import FAILED, IDLE, PORT, READY, Connect, connect_from, token_secret
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.printable import one_line
from ray_operator.model.status import conditions
from ray_operator.model.wire import decode_object

_LONGEST_PAUSE = 1.0
# A gRPC client gives a connection 20 s, and then makes another.
_CONNECTION_PATIENCE = 30.0

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class ServerConnection:
    """`url` is for SparkSession.builder.remote. It holds the token, if the server demands one."""

    url: str = field(repr=False)
    port: int


class ServerWaiter:
    """Stays with the first object that it sees. A new one of the same name is another server."""

    def __init__(self, objects: Objects, name: str, say: Callable[[str], object] = _log.info) -> None:
        self._objects, self._name, self._say = objects, name, say
        self._uid = self._said = ""

    async def read(self) -> Connect:
        server = connect_from(decode_object(await self._objects.get(Kind.CONNECT, self._name)))
        self._uid = self._uid or server.key.uid
        if server.deleting or server.key.uid != self._uid:
            raise NotFoundError(f"server {server.key} was deleted")
        return server

    async def until_ready(self, timeout: float | None, wake: bool = True) -> Connect:
        """A timeout of 0 looks once."""
        clock, pause, outage = asyncio.get_running_loop().time, 0.05, ""
        server, began = await self.read(), clock()
        while not await self._is_ready(server, wake):
            why = outage or one_line(why_in_state(server))
            if timeout is not None and clock() >= began + timeout:
                error = NoOperatorError if is_unanswered(server) and not outage else TimedOutError
                raise error(f"server {server.key} is not ready after {timeout:g} s: {why}")
            if why != self._said:
                self._said = why
                self._say(f"Waiting for {server.key}: {why}")
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
            try:
                server, outage = await self.read(), ""
            except UnavailableError as error:
                outage = str(error)
        self._said = ""
        return server

    async def _is_ready(self, server: Connect, wake: bool) -> bool:
        if server.suspended or (server.state == IDLE and not (wake or is_unanswered(server))):
            resume = f"ray-operator resume sparkconnect/{server.key}"
            raise InvalidError(f"server {server.key} is {server.state.lower()}; `{resume}` starts it")
        if is_unanswered(server):
            return False
        if server.state == FAILED:
            raise InvalidError(f"server {server.key} failed: {one_line(why_in_state(server))}")
        if patch := wake_patch(server):
            try:
                await self._objects.patch(Kind.CONNECT, self._name, patch)
            except ClientError as error:
                raise type(error)(f"cannot wake the idle server {server.key}: {error}") from None
        return server.state == READY


@asynccontextmanager
async def connected(
    objects: Objects,
    name: str,
    port: int,
    timeout: float | None,
    say: Callable[[str], object] = _log.info,
    on_error: Callable[[ClientError], object] = _log.warning,
) -> AsyncIterator[ServerConnection]:
    if not (isinstance(port, int) and 0 <= port < 2**16):
        raise InvalidError(f"port: {port!r} is not a whole number from 0 to 65535")
    waiter = ServerWaiter(objects, name, say)
    server = await waiter.until_ready(timeout)
    token = await _token(objects.session, server)

    async def current() -> PodPort:
        return _grpc_port(await waiter.until_ready(_CONNECTION_PATIENCE))

    async with port_forward(objects.session, _grpc_port(server), port, on_error, current) as local:
        # With a token, PySpark wants TLS for every host but this one.
        url = f"sc://localhost:{local}" + (token and f"/;token={quote(token, safe='')}")
        yield ServerConnection(url, local)


def wake_patch(server: Connect) -> Manifest:
    """Empty unless it was stopped for idleness. All who see one stop set one token, so it starts once."""
    idle = server.status.condition(conditions.IDLE)
    if not (idle and idle.status == "True") or server.rerun_pending:
        return {}
    token = f"wake-{server.status.run_number}-{idle.last_transition_time.timestamp():.0f}"
    return {"metadata": {"annotations": {labels.OURS + triggers.RERUN: token}}}


def _grpc_port(server: Connect) -> PodPort:
    return PodPort(server.key.namespace, server.status.server.pod_name, server.status.grpc_port or PORT)


async def _token(session: Session, server: Connect) -> str:
    if not server.status.token_secret:
        return ""
    name, key = token_secret(server.status.token_secret)
    try:
        secret = await session.request("GET", Kind.SECRET.path(server.key.namespace, name))
    except ClientError as error:
        raise type(error)(f"cannot read the token of server {server.key}: {error}") from None
    token = base64.b64decode(msgspec.json.decode(secret).get("data", {}).get(key) or "").decode("latin-1")
    if not token:
        raise InvalidError(f"Secret {name} has no token under the key {key}")
    if not (token.isascii() and token.isprintable()):
        # The server takes the value as it is, so a trimmed one would be refused.
        raise InvalidError(
            f"key {key} of Secret {name} holds a line break or another character that gRPC cannot send"
        )
    return token
