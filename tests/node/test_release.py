"""The release from install to uninstall, while one job runs through it all. The tests run in this order."""

import contextlib
import secrets
from pathlib import Path

import psutil
import pytest

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.client import SECRET
from tests.node import images
from tests.node.cluster import HOME, JOBS, with_spark
from tests.support.helm import RELEASE

pytestmark = pytest.mark.last

TICKING = """
    while True:
        executor = spark.parallelize([0], 1).map(lambda _: os.uname().nodename).collect()[0]
        print("A task ran on", executor, flush=True)
        time.sleep(3)
"""
TOKEN = {
    "apiVersion": "v1",
    "kind": "Secret",
    "metadata": {"name": "ray"},
    "stringData": {"auth_token": secrets.token_hex(16)},
}
RAY_HEAD = """
import os, signal, socket, sys
from ray_operator.runtime.local_ray import ray_session
with ray_session("", socket.gethostbyname(os.uname().nodename) + ":6379"):
    print("up", file=sys.stderr)
    signal.pause()
"""


@pytest.fixture(scope="module")
def survivor(cluster):
    """The identity of a running job's driver."""
    cluster.submit("survivor", with_spark(TICKING))
    cluster.running_executor("survivor")
    return driver_uid(cluster)


def driver_uid(cluster):
    driver = cluster.kube.get(Kind.POD, JOBS, "survivor-driver")
    assert driver["status"]["phase"] == "Running" and "deletionTimestamp" not in driver["metadata"]
    return driver["metadata"]["uid"]


def head(cluster):
    (pod,) = cluster.operator_pods("controller")
    return pod["metadata"]


def pods_with_shards():
    """We see every container's processes, and their pods' names through their root folders."""
    for process in psutil.process_iter(["cmdline"]):
        if "".join(process.info["cmdline"] or ()).startswith("ray::Shard"):
            with contextlib.suppress(OSError):
                yield Path(f"/proc/{process.pid}/root/etc/hostname").read_text().strip()


def wait_for_a_shard_on_the_worker(cluster):
    (worker,) = cluster.operator_pods("worker")
    expected = [head(cluster)["name"], worker["metadata"]["name"]]
    cluster.wait(lambda: sorted(pods_with_shards()) == expected, "a shard on the head and one on the worker")


def start_ray_cluster(cluster):
    """A head that is no part of the release. Returns its address."""
    container = {
        "name": "head",
        "image": images.OPERATOR,
        "command": ["python3", "-c", RAY_HEAD],
        "env": [{"name": "RAY_AUTH_TOKEN", "value": TOKEN["stringData"]["auth_token"]}],
    }
    pod = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "ray"},
        "spec": {"containers": [container]},
    }
    cluster.kube.create(pod, JOBS)
    cluster.wait(lambda: "up" in cluster.log("ray").splitlines(), "the Ray head")
    return cluster.kube.get(Kind.POD, JOBS, "ray")["status"]["podIP"] + ":6379"


def replace_executor(cluster):
    old = cluster.running_executor("survivor")
    cluster.kube.delete(Kind.POD, JOBS, old, grace_seconds=1)
    return cluster.running_executor("survivor", other_than=old)


def assert_still_followed(cluster, survivor):
    executor = replace_executor(cluster)
    cluster.wait(lambda: cluster.status("survivor")["executorState"][executor] == "RUNNING", "news in status")
    assert driver_uid(cluster) == survivor
    assert cluster.status("survivor")["executionAttempts"] == 1


def test_the_install_brings_up_a_head_and_a_worker_without_credentials(cluster):
    wait_for_a_shard_on_the_worker(cluster)

    (worker,) = cluster.operator_pods("worker")
    assert [volume["name"] for volume in worker["spec"]["volumes"]] == ["ray-tmp", "ray-shm"]


def test_a_job_survives_the_deletion_of_the_head(cluster, survivor):
    old = head(cluster)

    cluster.kube.delete(Kind.POD, HOME, old["name"])

    cluster.wait(
        lambda: cluster.operator_pods("controller")[0]["metadata"]["uid"] != old["uid"], "a new head"
    )
    wait_for_a_shard_on_the_worker(cluster)
    assert_still_followed(cluster, survivor)


def test_a_job_and_the_token_survive_an_upgrade(cluster, survivor):
    def token():
        return cluster.kube.get(SECRET, HOME, f"{RELEASE}-ray-token")["data"]

    old, old_token = head(cluster), token()

    # To the chart's default shape, so that it has run as well.
    cluster.upgrade({"ray": {"workers": {"replicas": 0}}})

    cluster.wait(lambda: not cluster.kube.find(Kind.POD, HOME, old["name"]), "the old head to go")
    assert token() == old_token
    assert_still_followed(cluster, survivor)


def test_a_job_survives_a_move_to_an_existing_ray_cluster(cluster, survivor):
    address = start_ray_cluster(cluster)
    peers = [{"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": JOBS}}}]
    cluster.kube.create(TOKEN, HOME)

    cluster.upgrade(
        {"ray": {"address": address, "existingSecret": "ray"}, "networkPolicy": {"rayFrom": peers}}
    )

    expected = ["ray", head(cluster)["name"]]
    cluster.wait(lambda: sorted(pods_with_shards()) == expected, "a shard on that cluster's own node")
    assert_still_followed(cluster, survivor)


def test_an_uninstall_is_clean_and_leaves_the_job_running(cluster, survivor):
    def finalizers():
        return cluster.kube.get(Kind.APPLICATION, JOBS, "survivor")["metadata"].get("finalizers", [])

    assert finalizers() == [labels.FINALIZER]

    cluster.helm("uninstall")
    cluster.kube.delete(SECRET, HOME, "ray")

    assert finalizers() == []
    kept = [(kind, JOBS, f"{RELEASE}-spark") for kind in ("Role", "RoleBinding", "ServiceAccount")]
    cluster.wait(lambda: objects_of_the_release(cluster.kube) == kept, "only the Spark account to be left")
    executor = replace_executor(cluster)
    cluster.wait(
        lambda: f"A task ran on {executor}" in cluster.driver_log("survivor"), "work on a new executor"
    )
    assert driver_uid(cluster) == survivor


def objects_of_the_release(kube):
    """Of every kind that the API server has: what bears the release's label, or is in its namespace."""
    groups = [
        f"/apis/{each['preferredVersion']['groupVersion']}" for each in kube.request("GET", "/apis")["groups"]
    ]
    found = set()
    for group in ("/api/v1", *groups):
        for resource in kube.request("GET", group)["resources"]:
            if "watch" not in resource["verbs"] or resource["kind"] == "Event":
                continue
            for item in kube.request("GET", f"{group}/{resource['name']}")["items"]:
                metadata = item["metadata"]
                labelled = metadata.get("labels", {}).get("app.kubernetes.io/instance") == RELEASE
                at_home = metadata.get("namespace") == HOME
                if labelled or (at_home and metadata["name"] not in ("default", "kube-root-ca.crt")):
                    found.add((resource["kind"], metadata.get("namespace", ""), metadata["name"]))
    return sorted(found)
