from ray_operator.keeper import is_alive
from ray_operator.sandbox.operator_process import OperatorProcess


def test_the_operator_can_be_killed_whole_and_started_again(control_plane, namespace, forks):
    settings = {"namespaces": [namespace], "shards": 1, "dedicated_actors": 0}
    with forks.for_children(), OperatorProcess(control_plane.operator_kubeconfig, **settings) as operator:
        first = operator.processes()
        assert "raylet" in [process.name() for process in first]
        operator.kill()
        assert not any(map(is_alive, first))
        assert not operator.is_ready()
        operator.start()
        assert operator.is_ready()
        assert operator.stop() == 0
    assert operator.logs()
