"""A second control plane, with no simulated nodes and no operator, whose CRDs a test may change."""

import pytest

from ray_operator.kinds.registry import custom_resource_definitions
from ray_operator.sandbox.client import CRD
from ray_operator.sandbox.control_plane import ControlPlane
from tests.support.waiting import wait_for


class BarePlane(ControlPlane):
    def __init__(self):
        super().__init__()
        self._installed = custom_resource_definitions()

    def with_crds(self, crds):
        """Leaves it with just these. The resources of one that changes are lost."""
        for crd in (each for each in self._installed if each not in crds):
            self._remove(crd)
        self.install_crds([each for each in crds if each not in self._installed])
        self._installed = crds
        return self

    def _remove(self, crd):
        name, spec = crd["metadata"]["name"], crd["spec"]
        path = f"/apis/{spec['group']}/{spec['versions'][0]['name']}/{spec['names']['plural']}"
        self.client.delete(CRD, None, name)
        wait_for(
            lambda: not self.client.find(CRD, None, name) and self.client.send("GET", path)[0] == 404,
            f"the CRD {name} to go",
            timeout=120,
        )


@pytest.fixture(scope="session")
def bare_plane():
    with BarePlane() as started:
        yield started
