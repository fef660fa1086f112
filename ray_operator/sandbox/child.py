"""A child process that, with all its descendants, cannot outlive this one."""

import atexit
import contextlib
import os
import random
import select
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

import psutil

from ray_operator import keeper
from ray_operator.sandbox.errors import SandboxError

LOOPBACK = "127.0.0.1"

# Between Ray's worker ports and the ephemeral range, so that nothing takes a port during a restart.
_PORTS = range(20_000, 32_000)
# Binding the same UDP port tells other sandboxes that a TCP port is taken, before its server listens.
_claims = contextlib.ExitStack()
atexit.register(_claims.close)
_open_children: set["Child"] = set()


def free_port() -> int:
    for port in random.SystemRandom().choices(_PORTS, k=200):
        with contextlib.suppress(OSError), socket.socket() as probe, contextlib.ExitStack() as held:
            claim = held.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            claim.bind((LOOPBACK, port))
            probe.bind((LOOPBACK, port))
            _claims.push(held.pop_all())
            return port
    raise SandboxError(f"no free port on {LOOPBACK} between {_PORTS.start} and {_PORTS.stop}")


def environment_with(overrides: Mapping[str, str]) -> dict[str, str]:
    """This process's environment, without the proxies that would take traffic off loopback."""
    inherited = {key: value for key, value in os.environ.items() if not key.lower().endswith("_proxy")}
    return {**inherited, "AWS_EC2_METADATA_DISABLED": "true", **overrides}


def start_keeper(
    command: list[str], scratch: str, environment: Mapping[str, str], output: BinaryIO
) -> subprocess.Popen[bytes]:
    # Its own session keeps the terminal's Ctrl-C from the keeper, so that we decide the order of stopping.
    return subprocess.Popen(
        [sys.executable, "-P", keeper.__file__, scratch, *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=output,
        bufsize=0,
        env=environment,
        start_new_session=True,
    )


class Child:
    """Output is appended to `log`. If this process dies first, `scratch` is removed as well."""

    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        log: Path,
        *,
        environment: Mapping[str, str] | None = None,
        scratch: Path | None = None,
    ) -> None:
        self.name = name
        self.log = log
        self._exit_code: int | None = None
        with log.open("ab") as output:
            variables = environment_with({}) if environment is None else environment
            self._keeper = start_keeper(list(map(str, command)), str(scratch or ""), variables, output)
        _open_children.add(self)
        assert self._keeper.stdout is not None
        self._reports = self._keeper.stdout
        if not (pid := self._reports.readline()):
            self.close()
            raise SandboxError(f"cannot start {name}: {self.last_line()}")
        self.pid = int(pid)

    def wait(self, timeout: float) -> int | None:
        """The exit code, negative after a signal, or None if it still runs after the timeout."""
        if self._exit_code is None:
            poller = select.poll()
            poller.register(self._reports, select.POLLIN)
            if poller.poll(timeout * 1000):
                self._exit_code = int(self._reports.readline() or -signal.SIGKILL)
        return self._exit_code

    def check(self) -> None:
        if (code := self.wait(0)) is not None:
            raise SandboxError(f"{self.name} exited with code {code}: {self.last_line()}")

    def wait_until(self, ready: Callable[[], bool], timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while not ready():
            self.wait(0.05)
            self.check()
            if time.monotonic() > deadline:
                raise SandboxError(f"{self.name} was not ready after {timeout:g} s: {self.last_line()}")

    def send_signal(self, number: signal.Signals) -> None:
        if self.wait(0) is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def processes(self) -> list[psutil.Process]:
        """The command and its descendants that are alive, even those whose parents have died."""
        return keeper.kept_by(self._keeper.pid) if self in _open_children else []

    def processes_named(self, beginning: str) -> list[psutil.Process]:
        found = []
        for process in self.processes():
            with contextlib.suppress(psutil.NoSuchProcess):
                if process.name().startswith(beginning):
                    found.append(process)
        return found

    def last_line(self) -> str:
        with self.log.open("rb") as file:
            file.seek(max(0, self.log.stat().st_size - 4096))
            lines = file.read().decode(errors="replace").strip().splitlines()
        return lines[-1][:500] if lines else "no output"

    def close(self) -> None:
        """Kills the command and its descendants, and returns when they are gone."""
        if self not in _open_children:
            return
        assert self._keeper.stdin is not None
        with contextlib.suppress(BrokenPipeError, ValueError), self._keeper.stdin as lifeline:
            lifeline.write(b"dismissed")
        self._keeper.wait()
        self.wait(0)
        self._reports.close()
        _open_children.discard(self)


@atexit.register
def close_all_children() -> None:
    for child in list(_open_children):
        child.close()
