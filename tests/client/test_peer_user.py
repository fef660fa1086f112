import asyncio

import pytest

from ray_operator.client import peer_user
from ray_operator.runtime.http import Endpoints
from ray_operator.sandbox.child import LOOPBACK, free_port
from tests.support.other_user import ask_as_another_user, needs_another_user

pytestmark = pytest.mark.server


async def ask(port, path):
    reader, writer = await asyncio.open_connection(LOOPBACK, port)
    writer.write(f"GET {path} HTTP/1.0\r\nHost: {LOOPBACK}\r\n\r\n".encode())
    answer = await reader.read()
    writer.close()
    return answer.decode()


@needs_another_user
@pytest.mark.parametrize("way", ["_in_kernel_table", "_in_own_processes"])
def test_g14_both_ways_tell_our_connections_from_another_users(monkeypatch, way):
    for name in ("_in_kernel_table", "_in_own_processes"):
        monkeypatch.setattr(peer_user, name, getattr(peer_user, way))

    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(str(await peer_user.is_from_own_user(writer)).encode())
        writer.close()

    async def scenario():
        async with await asyncio.start_server(answer, LOOPBACK, 0) as server:
            port = server.sockets[0].getsockname()[1]
            return await ask(port, "/"), await ask_as_another_user(port, "/")

    assert asyncio.run(scenario()) == ("True", "False")


@needs_another_user
@pytest.mark.parametrize(("in_a_pod", "theirs"), [(False, "403"), (True, "200")])
def test_g14_outside_a_pod_actors_are_listed_only_for_the_operators_user(monkeypatch, in_a_pod, theirs):
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    if in_a_pod:
        monkeypatch.setenv("KUBERNETES_SERVICE_HOST", LOOPBACK)

    async def scenario():
        async with Endpoints().serving(LOOPBACK, port := free_port()):
            return [(await asker(port, "/actors")).split()[1] for asker in (ask, ask_as_another_user)]

    assert asyncio.run(scenario()) == ["200", theirs]
