"""Through a real API server. The simulated kubelet answers one HTTP request on any port."""

import asyncio
import socket
from contextlib import asynccontextmanager

import pytest

from ray_operator.client.errors import ClientError, ForbiddenError, NotFoundError
from ray_operator.client.port_forward import LOOPBACK, PodPort, port_forward
from ray_operator.client.session import Session
from ray_operator.model.kinds import Kind
from tests.support.other_user import ask_as_another_user, needs_another_user
from tests.support.pods import plain_pod, set_behaviour, wait_for_phase


@pytest.fixture
def target(kube, namespace, simulator):
    kube.create(plain_pod("server"), namespace)
    wait_for_phase(kube, namespace, "server", "Running")
    return PodPort(namespace, "server", 4040)


@asynccontextmanager
async def session_of(kubeconfig):
    session = Session(kubeconfig, None)
    try:
        yield session
    finally:
        await session.close()


async def ask(port, path, padding=0, host=LOOPBACK):
    reader, writer = await asyncio.open_connection(host, port)
    writer.write(f"GET {path} HTTP/1.1\r\nPadding: {'x' * padding}\r\n\r\n".encode())
    answer = await reader.read()
    writer.close()
    return answer.decode()


def test_connections_are_carried_side_by_side_and_a_failure_ends_only_its_own(control_plane, kube, target):
    async def scenario():
        errors = []
        async with (
            session_of(control_plane.kubeconfig) as session,
            port_forward(session, target, on_error=errors.append) as port,
        ):
            answers = await asyncio.gather(*(ask(port, f"/{n}", padding=n * 50_000) for n in range(5)))
            for number, answer in enumerate(answers):
                assert answer.startswith("HTTP/1.1 200") and answer.endswith(f"GET /{number} HTTP/1.1</p>")
            assert "Port 4040 of the simulated pod server" in answers[0]

            set_behaviour(kube, target.namespace, "server", run_time=0)
            wait_for_phase(kube, target.namespace, "server", "Succeeded")
            assert await ask(port, "/") == ""
            assert [str(each) for each in errors] == [f"cannot forward to {target}: connection refused"]

            kube.delete(Kind.POD, target.namespace, "server", grace_seconds=0)
            kube.create(plain_pod("server"), target.namespace)
            wait_for_phase(kube, target.namespace, "server", "Running")
            assert "GET /again" in await ask(port, "/again")
            _, idle = await asyncio.open_connection(LOOPBACK, port)
        idle.close()
        with pytest.raises(ConnectionRefusedError):
            await ask(port, "/")

    asyncio.run(scenario())


def test_what_cannot_work_is_refused_at_once(control_plane, target):
    async def forward(kubeconfig, target, local=0):
        async with session_of(kubeconfig) as session, port_forward(session, target, local) as port:
            await forward(kubeconfig, target, port)

    with pytest.raises(ForbiddenError, match="pods/portforward"):
        asyncio.run(forward(control_plane.unprivileged_kubeconfig, target))
    with pytest.raises(NotFoundError, match="absent"):
        asyncio.run(forward(control_plane.kubeconfig, PodPort(target.namespace, "absent", 1)))
    with pytest.raises(ClientError, match=r"cannot listen on \d+: .*in use"):
        asyncio.run(forward(control_plane.kubeconfig, target))


@needs_another_user
def test_g14_the_port_serves_only_the_user_who_opened_it(control_plane, target):
    async def scenario():
        errors = []
        async with (
            session_of(control_plane.kubeconfig) as session,
            port_forward(session, target, on_error=errors.append) as port,
        ):
            assert await ask_as_another_user(port, "/theirs") == ""
            assert [type(each) for each in errors] == [ForbiddenError]
            assert "GET /ours" in await ask(port, "/ours")

    asyncio.run(scenario())


def test_g14_localhost_is_ours_over_ipv6_too(control_plane, target):
    try:
        taken = socket.create_server(("::1", 0), family=socket.AF_INET6)
    except OSError:
        pytest.skip("this machine has no ::1")

    async def scenario():
        async with session_of(control_plane.kubeconfig) as session:
            async with port_forward(session, target) as port:
                # The second is how a JVM connects.
                for host in ("::1", f"::ffff:{LOOPBACK}"):
                    assert "GET /ours" in await ask(port, "/ours", host=host)
            with pytest.raises(ClientError, match="in use"):
                async with port_forward(session, target, taken.getsockname()[1]):
                    pass

    with taken:
        asyncio.run(scenario())
