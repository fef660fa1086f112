"""The console's port forwards, through a real kubelet and containerd."""

import asyncio
import json
import re
import urllib.request

import aiohttp
import pytest

from benchmarks.browser import running_console
from tests.node.cluster import JOBS, with_spark


@pytest.fixture(scope="module")
def console(cluster, tmp_path_factory):
    with running_console(cluster.control_plane.kubeconfig, tmp_path_factory.mktemp("ui") / "log") as started:
        yield started[0]


BROWSER = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())


def fetch(url):
    with BROWSER.open(url, timeout=120) as response:
        return response.url, response.read().decode()


def test_the_console_reaches_the_real_spark_ui_and_the_operators_actors(cluster, console):
    conf = {"spark.ui.enabled": "true", "spark.ui.port": "4050"}
    cluster.submit("shown", with_spark("print('started', flush=True); time.sleep(3600)"), {"sparkConf": conf})
    cluster.wait(lambda: "\nstarted\n" in cluster.driver_log("shown"), "Spark to start")

    url, page = fetch(console.replace("/?", f"/spark-ui/{JOBS}/shown?"))
    origin = url.removesuffix("/jobs/")
    assert origin.startswith("http://127.0.0.1:") and not console.startswith(f"{origin}/")
    assert "Spark Jobs" in page
    scripts = [fetch(origin + path)[1] for path in re.findall(r'<script src="(/static/[^"]+)"', page)]
    assert max(map(len, scripts)) > 1 << 16
    assert len(json.loads(fetch(f"{origin}/api/v1/applications")[1])) == 1

    async def actors_page():
        async with (
            aiohttp.ClientSession() as client,
            client.ws_connect(console.replace("/?", "/live/actors?")) as live,
        ):
            return await live.receive_str()

    assert f"/applications/{JOBS}/shown" in asyncio.run(actors_page())

    cluster.edit("shown", suspend=True)
    cluster.cleaned("shown", "SUSPENDED")
