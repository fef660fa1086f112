"""The console's port forwards, through a real kubelet and containerd."""

import asyncio
import base64
import json
import re
import ssl
import urllib.request

import aiohttp
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12

from benchmarks.browser import running_console
from ray_operator.model.kinds import Kind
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


def test_the_ui_service_and_the_console_reach_a_ui_that_spark_serves_over_tls(cluster, console):
    ours = cluster.control_plane.certificates
    store = pkcs12.serialize_key_and_certificates(
        b"ui",
        serialization.load_pem_private_key(ours.serving_key.read_bytes(), None),
        x509.load_pem_x509_certificate(ours.serving_certificate.read_bytes()),
        None,
        serialization.BestAvailableEncryption(b"changeit"),
    )
    secret = {"metadata": {"name": "ui"}, "data": {"store": base64.b64encode(store).decode()}}
    cluster.kube.create({"apiVersion": "v1", "kind": "Secret", **secret}, JOBS)
    conf = {
        "spark.ui.enabled": "true",
        "spark.ui.port": "4050",
        "spark.kubernetes.driver.secrets.ui": "/tls",
        "spark.ssl.ui.enabled": "true",
        "spark.ssl.ui.keyStore": "/tls/store",
        "spark.ssl.ui.keyStorePassword": "changeit",
        "spark.ssl.ui.keyPassword": "changeit",
        # The UI does not inherit this one.
        "spark.ssl.port": "8443",
    }
    cluster.submit(
        "secure", with_spark("print('started', flush=True); time.sleep(3600)"), {"sparkConf": conf}
    )
    cluster.wait(lambda: "\nstarted\n" in cluster.driver_log("secure"), "Spark to start")

    (port,) = cluster.kube.get(Kind.SERVICE, JOBS, "secure-ui-svc")["spec"]["ports"]
    address = cluster.kube.get(Kind.POD, JOBS, "secure-driver")["status"]["podIP"]
    assert ssl.get_server_certificate((address, port["targetPort"])) == ours.serving_certificate.read_text()
    url, page = fetch(console.replace("/?", f"/spark-ui/{JOBS}/secure?"))
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/jobs/", url) and "Spark Jobs" in page

    cluster.edit("secure", suspend=True)
    cluster.cleaned("secure", "SUSPENDED")
