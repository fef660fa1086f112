"""An upgrade that forgets the CRDs."""

from tests.support.operators import OperatorWithoutRay
from tests.upgrade.definitions import released_definitions


def test_g11_the_operator_does_not_start_without_the_queue_that_the_last_release_had(kube, proxy, operators):
    operators.close()
    with released_definitions(kube), OperatorWithoutRay(proxy.kubeconfig, autostart=False) as operator:
        operator.start(wait=False)

        assert operator.wait_for_exit() == 1
        assert "it lacks status.queue." in operator.output() and "ray-operator crds" in operator.output()
