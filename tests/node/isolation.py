"""Namespaces in which a kubelet can do as it likes. All that is in them ends with the test run.

Their root is an ordinary user on the host, so the kernel keeps it from the host's settings, devices and
control groups. The tests stay the host's root, since Python and the cache may be in a private folder.
"""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.node.programs import busybox, run

IMAGES_VARIABLE = "NODE_TEST_IMAGES"
SCRATCH = Path("/run/node")
# Above the ranges that useradd and systemd hand out.
ROOT_ON_HOST = 2_000_000_000
# Inside the namespaces, this turns the host's root into theirs.
UNPRIVILEGED = ("nsenter", "--target=1", "--user")


@contextmanager
def namespaces(*, offline: bool) -> Iterator[list[str]]:
    """Yields the words that run a command in them."""
    network = ["--net"] if offline else []
    unshare = ["unshare", "--user", "--mount", "--pid", *network, "--fork", "--kill-child", "--mount-proc"]
    # Bash reaps orphans while it waits for its input to end, which it does at the latest when we die.
    first = ["bash", "-c", "echo; read"]
    with subprocess.Popen(
        [*unshare, *first], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
    ) as holder:
        if not holder.stdout.readline():
            raise RuntimeError("this machine does not let root make a user namespace")
        process = Path(f"/proc/{holder.pid}")
        for table in ("uid_map", "gid_map"):
            (process / table).write_text(f"0 {ROOT_ON_HOST} 65536")
        children = f"--pid={process}/ns/pid_for_children"
        yield ["nsenter", f"--target={holder.pid}", "--mount", children, *network, f"--wdns={Path.cwd()}"]


def is_isolated() -> bool:
    mapped_root = Path("/proc/1/uid_map").read_text().split()[1]
    return IMAGES_VARIABLE in os.environ and mapped_root == str(ROOT_ON_HOST) and not _has_routes()


def furnish(addresses: list[str]) -> None:
    """Gives the node empty folders where it insists on writing, and its addresses."""
    assert is_isolated()
    owned = f"uid={ROOT_ON_HOST},gid={ROOT_ON_HOST},mode=755"
    for folder in ("/run", "/var/lib", "/var/log"):
        run("mount", "-t", "tmpfs", "-o", owned, "tmpfs", folder)
    run(*UNPRIVILEGED, "mkdir", SCRATCH)
    run(busybox(), "ip", "link", "set", "lo", "up")
    for address in addresses:
        run(busybox(), "ip", "address", "add", f"{address}/{128 if ':' in address else 32}", "dev", "lo")


def within_reach(folder: Path, name: str) -> Path:
    """The folder, at a path that the node's root may follow."""
    (SCRATCH / name).mkdir()
    run("mount", "--bind", "--read-only", folder, SCRATCH / name)
    return SCRATCH / name


def _has_routes() -> bool:
    return len(Path("/proc/net/route").read_text().splitlines()) > 1
