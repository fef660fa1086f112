"""`--no-servers`, for `make test-fast`: leaves out the tests that need a server, and fails any that tries.

A test needs one if it is marked `server`, or uses `control_plane` or `bare_plane`, directly or not.
"""

import socket

import pytest

from ray_operator.sandbox.assets import ASSETS_VARIABLE
from ray_operator.sandbox.child import Child
from ray_operator.sandbox.control_plane import ControlPlane


def pytest_addoption(parser):
    parser.addoption("--no-servers", action="store_true", help="run only the tests that start no server")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--no-servers"):
        config.hook.pytest_deselected(items=[item for item in items if needs_a_server(item)])
        items[:] = [item for item in items if not needs_a_server(item)]


def needs_a_server(item):
    return bool({"control_plane", "bare_plane"} & {*item.fixturenames} or item.get_closest_marker("server"))


def refuse(*_, **__):
    pytest.fail("this test starts a server, so mark it with pytest.mark.server")


@pytest.fixture(scope="session", autouse=True)
def servers_refused(pytestconfig, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        if pytestconfig.getoption("--no-servers"):
            patch.setattr(ControlPlane, "__enter__", refuse)
            patch.setattr(Child, "__init__", refuse)
            patch.setattr(socket.socket, "listen", refuse)
            # Nor will a subprocess find a control plane to start.
            patch.setenv(ASSETS_VARIABLE, str(tmp_path_factory.mktemp("no-servers")))
        yield
