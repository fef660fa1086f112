"""The kubelet's probes reach the operator in a cluster of either address family, with no setting."""

import asyncio
import socket

import aiohttp
import pytest

from ray_operator.runtime.http import Endpoints
from ray_operator.sandbox.child import free_port
from ray_operator.settings import Settings

pytestmark = pytest.mark.server


@pytest.mark.parametrize(("family", "host"), [(socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "[::1]")])
def test_the_default_address_serves_both_families(family, host):
    try:
        socket.create_server((host.strip("[]"), 0), family=family).close()
    except OSError:
        pytest.skip(f"this machine has no address {host}")

    async def probe(port):
        async with (
            Endpoints().serving(Settings().http_host, port),
            aiohttp.request("GET", f"http://{host}:{port}/healthz") as response,
        ):
            return response.status

    assert asyncio.run(probe(free_port())) == 200
