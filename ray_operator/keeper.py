"""Runs one command, and kills all that it started once this process's standard input closes.

The kernel closes that pipe however the parent ends, so nothing outlives even a `kill -9`.
Usage: keeper.py SCRATCH_FOLDER COMMAND...   Prints the command's pid, and later its exit code.
"""

import contextlib
import ctypes
import os
import shutil
import signal
import subprocess
import sys
import threading
import time

import psutil

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """Keeps descendants below this process when their own parent dies. Linux only."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def die_with_parent() -> None:
    """Kills the command when the keeper dies: Ray kills an actor's children before they can clean up."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def is_alive(process: psutil.Process) -> bool:
    try:
        # A process whose first thread has exited shows as a zombie while the others still hold its sockets.
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.Error:
        return False


def kept_by(keeper_pid: int) -> list[psutil.Process]:
    """The keeper's live descendants, and the members of its session, which covers orphans outside Linux."""
    found = set(psutil.Process(keeper_pid).children(recursive=True))
    for pid in psutil.pids():
        with contextlib.suppress(OSError, psutil.Error):
            if pid not in (0, keeper_pid) and os.getsid(pid) == keeper_pid:
                found.add(psutil.Process(pid))
    return [process for process in found if is_alive(process)]


def _report(number: int) -> None:
    with contextlib.suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), b"%d\n" % number)


def _reap(command_pid: int) -> None:
    with contextlib.suppress(ChildProcessError):
        while True:
            pid, status = os.wait()
            if pid == command_pid:
                _report(os.waitstatus_to_exitcode(status))


def keep(command_pid: int, scratch: str) -> None:
    _report(command_pid)
    reaper = threading.Thread(target=_reap, args=(command_pid,), daemon=True)
    reaper.start()
    dismissed = sys.stdin.buffer.read()
    while survivors := kept_by(os.getpid()):
        for process in survivors:
            with contextlib.suppress(psutil.Error):
                process.kill()
        time.sleep(0.01)
    reaper.join(timeout=5)
    if scratch and not dismissed:
        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    adopt_orphans()
    command = subprocess.Popen(
        sys.argv[2:], stdin=subprocess.DEVNULL, stdout=sys.stderr, preexec_fn=die_with_parent
    )
    keep(command.pid, sys.argv[1])
