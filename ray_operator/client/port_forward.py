"""Carries TCP connections from a local port to a pod's, for this process's user alone.

Each connection gets a tunnel of its own, so a forward outlasts a restart of the API server, and reaches
whichever pod has the name at that moment.
"""

import asyncio
import errno
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiohttp import ClientWebSocketResponse

from ray_operator.client.errors import ClientError, ForbiddenError, UnavailableError
from ray_operator.client.peer_user import is_from_own_user
from ray_operator.client.session import Session
from ray_operator.kube.tunnel import open_tunnel, relay

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True, slots=True)
class PodPort:
    namespace: str
    pod: str
    port: int

    def __str__(self) -> str:
        return f"port {self.port} of pod {self.namespace}/{self.pod}"


@asynccontextmanager
async def port_forward(
    session: Session,
    target: PodPort,
    local: int = 0,
    on_error: Callable[[ClientError], object] = lambda _: None,
    follow: Callable[[], Awaitable[PodPort]] | None = None,
) -> AsyncIterator[int]:
    """Listens on a loopback port, by default any free one, and yields it.

    Raises at once if the API server refuses. A later failure ends its own connection, and goes to `on_error`.
    `follow` gives the target anew for each connection.
    """
    await (await tunnel_to(session, target)).close()
    connections: set[asyncio.Task[None]] = set()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            if not await is_from_own_user(writer):
                raise ForbiddenError(f"refused a connection to port {port}: no process of yours holds it")
            current = await follow() if follow else target
            async with await tunnel_to(session, current) as tunnel:
                if failure := await relay(tunnel, reader, writer):
                    raise UnavailableError(f"cannot forward to {current}: {failure}")
        except ClientError as error:
            on_error(error)

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connections.add(task := asyncio.create_task(serve(reader, writer)))
        task.add_done_callback(connections.discard)
        task.add_done_callback(lambda _: writer.close())

    try:
        listeners = loopback_listeners(local)
    except (OSError, OverflowError) as error:
        raise ClientError(f"cannot listen on {local}: {error}") from None
    port: int = listeners[0].getsockname()[1]
    servers = [await asyncio.start_server(accept, sock=each) for each in listeners]
    try:
        yield port
    finally:
        for server in servers:
            server.close()
        for task in connections:
            task.cancel()
        await asyncio.gather(*connections, return_exceptions=True)


def loopback_listeners(port: int) -> list[socket.socket]:
    """Binds ::1 too: clients try it first for `localhost`, and would send their token to whoever has it."""
    first = socket.create_server((LOOPBACK, port))
    try:
        return [first, socket.create_server(("::1", first.getsockname()[1]), family=socket.AF_INET6)]
    except OSError as error:
        if error.errno in (errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL):
            return [first]
        with first:
            if port or error.errno != errno.EADDRINUSE:
                raise
            return loopback_listeners(0)


async def tunnel_to(session: Session, target: PodPort) -> ClientWebSocketResponse:
    """Opens a tunnel, which the caller must close."""
    try:
        async with session.using() as transport:
            return await open_tunnel(transport, target.namespace, target.pod, target.port)
    except ClientError as error:
        hint = "; it takes get and create on pods/portforward" if isinstance(error, ForbiddenError) else ""
        raise type(error)(f"cannot forward to {target}: {error}{hint}") from None
