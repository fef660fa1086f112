"""The simulator in a process of its own, so that its CPU is not counted as anyone else's."""

import secrets
import sys
from typing import Self

import msgspec

from ray_operator.sandbox.child import Child
from ray_operator.sandbox.control_plane import ControlPlane
from ray_operator.sandbox.json_lines import JsonLines
from ray_operator.sandbox.simulator.messages import DriverStart, Options

_COMMAND = (sys.executable, "-P", "-m", "ray_operator.sandbox.simulator")
_START_TIMEOUT = 120


class Simulator(Child):
    """Entering waits until it is ready."""

    def __init__(self, control_plane: ControlPlane, *, termination_status: bool = True) -> None:
        log = control_plane.directory / f"simulator-{secrets.token_hex(4)}.log"
        self._starts_file = log.with_suffix(".starts.jsonl")
        self._starts = JsonLines(self._starts_file, msgspec.json.Decoder(DriverStart).decode)
        options = Options(
            kubeconfig=str(control_plane.simulator_kubeconfig),
            certificate=str(control_plane.certificates.serving_certificate),
            key=str(control_plane.certificates.serving_key),
            starts_file=str(self._starts_file),
            termination_status=termination_status,
        )
        super().__init__("the simulator", [*_COMMAND, msgspec.json.encode(options).decode()], log)

    def __enter__(self) -> Self:
        try:
            self.wait_until(self._starts_file.exists, _START_TIMEOUT)
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def driver_starts(self, namespace: str | None = None, pod_name: str | None = None) -> list[DriverStart]:
        return [
            start
            for start in self._starts.read()
            if namespace in (None, start.namespace) and pod_name in (None, start.name)
        ]
