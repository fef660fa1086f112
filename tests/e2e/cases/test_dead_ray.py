"""Calls to a Ray head that has died never return, and must not keep the operator from ending (G3)."""

from ray_operator.runtime.supervisor import _SPREAD_INTERVAL
from ray_operator.sandbox.operator_process import OperatorProcess
from tests.support.waiting import stays_true


def test_g3_the_operator_ends_when_the_head_dies_during_a_call(control_plane, namespace, operators):
    operators.close()
    settings = {"namespaces": [namespace], "shards": 1, "dedicated_actors": 0}
    with OperatorProcess(control_plane.operator_kubeconfig, **settings) as operator:
        (head,) = operator.processes_named("gcs_server")
        head.suspend()
        # Meanwhile the supervisor asks the head for its nodes.
        stays_true(operator.is_running, "the operator to outlast a slow head", _SPREAD_INTERVAL + 1)

        head.kill()

        assert operator.wait_for_exit(15) == 1
        assert "error: the operator's Ray has lost its gcs_server" in operator.output()
