"""Through a real API server. The simulated kubelet answers one HTTP request on any port."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from ray_operator.client.errors import ClientError, ForbiddenError, NotFoundError
from ray_operator.client.port_forward import LOOPBACK, PodPort, port_forward
from ray_operator.client.session import Session
from ray_operator.model.kinds import Kind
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


async def ask(port, path, padding=0):
    reader, writer = await asyncio.open_connection(LOOPBACK, port)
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
