"""A process that has imported all that a Ray worker needs, and forks one whenever the launcher asks.

The forks share its memory and skip its imports. Only the forking thread survives a fork, so it has no other.
"""

import gc
import importlib
import marshal
import os
import select
import signal
import socket
import subprocess
import sys
from pathlib import Path

PRELOADED = (
    "ray._private.workers.default_worker",
    "ray_operator.runtime.shard_actor",
    "uvloop",
)
_REQUEST_TIMEOUT = 5.0


def start_template(path: Path) -> subprocess.Popen[bytes]:
    """Launchers may connect at once: they wait in the socket's backlog until the imports are done."""
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen(socket.SOMAXCONN)
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            pass_fds=[listener.fileno()],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            # Out of reach of the terminal's Ctrl-C, so that the operator decides the order of stopping.
            process_group=0,
        )


def _fork_on_request(listener: socket.socket) -> socket.socket:
    """Returns only in the forks. The template ends when its parent does, which closes standard input."""
    signal.signal(signal.SIGCHLD, lambda *_: _reap())
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        launcher, _ = listener.accept()
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            listener.close()
            return launcher
        launcher.close()
    sys.exit()


def _reap() -> None:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return


def _become_worker(launcher: socket.socket) -> None:
    from ray._private.workers import default_worker

    # The raylet ends a worker by killing its process group.
    os.setpgid(0, 0)
    launcher.settimeout(_REQUEST_TIMEOUT)
    with launcher, launcher.makefile("rb") as request:
        command, environment = marshal.loads(request.read())
        # Fails if the launcher has given up and become the worker itself.
        launcher.sendall(b"+")
    os.environ.clear()
    os.environ.update(environment)
    arguments = command[command.index(default_worker.__file__) + 1 :]
    # Those two are for the script that Ray runs before an ordinary worker.
    arguments = [each for each in arguments if not each.startswith(("--language=", "--serialized-runtime"))]
    gc.enable()
    mode, worker = default_worker.initialize_default_worker(arguments)  # type: ignore[no-untyped-call]
    if mode == default_worker.ray.WORKER_MODE:  # type: ignore[attr-defined]
        worker.main_loop()
    # A worker that spills objects does so on Ray's own threads.
    while True:
        signal.pause()


def serve(listener: socket.socket) -> None:
    # Collecting would leave gaps in the heap, and each fork would copy the pages as it fills them.
    gc.disable()
    for module in PRELOADED:
        importlib.import_module(module)
    gc.freeze()
    _become_worker(_fork_on_request(listener))


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
