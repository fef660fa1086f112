"""Forks operators from a process that has done their imports, which take a CPU-second each time.

A fork runs the same command, under a keeper as any Child is. The tests of the demo, of OperatorProcess and
of the errors of `run` start new interpreters.
"""

import gc
import importlib
import json
import os
import runpy
import signal
import socket
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from ray_operator import keeper
from ray_operator.sandbox.child import Child, start_keeper

# Not Ray, which reads its environment on import.
PRELOADED = ("ray_operator.cli.main", "ray_operator.cli.run", "ray_operator.runtime.main")
PYTHON = [sys.executable, "-P"]


class ForkedKeeper:
    """As much of Popen as Child uses."""

    def __init__(self, address, request, output):
        (their_input, lifeline), (reports, their_output) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(lifeline, "wb", 0), os.fdopen(reports, "rb", 0)
        self._server = socket.socket(socket.AF_UNIX)
        self._server.connect(address)
        socket.send_fds(self._server, [b"+"], [their_input, their_output, output.fileno()])
        os.close(their_input)
        os.close(their_output)
        self._server.sendall(json.dumps(request).encode())
        self._server.shutdown(socket.SHUT_WR)
        self.pid = int(self.stdout.readline())

    def wait(self):
        with self._server:
            self._server.recv(1)


@contextmanager
def fork_server():
    """Yields what can stand in for `start_keeper`."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        address, ready = f"{folder}/socket", Path(folder, "ready")
        with closing(
            Child("the fork server", [*PYTHON, __file__, address, ready], Path(folder, "log"))
        ) as server:

            def start(command, scratch, environment, output):
                if command[:2] != PYTHON:
                    return start_keeper(command, scratch, environment, output)
                server.wait_until(ready.exists, 120)
                return ForkedKeeper(address, [command[2:], scratch, dict(environment)], output)

            yield start


def next_request(listener):
    """Returns only in the forks."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        caller, _ = listener.accept()
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return caller
        caller.close()


def become_keeper(caller):
    """Returns only in the keeper's child, with the words of its command."""
    os.setsid()
    for number, descriptor in enumerate(socket.recv_fds(caller, 1, 3)[1]):
        os.dup2(descriptor, number)
        os.close(descriptor)
    with caller.makefile("rb") as request:
        words, scratch, environment = json.load(request)
    print(os.getpid(), flush=True)
    keeper.adopt_orphans()
    if pid := os.fork():
        keeper.keep(pid, scratch)
        os._exit(0)
    keeper.die_with_parent()
    caller.close()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    return words


if __name__ == "__main__":
    for module in PRELOADED:
        importlib.import_module(module)
    gc.freeze()
    with socket.create_server(sys.argv[1], family=socket.AF_UNIX) as listener:
        Path(sys.argv[2]).touch()
        caller = next_request(listener)
    words = become_keeper(caller)
    if words[0] == "-m":
        sys.argv = words[1:]
        runpy.run_module(words[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = words
        runpy.run_path(words[0], run_name="__main__")
