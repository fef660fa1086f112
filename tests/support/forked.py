"""Runs our programs as forks of a process that has done their imports, which take CPU-seconds each time.

A fork runs the same command, under a keeper as any Child is. The tests of the demo and of Ray's forked
workers start new interpreters.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from pathlib import Path
from unittest import mock

from ray_operator.sandbox import child
from ray_operator.sandbox.child import Child, start_keeper

PYTHON = [sys.executable, "-P"]
WITH_TLS = {"RAY_OPERATOR_RAY_LISTEN", "RAY_OPERATOR_RAY_ADDRESS"}


class ForkedKeeper:
    """As much of Popen as Child uses."""

    def __init__(self, address, request, *outputs):
        (their_input, lifeline), (reports, their_reports) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(lifeline, "wb", 0), os.fdopen(reports, "rb", 0)
        self._server = socket.socket(socket.AF_UNIX)
        self._server.connect(address)
        socket.send_fds(self._server, [b"+"], [their_input, their_reports, *(e.fileno() for e in outputs)])
        os.close(their_input)
        os.close(their_reports)
        self._server.sendall(json.dumps(request).encode())
        self._server.shutdown(socket.SHUT_WR)
        self.pid = int(self.stdout.readline())

    def wait(self):
        with self._server:
            self._server.recv(1)


class Forks(ExitStack):
    @cached_property
    def _address(self):
        """Starts the server, which tests that run no program can thus do without."""
        folder = Path(self.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        command = [*PYTHON, Path(__file__).with_name("fork_server.py"), folder]
        with mock.patch.object(child, "start_keeper", start_keeper):
            server = self.enter_context(closing(Child("the fork server", command, folder / "log")))
        server.wait_until((folder / "ready").exists, 120)
        return str(folder / "socket")

    @contextmanager
    def for_children(self):
        """Meanwhile, each Child whose command begins with PYTHON is a fork."""

        def start(command, scratch, environment, output):
            # Ray reads whether to use TLS as it is imported, which a fork has behind it.
            if command[:2] != PYTHON or environment.keys() & WITH_TLS:
                return start_keeper(command, scratch, environment, output)
            return ForkedKeeper(self._address, [command[2:], scratch, dict(environment)], output, output)

        with mock.patch.object(child, "start_keeper", start):
            yield

    def run(self, words, environment):
        """As subprocess.run would run Python with these words."""
        with tempfile.NamedTemporaryFile() as out, tempfile.NamedTemporaryFile() as err:
            keeper = ForkedKeeper(self._address, [words, "", environment], err, out)
            with keeper.stdin, keeper.stdout:
                _pid, code = (int(keeper.stdout.readline()) for _ in range(2))
            keeper.wait()
            return subprocess.CompletedProcess(
                words, code, *(Path(each.name).read_text() for each in (out, err))
            )
