"""What real Spark makes of configuration files, secrets, dependencies and dynamic allocation."""

import hashlib
import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ray_operator.model.kinds import Kind
from tests.node.cluster import JOBS, with_spark
from tests.node.node import NODE_ADDRESS

PASSWORD = 'it\'s a "secret" $HOME'
# The executor's JVM sets SPARK_BUFFER_SIZE for its Python workers, from its own copy of the properties.
DEFAULTS = "spark.buffer.size 70000\nspark.shop.beaten default"
LOOK = """
    import hashlib, json
    from pyspark import SparkFiles

    def look(_):
        files = ("/etc/spark/conf/note", "/keys/password", SparkFiles.get("words"))
        note, key, words = (open(file).read() for file in files)
        return [os.environ["SPARK_BUFFER_SIZE"], note, hashlib.sha256(key.encode()).hexdigest(), words]

    conf = spark.getConf()
    print("SEEN", json.dumps({
        "driver": look(0),
        "executor": spark.parallelize([0], 1).map(look).collect()[0],
        "beaten": conf.get("spark.shop.beaten"),
        "resolved": conf.get("spark.shop.password") == open("/keys/password").read(),
    }))
    spark.stop()
"""
KEYS = {"secrets": [{"name": "shop", "path": "/keys", "secretType": "Generic"}]}
CONFIGURED = {
    "sparkConfigMap": "site",
    "sparkConf": {"spark.shop.beaten": "spec", "spark.shop.password": "$(PASSWORD)"},
    "driver": KEYS | {"envSecretKeyRefs": {"PASSWORD": {"name": "shop", "key": "password"}}},
    "executor": KEYS,
}
ELASTIC = {
    "dynamicAllocation": {"enabled": True, "minExecutors": 0, "maxExecutors": 1},
    "sparkConf": {"spark.dynamicAllocation.executorIdleTimeout": "2s"},
    "executor": {"instances": None},
}


@pytest.fixture(scope="module")
def dependency(control_plane, tmp_path_factory):
    """A file's URL. Spark hands a `local://` file to nobody, so only a remote one shows that `deps` acts."""
    folder = tmp_path_factory.mktemp("served")
    (folder / "words").write_text("a dependency")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer((NODE_ADDRESS, 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://{NODE_ADDRESS}:{server.server_port}/words"
        server.shutdown()


@pytest.fixture(scope="module", autouse=True)
def jobs(cluster, dependency):
    for kind, name, content in (
        ("ConfigMap", "site", {"data": {"spark-defaults.conf": DEFAULTS, "note": "a file"}}),
        ("Secret", "shop", {"stringData": {"password": PASSWORD}}),
    ):
        cluster.kube.create({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **content}, JOBS)
    cluster.submit("configured", with_spark(LOOK), CONFIGURED | {"deps": {"files": [dependency]}})
    cluster.submit("elastic", with_spark("spark.parallelize([0], 1).count()\ntime.sleep(3600)"), ELASTIC)


@pytest.fixture
def seen(cluster):
    cluster.cleaned("configured", "COMPLETED")
    return json.loads(re.search(r"SEEN (.*)", cluster.driver_log("configured"))[1])


def test_both_roles_see_the_defaults_a_secret_and_a_dependency(seen):
    expected = ["70000", "a file", hashlib.sha256(PASSWORD.encode()).hexdigest(), "a dependency"]

    assert (seen["driver"], seen["executor"], seen["beaten"]) == (expected, expected, "spec")


def test_a_property_is_taken_from_a_secret_and_written_nowhere(cluster, seen):
    kinds = (Kind.APPLICATION, Kind.POD, Kind.CONFIG_MAP, Kind.EVENT)
    written = json.dumps([cluster.kube.list(kind, JOBS) for kind in kinds]) + cluster.driver_log("configured")

    assert seen["resolved"] and "it's a" not in written


def test_an_idle_executor_goes_and_status_says_so(cluster):
    def scaled_down():
        status = cluster.status("elastic")
        assert set(status["executorState"].values()) == {"COMPLETED"}
        assert cluster.objects("elastic") == ["elastic-driver"]
        return status

    status = cluster.wait(scaled_down, "the idle executor to go")

    assert status["applicationState"]["state"] == "RUNNING"
    cluster.kube.delete(Kind.APPLICATION, JOBS, "elastic")
