"""Shared fixtures. Under xdist each worker has its own control plane."""

import contextlib
import os
import re
import secrets
from collections.abc import Iterator

import psutil
import pytest

from ray_operator.keeper import adopt_orphans, is_alive
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.client import NAMESPACE, KubeClient
from ray_operator.sandbox.control_plane import ControlPlane
from ray_operator.sandbox.simulator.process import Simulator
from tests.simulation.world import World, simulated_world
from tests.support.waiting import wait_for

# One installs Airflow and the other needs root, so they run only by `make test-clients` and `make test-node`.
collect_ignore = ["clients_airflow", "node"]
# These start first, slowest first, or one worker would still run one long after the others are done.
SLOWEST_GROUPS = (
    "packed",
    "crashes",
    "benchmarks",
    "dedicated",
    "sandbox",
    "parity",
    "writes",
    "simulation",
    "audit",
    "spark-submit",
    "archive",
)

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
# A test that forgets the sandbox's kubeconfig must fail, not reach the developer's cluster.
os.environ["KUBECONFIG"] = os.devnull
os.environ.pop("KUBERNETES_SERVICE_HOST", None)


@pytest.fixture(scope="session", autouse=True)
def no_surviving_processes() -> Iterator[None]:
    adopt_orphans()
    yield

    def survivors() -> list[psutil.Process]:
        return [process for process in psutil.Process().children(recursive=True) if is_alive(process)]

    try:
        wait_for(
            lambda: not survivors(),
            "every process that the tests started to end",
            timeout=10,
            explain=lambda: [process.as_dict(["pid", "cmdline"]) for process in survivors()],
        )
    finally:
        for process in survivors():
            with contextlib.suppress(psutil.Error):
                process.kill()


@pytest.fixture(scope="session")
def control_plane() -> Iterator[ControlPlane]:
    with ControlPlane(audit=True) as started:
        yield started


@pytest.fixture(scope="session")
def kube(control_plane: ControlPlane) -> KubeClient:
    return control_plane.client


@pytest.fixture(scope="session")
def simulator(control_plane: ControlPlane) -> Iterator[Simulator]:
    with Simulator(control_plane) as started:
        yield started
        started.check()


@pytest.fixture
def namespace(kube: KubeClient, request: pytest.FixtureRequest) -> Iterator[str]:
    hint = re.sub(r"[^a-z0-9]+", "-", request.node.name.lower().removeprefix("test_"))[:24].strip("-")
    name = f"{hint or 'test'}-{secrets.token_hex(3)}"
    kube.create_namespace(name)
    yield name
    # The namespace takes seconds to go, in which the next test's operator would find its applications.
    kube.request("DELETE", Kind.SCHEDULE.path(name))
    kube.request("DELETE", Kind.APPLICATION.path(name))
    kube.delete(NAMESPACE, None, name)


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> Iterator[None]:
    """Keeps a folder's tests on one worker, unless they name a group, so that they share fixtures."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.parent.name))
    yield
    rank = {group: position for position, group in enumerate(SLOWEST_GROUPS)}
    items.sort(key=lambda item: rank.get(item.get_closest_marker("xdist_group").args[0], len(rank)))


@pytest.fixture
def world() -> Iterator[World]:
    """The operator's core in virtual time, with no control plane."""
    with simulated_world(dedicated=True) as started:
        yield started
