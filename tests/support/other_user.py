"""A request to a port of the test's own, from a process of another user."""

import asyncio
import os
import sys

import pytest

_NOBODY = 65534
# The user changes only after the imports, since it may not be able to read this Python's files.
_PROGRAM = f"""
import encodings.idna, os, socket, sys
os.setuid({_NOBODY})
_, port, path = sys.argv
with socket.create_connection(("127.0.0.1", int(port))) as connection:
    try:
        connection.sendall(f"GET {{path}} HTTP/1.0\\r\\nHost: 127.0.0.1:{{port}}\\r\\n\\r\\n".encode())
        print(connection.makefile().read(), end="")
    except ConnectionError:
        pass
"""

needs_another_user = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")


async def ask_as_another_user(port, path):
    """The whole answer, which is empty if the port hung up."""
    command = (sys.executable, "-I", "-c", _PROGRAM, str(port), path)
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    answer, _ = await process.communicate()
    assert process.returncode == 0
    return answer.decode()
