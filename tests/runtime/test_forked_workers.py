"""Our own Ray forks its workers and starts nothing that we do not use."""

import subprocess
import sys

from ray_operator.runtime import worker_launcher
from ray_operator.sandbox.operator_process import OperatorProcess
from tests.support.waiting import wait_for


def test_workers_are_forked_and_ordinary_once_the_template_is_gone(control_plane, namespace):
    settings = {"namespaces": [namespace], "shards": 1, "dedicated_actors": 0}
    with OperatorProcess(control_plane.operator_kubeconfig, **settings) as operator:
        (shard,) = operator.processes_named("ray::Shard")
        template = shard.parent()
        assert "ray_operator.runtime.worker_template" in template.cmdline()
        assert template.num_threads() == 1
        others = [
            each for each in operator.processes() if each.pid not in (operator.pid, shard.pid, template.pid)
        ]
        assert sorted(each.name() for each in others) == ["gcs_server", "raylet", "sh", "sh"]
        assert "ordinary" not in operator.output()

        template.kill()
        shard.kill()

        wait_for(lambda: operator.output().count("Shard 0 is ready") == 2, "a new shard", 90)
        assert [each.parent().name() for each in operator.processes_named("ray::Shard")] == ["raylet"]
        assert operator.output().count("using ordinary workers") == 1


def test_the_launcher_runs_the_ordinary_command_when_no_template_listens(tmp_path):
    command = [sys.executable, "-I", "-S", worker_launcher.__file__, tmp_path / "absent", "/bin/echo", "a b"]

    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "a b\n"
