"""Operators for end-to-end tests."""

import contextlib
import re
import sys
from pathlib import Path

import psutil

from ray_operator.sandbox.operator_process import OperatorProcess


class OperatorWithoutRay(OperatorProcess):
    """Its shards run in the main process, and every application is packed."""

    _command = (sys.executable, "-P", str(Path(__file__).with_name("without_ray.py")))

    def __init__(self, kubeconfig, **settings):
        super().__init__(kubeconfig, **{"dedicated_actors": 0, **settings})


class RespawningOperator(OperatorWithoutRay):
    """After `crash`, a new one takes its place at once, with no memory and nothing to import."""

    _command = (*OperatorWithoutRay._command, "--respawn")

    def crash(self):
        for process in psutil.Process(self.pid).children():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


def shard_pids(operator):
    """By each shard's number, from the log."""
    return {int(n): int(pid) for n, pid in re.findall(r"Shard (\d) is ready .*?pid (\d+)", operator.output())}
