"""Carries TCP connections to a pod's port through the API server, as `kubectl port-forward` does.

Each connection gets a WebSocket of its own, so a forward outlasts a restart of the API server, and reaches
whichever pod has the name at that moment. A message's first byte says whether it is data or an error.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from aiohttp import ClientWebSocketResponse, WSMsgType

from ray_operator.client.errors import ClientError, ForbiddenError, UnavailableError
from ray_operator.client.session import Session
from ray_operator.model.kinds import Kind

LOOPBACK = "127.0.0.1"

_PROTOCOL = "v4.channel.k8s.io"
_DATA, _ERROR = 0, 1
_CHUNK_BYTES = 1 << 16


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
    local: int | os.PathLike[str] = 0,
    on_error: Callable[[ClientError], object] = lambda _: None,
    follow: Callable[[], Awaitable[PodPort]] | None = None,
) -> AsyncIterator[int]:
    """Listens on a loopback port, by default any free one, and yields it. Given a path: on a Unix socket.

    Raises at once if the API server refuses. A later failure ends its own connection, and goes to `on_error`.
    `follow` gives the target anew for each connection.
    """
    async with _tunnel(session, target):
        pass
    connections: set[asyncio.Task[None]] = set()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            current = await follow() if follow else target
            async with _tunnel(session, current) as tunnel:
                await _relay(tunnel, reader, writer, current)
        except ClientError as error:
            on_error(error)

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connections.add(task := asyncio.create_task(serve(reader, writer)))
        task.add_done_callback(connections.discard)
        task.add_done_callback(lambda _: writer.close())

    try:
        if isinstance(local, int):
            server = await asyncio.start_server(accept, LOOPBACK, local)
        else:
            server = await asyncio.start_unix_server(accept, local)
    except (OSError, OverflowError) as error:
        raise ClientError(f"cannot listen on {local}: {error}") from None
    try:
        yield server.sockets[0].getsockname()[1] if isinstance(local, int) else 0
    finally:
        server.close()
        for task in connections:
            task.cancel()
        await asyncio.gather(*connections, return_exceptions=True)


@asynccontextmanager
async def _tunnel(session: Session, target: PodPort) -> AsyncIterator[ClientWebSocketResponse]:
    path = Kind.POD.path(target.namespace, target.pod) + "/portforward"
    try:
        async with session.using() as transport:
            tunnel = await transport.websocket(path, {"ports": str(target.port)}, _PROTOCOL)
    except ClientError as error:
        hint = "; it takes get and create on pods/portforward" if isinstance(error, ForbiddenError) else ""
        raise type(error)(f"cannot forward to {target}: {error}{hint}") from None
    async with tunnel:
        yield tunnel


async def _relay(
    tunnel: ClientWebSocketResponse,
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
    target: PodPort,
) -> None:
    """Until either side ends: the protocol cannot close one direction alone."""

    async def send() -> None:
        with suppress(OSError):
            while chunk := await reader.read(_CHUNK_BYTES):
                await tunnel.send_bytes(bytes([_DATA]) + chunk)
        await tunnel.close()

    sending = asyncio.create_task(send())
    # Each channel begins by repeating the port's number.
    begun: set[int] = set()
    try:
        async for message in tunnel:
            if message.type is not WSMsgType.BINARY or not message.data:
                continue
            channel, payload = message.data[0], message.data[1:]
            if channel not in begun:
                begun.add(channel)
            elif channel == _ERROR:
                raise UnavailableError(f"cannot forward to {target}: {payload.decode(errors='replace')}")
            else:
                writer.write(payload)
                await writer.drain()
    except OSError:
        return
    finally:
        sending.cancel()
