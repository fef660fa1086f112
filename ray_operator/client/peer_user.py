"""Tells whether a connection on loopback comes from the user that this process runs as."""

import asyncio
import os
import struct
import sys
from contextlib import suppress
from ipaddress import IPv6Address, ip_address
from pathlib import Path
from typing import Any, Protocol

import psutil

# An address, in its IPv6 form because a JVM reaches 127.0.0.1 through an IPv6 socket, and a port.
_End = tuple[IPv6Address, int]


class Accepted(Protocol):
    """A stream's writer, or an HTTP request."""

    def get_extra_info(self, name: str) -> Any: ...


async def is_from_own_user(connection: Accepted) -> bool:
    ours, theirs = connection.get_extra_info("sockname"), connection.get_extra_info("peername")
    if not (ours and theirs):
        return False
    is_ours = _in_kernel_table if sys.platform == "linux" else _in_own_processes
    return await asyncio.to_thread(is_ours, _end(*theirs[:2]), _end(*ours[:2]))


def _in_kernel_table(local: _End, remote: _End) -> bool:
    """/proc/net names a socket's owner even if its process is hidden from us, as an SSH tunnel's is."""
    port = f":{local[1]:04X} "
    for table in Path("/proc/net").glob("tcp*"):
        with table.open() as lines:
            for fields in (line.split() for line in lines if port in line):
                # A socket that its process has closed has no inode, and may show as root's.
                if (_listed_end(fields[1]), _listed_end(fields[2])) == (local, remote) and fields[9] != "0":
                    return int(fields[7]) == os.geteuid()
    return False


def _in_own_processes(local: _End, remote: _End) -> bool:
    """Searches process by process, because on macOS only root may list all sockets."""
    user = psutil.Process().username()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            sockets = process.net_connections("tcp") if process.username() == user else ()
            if any(
                each.raddr and (_end(*each.laddr), _end(*each.raddr)) == (local, remote) for each in sockets
            ):
                return True
    return False


def _end(host: str, port: int) -> _End:
    return IPv6Address(host if ":" in host else f"::ffff:{host}"), port


def _listed_end(text: str) -> _End:
    """The table has an address as hexadecimal words, in the machine's byte order."""
    words, _, port = text.partition(":")
    packed = b"".join(struct.pack("=I", int(words[at : at + 8], 16)) for at in range(0, len(words), 8))
    return _end(str(ip_address(packed)), int(port, 16))
