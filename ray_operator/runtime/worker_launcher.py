"""What the raylet runs to start a worker: it asks the template for a fork, or becomes an ordinary worker.

Usage: python -I -S worker_launcher.py TEMPLATE_SOCKET ORDINARY_COMMAND...
It runs once for each worker, so it imports only what is built into Python.
"""

import _socket
import marshal
import os
import sys

# Below the minute that the raylet gives a worker to register.
_TIMEOUT = 30.0


def _forked(path: str, arguments: list[str]) -> bool:
    template = _socket.socket(_socket.AF_UNIX)
    try:
        template.settimeout(_TIMEOUT)
        template.connect(path)
        template.sendall(marshal.dumps((arguments, dict(os.environ))))
        template.shutdown(_socket.SHUT_WR)
        return bool(template.recv(1))
    except OSError:
        return False
    finally:
        template.close()


def _is_plain(arguments: list[str]) -> bool:
    """A runtime environment may name another Python, or variables that must be set before imports."""
    contexts = (each for each in arguments if each.startswith("--serialized-runtime-env-context="))
    return all(each.partition("=")[2] in ("", "{}") for each in contexts)


if __name__ == "__main__":
    path, *ordinary = sys.argv[1:]
    if not (_is_plain(ordinary) and _forked(path, ordinary)):
        os.execv(ordinary[0], ordinary)
