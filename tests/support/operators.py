"""Operators for end-to-end tests."""

import sys
from pathlib import Path

from ray_operator.sandbox.operator_process import OperatorProcess


class OperatorWithoutRay(OperatorProcess):
    """Its shards run in the main process, and every application is packed."""

    _command = (sys.executable, "-P", str(Path(__file__).with_name("without_ray.py")))

    def __init__(self, kubeconfig, **settings):
        super().__init__(kubeconfig, **{"dedicated_actors": 0, **settings})
