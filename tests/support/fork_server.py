"""The process that forked.py asks for forks. Usage: fork_server.py FOLDER"""

import gc
import importlib
import json
import os
import runpy
import signal
import socket
import sys
import time
from pathlib import Path
from unittest import mock

from ray_operator import keeper
from ray_operator.kinds.registry import custom_resource_definitions
from ray_operator.runtime import local_ray, worker_template

PRELOADED = (
    *("ray_operator.cli.main", "ray_operator.cli.commands.run", "ray_operator.runtime.main"),
    *("ray_operator.runtime.ray_cluster", "ray_operator.runtime.lean_node", *worker_template.PRELOADED),
    *("ray_operator.sandbox.simulator.cluster", "ray_operator.sandbox.simulator.kubelet"),
)


def preload(folder):
    # Ray reads its environment on import. Every node in the tests is on loopback, and has this one.
    os.environ.update(local_ray.node_environment(folder, "127.0.0.1"))
    local_ray.refuse_imported_ray = lambda: None
    for module in PRELOADED:
        importlib.import_module(module)
    custom_resource_definitions()
    gc.freeze()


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
    *keepers_own, output = socket.recv_fds(caller, 1, 4)[1]
    for number, descriptor in enumerate(keepers_own):
        move(descriptor, number)
    with caller.makefile("rb") as request:
        words, scratch, environment = json.load(request)
    print(os.getpid(), flush=True)
    keeper.adopt_orphans()
    if pid := os.fork():
        keeper.keep(pid, scratch)
        os._exit(0)
    keeper.die_with_parent()
    caller.close()
    move(os.open(os.devnull, os.O_RDONLY), 0)
    move(output, 1)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    return words


def move(descriptor, number):
    os.dup2(descriptor, number)
    os.close(descriptor)


class SpareTemplate:
    """The template of Ray's workers, forked while the operator has no threads yet. It stands in for Popen."""

    def __init__(self):
        self._listener = socket.socket(socket.AF_UNIX)
        theirs, self._lifeline = os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            os.close(self._lifeline)
            os.setpgid(0, 0)
            move(theirs, 0)
            for number in (1, 2):
                move(os.open(os.devnull, os.O_WRONLY), number)
            if os.read(0, 1):
                worker_template.serve(self._listener)
            sys.exit()
        os.close(theirs)
        self._patch = mock.patch.object(local_ray, "start_template", self._start)
        self._patch.start()

    def _start(self, path):
        self._patch.stop()
        with self._listener as listener:
            listener.bind(str(path))
            listener.listen(socket.SOMAXCONN)
        os.write(self._lifeline, b"+")
        return self

    def poll(self):
        pid, status = os.waitpid(self._pid, os.WNOHANG)
        return os.waitstatus_to_exitcode(status) if pid else None


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    preload(folder)
    with socket.create_server(str(folder / "socket"), family=socket.AF_UNIX) as listener:
        (folder / "ready").touch()
        caller = next_request(listener)
    words = become_keeper(caller)
    if words[:3] == ["-m", "ray_operator", "run"]:
        SpareTemplate()
    if words[0] == "-m":
        sys.argv = words[1:]
        runpy.run_module(words[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = words
        runpy.run_path(words[0], run_name="__main__")
