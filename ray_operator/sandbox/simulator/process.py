"""The simulator in a process of its own, so that its CPU is not counted as anyone else's."""

import secrets
import sys
from typing import Self

import msgspec

from ray_operator.sandbox.child import Child
from ray_operator.sandbox.control_plane import ControlPlane
from ray_operator.sandbox.json_lines import JsonLines
from ray_operator.sandbox.simulator.starts import DriverStart

_START_TIMEOUT = 120


class Simulator:
    def __init__(self, control_plane: ControlPlane, *, termination_status: bool = True) -> None:
        self.log = control_plane.directory / f"simulator-{secrets.token_hex(4)}.log"
        self.starts_file = self.log.with_suffix(".starts.jsonl")
        self._starts = JsonLines(self.starts_file, msgspec.json.Decoder(DriverStart).decode)
        self._command = [
            *(sys.executable, "-P", "-m", "ray_operator.sandbox.simulator"),
            f"--kubeconfig={control_plane.simulator_kubeconfig}",
            f"--certificate={control_plane.certificates.serving_certificate}",
            f"--key={control_plane.certificates.serving_key}",
            f"--starts-file={self.starts_file}",
            *([] if termination_status else ["--skip-termination-status"]),
        ]

    def __enter__(self) -> Self:
        self._child = Child("the simulator", self._command, self.log)
        try:
            self._child.wait_until(self.starts_file.exists, _START_TIMEOUT)
        except BaseException:
            self._child.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._child.close()

    @property
    def pid(self) -> int:
        return self._child.pid

    def check(self) -> None:
        """Raises if the process has ended."""
        self._child.check()

    def driver_starts(self, namespace: str | None = None, pod_name: str | None = None) -> list[DriverStart]:
        return [
            start
            for start in self._starts.read()
            if namespace in (None, start.namespace) and pod_name in (None, start.name)
        ]
