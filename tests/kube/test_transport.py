"""Closing a transport closes its sockets, whatever the server does."""

import asyncio
import socket
import ssl
from contextlib import aclosing

import psutil
import pytest
import uvloop

from ray_operator.kube.connection import Connection
from ray_operator.kube.transport import Transport
from ray_operator.sandbox.child import LOOPBACK
from ray_operator.sandbox.credentials import create_certificates

pytestmark = pytest.mark.server

ENDLESS_ANSWER = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n"


def hear_one_request(listener, certificates):
    """Nobody reads the connection after that, so the client's TLS goodbye is never answered."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificates.serving_certificate, certificates.serving_key)
    connection = context.wrap_socket(listener.accept()[0], server_side=True)
    connection.recv(1 << 16)
    return connection


async def leave_a_stream(transport, hearing):
    async with aclosing(transport.stream("/", {}, idle_timeout=None)) as stream:
        first = asyncio.ensure_future(anext(stream))
        (await hearing).sendall(ENDLESS_ANSWER)
        assert await first == b"x"


async def cancel_a_request(transport, hearing):
    request = asyncio.create_task(transport.request("GET", "/"))
    await hearing
    request.cancel()
    await asyncio.wait([request])


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run], ids=["asyncio", "uvloop"])
@pytest.mark.parametrize("give_up", [leave_a_stream, cancel_a_request])
def test_no_socket_outlives_the_transport(tmp_path, run, give_up):
    certificates = create_certificates(tmp_path)

    async def sockets_left(listener):
        address = listener.getsockname()
        connection = Connection(
            f"https://{LOOPBACK}:{address[1]}", authority_pem=certificates.authority.read_text()
        )
        hearing = asyncio.ensure_future(asyncio.to_thread(hear_one_request, listener, certificates))
        async with Transport(connection) as transport:
            await give_up(transport, hearing)
        with hearing.result():
            return [each for each in psutil.Process().net_connections() if each.raddr == address]

    with socket.create_server((LOOPBACK, 0)) as listener:
        assert run(sockets_left(listener)) == []
