"""A real operator behind the fault proxy. Starting one is dear, so tests share it.

It runs on Ray if a test asks for `on_ray`, dedicated actors or `placed`, and otherwise in one process.
It has only the roles that the chart gives to an operator of the whole cluster.
"""

from contextlib import ExitStack

import pytest

from ray_operator.sandbox.operator_process import OperatorProcess
from ray_operator.sandbox.proxy import FaultProxy
from tests.support.chart_account import chart_account
from tests.support.operators import OperatorWithoutRay
from tests.support.scene import Scene

# They wait on slow things, so they run only when named, as `make test-faults` and `make test-cases` do.
collect_ignore = ["cases", "test_restores.py", "test_two_installations.py", "test_webhooks.py"]

HOME = "default"
USUAL_SETTINGS = {
    "shards": 2,
    "dedicated_actors": 0,
    "ingress_url_format": "{{$appName}}.{{$appNamespace}}.example.com",
}


class SharedOperator:
    """Keeps at most one operator running, and starts another only when a test needs other settings."""

    def __init__(self, control_plane, proxy):
        self._control_plane = control_plane
        self._proxy = proxy
        self._stack = ExitStack()
        self._process = None
        self._settings = None

    def use(self, on_ray=False, **changes):
        settings = USUAL_SETTINGS | changes
        kind = OperatorProcess if on_ray or settings["dedicated_actors"] else OperatorWithoutRay
        if not (type(self._process) is kind and settings == self._settings and self._process.is_running()):
            self.close()
            chart_account(self._control_plane, HOME, **settings | {"namespaces": ()})
            self._process = self._stack.enter_context(kind(self._proxy.kubeconfig, **settings))
            self._settings = settings
        return self._process

    def close(self):
        self._stack.close()
        self._process = None


@pytest.fixture(scope="package", autouse=True)
def forked_operators(forks):
    with forks.for_children():
        yield


@pytest.fixture(scope="package")
def proxy(control_plane):
    with FaultProxy(control_plane, chart_account(control_plane, HOME)) as started:
        yield started


@pytest.fixture(scope="package")
def operators(control_plane, proxy):
    shared = SharedOperator(control_plane, proxy)
    yield shared
    shared.close()


@pytest.fixture
def scene_with(kube, namespace, simulator, operators, proxy):
    """Makes a scene whose operator has the given settings, and fails the test if that logs an error."""
    watched = []

    def make(**settings):
        operator = operators.use(**settings)
        watched.append((operator, len(operator.logs(level="error"))))
        return Scene(kube, namespace, simulator, operator, proxy)

    yield make
    for operator, errors_before in watched:
        assert operator.logs(level="error")[errors_before:] == []


@pytest.fixture
def scene(scene_with):
    return scene_with()


@pytest.fixture(
    scope="session",
    params=[
        pytest.param(0, id="packed", marks=pytest.mark.xdist_group("packed")),
        pytest.param("unlimited", id="dedicated", marks=pytest.mark.xdist_group("dedicated")),
    ],
)
def placement(request):
    return request.param


@pytest.fixture
def placed(scene_with, placement):
    """The scene on Ray, once for each placement."""
    return scene_with(on_ray=True, dedicated_actors=placement)
