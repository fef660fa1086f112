"""A real Spark Connect server and real PySpark clients. The tests share the server, and run in this order."""

import secrets
import subprocess
from contextlib import contextmanager

import pytest

from ray_operator import Client
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.spark_home import SPARK_4, spark_home
from tests.node import images, node, programs
from tests.node.cluster import JOBS, PATIENCE, SMALL_JVM
from tests.node.isolation import SCRATCH
from tests.support.applications import spark_connect
from tests.support.helm import RELEASE
from tests.support.scene import condition

NAME, POD = "notebook", "notebook-server"
URL = f"sc://{POD}.{JOBS}.svc.cluster.local:15002"
CLIENT = """
import sys
from pyspark.sql import SparkSession
print(SparkSession.builder.remote(sys.argv[1]).getOrCreate().sql(sys.argv[2]).collect()[0][0])
"""
WHERE = "select java_method('java.lang.System', 'getenv', 'SPARK_EXECUTOR_POD_NAME') from range(0, 1, 1, 1)"
SLOW = "select java_method('java.lang.Thread', 'sleep', id + 18000) from range(0, 1, 1, 1)"
DEFAULTS = """
spark.sql.session.timeZone Asia/Tokyo
spark.driver.memory 600m
spark.executor.memory 550m
spark.executor.instances 5
"""
# A view lives in one session. The client waits for a line between making it and reading it.
SESSION = """
import sys
from pyspark.sql import SparkSession
spark = SparkSession.builder.remote(sys.argv[1]).getOrCreate()
spark.range(7).createTempView("mine")
print("open", flush=True)
input()
print(spark.sql(sys.argv[2]).collect()[0][0])
"""


@pytest.fixture(scope="module", autouse=True)
def server(cluster):
    # Clients find the service by its name, as they do in a pod. The mount ends with the node's namespaces.
    (SCRATCH / "resolv.conf").write_text(f"nameserver {node.DNS_ADDRESS}\n")
    programs.run("mount", "--bind", SCRATCH / "resolv.conf", "/etc/resolv.conf")
    files = {"metadata": {"name": "connect-site"}, "data": {"spark-defaults.conf": DEFAULTS}}
    cluster.kube.create({"apiVersion": "v1", "kind": "ConfigMap", **files}, JOBS)
    mount = {"name": "site", "mountPath": "/opt/spark/conf"}
    pod = {
        "serviceAccount": f"{RELEASE}-spark",
        "containers": [{"name": labels.DRIVER_CONTAINER, "volumeMounts": [mount]}],
        "volumes": [{"name": "site", "configMap": {"name": "connect-site"}}],
    }
    small = {"coreRequest": SMALL_JVM["coreRequest"], "memory": None}
    manifest = spark_connect(
        NAME,
        sparkVersion=SPARK_4,
        image=images.SPARK,
        sparkConf={
            f"spark.{role}.extraJavaOptions": SMALL_JVM["javaOptions"] for role in ("driver", "executor")
        },
        # Headless, because the node has no kube-proxy.
        server={**small, "template": {"spec": pod}, "service": {"spec": {"clusterIP": "None"}}},
        executor={**small, "instances": 1},
    )
    cluster.kube.create(manifest, JOBS)
    ready(cluster, run=1)
    yield
    cluster.kube.delete(Kind.CONNECT, JOBS, NAME)
    programs.run("umount", "/etc/resolv.conf")


def status(cluster):
    return cluster.kube.get(Kind.CONNECT, JOBS, NAME)["status"]


def ready(cluster, run):
    def is_ready():
        now = status(cluster)
        assert (now["state"], now["runNumber"]) == ("Ready", run), now
        return now

    return cluster.wait(is_ready, f"server {run} to be ready")


def change(cluster, options):
    annotations = {labels.OURS + name: value for name, value in options.items()}
    cluster.kube.patch(Kind.CONNECT, JOBS, NAME, {"metadata": {"annotations": annotations}})


def objects(cluster, kind=Kind.POD):
    return {each["metadata"]["name"] for each in cluster.kube.list(kind, JOBS, {labels.CONNECT_NAME: NAME})}


@contextmanager
def asking(url, query, program=CLIENT):
    command = [programs.connect_client(), "-c", program, url, query]
    environment = {"PYTHONPATH": str(spark_home().parent), "HOME": str(SCRATCH)}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=environment, text=True, **pipes) as client:
        try:
            yield client
        finally:
            client.kill()


def answer(client):
    output, errors = client.communicate("\n", timeout=PATIENCE)
    assert client.returncode == 0, errors[-3000:]
    return output.strip()


def ask(url, query):
    with asking(url, query) as client:
        return answer(client)


def test_a_query_uses_an_executor_and_the_defaults_in_sparks_own_folder(cluster):
    where_and_when = WHERE.replace(" from ", " || ' ' || current_timezone() from ")

    executor, zone = ask(URL, where_and_when).split()

    assert (objects(cluster), zone) == ({POD, executor}, "Asia/Tokyo")


def test_sizes_in_the_defaults_apply_where_the_spec_names_none(cluster):
    pods = cluster.kube.list(Kind.POD, JOBS, {labels.CONNECT_NAME: NAME})

    limits = sorted(each["spec"]["containers"][0]["resources"]["limits"]["memory"] for each in pods)
    assert limits == [f"{550 + 384}Mi", f"{600 + 384}Mi"]
    assert ask(URL, "select '${spark.driver.memory}'") == "600m"


def test_g13_a_refused_edit_leaves_sessions_alive(cluster):
    def use_account(name):
        edit = {"spec": {"server": {"template": {"spec": {"serviceAccount": name}}}}}
        cluster.kube.patch(Kind.CONNECT, JOBS, NAME, edit)

    with asking(URL, "select count(*) from mine", SESSION) as client:
        assert client.stdout.readline() == "open\n"
        use_account("nobody")
        cluster.wait(
            lambda: "nobody" in condition(status(cluster), "EditNotInForce")["message"], "the refusal"
        )
        assert answer(client) == "7"

    use_account(f"{RELEASE}-spark")
    cluster.wait(lambda: condition(status(cluster), "EditNotInForce").get("status") != "True", "the undo")
    ready(cluster, run=1)


def test_the_same_address_works_after_the_pod_is_deleted(cluster):
    before = objects(cluster)

    cluster.kube.delete(Kind.POD, JOBS, POD)

    failure = ready(cluster, run=2)["lastFailure"]
    assert failure["cause"] == "DriverDeleted" and failure["message"].endswith("the pod was deleted")
    executor = ask(URL, WHERE)
    assert executor not in before and objects(cluster) == {POD, executor}


def test_a_busy_server_stays_up_and_an_idle_one_stops(cluster):
    def page(path):
        return cluster.kube.send("GET", f"{Kind.POD.path(JOBS, POD)}:4040/proxy/api/v1/applications/{path}")

    application = cluster.kube.get(Kind.POD, JOBS, POD)["metadata"]["labels"][labels.SPARK_APP_ID]
    with asking(URL, SLOW) as client:
        cluster.wait(lambda: b"jobId" in page(f"{application}/jobs?status=running")[1], "the query to run")
        change(cluster, {"idle-timeout": "6s"})
        answer(client)

    def stopped():
        idle = condition(status(cluster), "Idle")
        assert idle["status"] == "True", idle
        return not objects(cluster)

    cluster.wait(stopped, "the idle server and its executor to go")
    assert (status(cluster)["runNumber"], objects(cluster, Kind.SERVICE)) == (2, {POD})


def test_a_token_keeps_out_those_who_lack_it_but_not_connect(cluster):
    secret = {"metadata": {"name": NAME}, "stringData": {"token": secrets.token_urlsafe() + "+/="}}
    cluster.kube.create({"apiVersion": "v1", "kind": "Secret", **secret}, JOBS)
    change(cluster, {"idle-timeout": None, "connect-token": NAME})
    ready(cluster, run=3)

    with (
        asking(URL, WHERE) as stranger,
        Client(JOBS, kubeconfig=cluster.control_plane.kubeconfig) as client,
        client.connect(NAME, timeout=PATIENCE) as connection,
    ):
        assert ask(connection.url, WHERE) in objects(cluster) - {POD}
        assert "UNAUTHENTICATED" in stranger.communicate(timeout=PATIENCE)[1]
        assert stranger.returncode


def test_a_delete_leaves_nothing(cluster):
    cluster.kube.delete(Kind.CONNECT, JOBS, NAME)

    kinds = (Kind.POD, Kind.SERVICE, Kind.CONFIG_MAP, Kind.NETWORK_POLICY)
    cluster.wait(lambda: not any(objects(cluster, kind) for kind in kinds), "all its objects to go")
