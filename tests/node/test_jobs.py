"""Real PySpark in containers, from drivers that the operator built."""

import re

import pytest

from ray_operator.model.kinds import Kind
from tests.node import images
from tests.node.cluster import JOBS, with_spark
from tests.support.scene import on_failure

PI = """
    import random

    def hits(seed):
        draw = random.Random(seed).random
        return sum(draw() ** 2 + draw() ** 2 < 1 for _ in range(100_000))

    print("Pi is roughly", 4 * spark.parallelize(range(2), 2).map(hits).sum() / 200_000)
    look = lambda _: (os.environ["GREETING"], open("/notes/note").read())
    print("The executor saw", *spark.parallelize([0], 1).map(look).collect())
    spark.stop()
"""
FOR_THE_EXECUTOR = {
    "volumes": [{"name": "notes", "configMap": {"name": "notes"}}],
    "executor": {
        "env": [{"name": "GREETING", "value": "variable $(SPARK_EXECUTOR_ID)"}],
        "volumeMounts": [{"name": "notes", "mountPath": "/notes"}],
    },
}
ENDLESS = ["bash", "-c", "trap exit TERM; sleep inf & wait"]
# The kubelet starts nothing more until a hook has ended, and this one waits for Spark's port.
SPARK_IS_UP = "(: </dev/tcp/$HOSTNAME/7078) 2>/dev/null"
AWAIT_SPARK = ["bash", "-c", f"until {SPARK_IS_UP}; do sleep 0.2; done"]
OUTLIVE_SPARK = ["bash", "-c", f"{AWAIT_SPARK[2]}; while {SPARK_IS_UP}; do sleep 1; done; sleep 5"]
SIDECARS = [
    {"name": "beside", "command": ENDLESS, "restartPolicy": "Always"},
    {
        "name": "after",
        "command": OUTLIVE_SPARK,
        "lifecycle": {"postStart": {"exec": {"command": AWAIT_SPARK}}},
    },
]
SIDECAR = {"driver": {"sidecars": [each | {"image": images.SPARK} for each in SIDECARS]}}


@pytest.fixture(scope="module", autouse=True)
def jobs(cluster):
    """All at once, so that each one's waits are filled with the others' work."""
    notes = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "notes"}}
    cluster.kube.create({**notes, "data": {"note": "a volume"}}, JOBS)
    cluster.submit("pi", with_spark(PI), FOR_THE_EXECUTOR | SIDECAR)
    cluster.submit("failing", "raise SystemExit(3)", on_failure(retries=1))
    cluster.submit("endless", with_spark("time.sleep(3600)"))


def test_a_suspended_job_leaves_no_pod(cluster):
    cluster.running_executor("endless")

    cluster.edit("endless", suspend=True)

    cluster.cleaned("endless", "SUSPENDED")
    assert cluster.objects("endless") == cluster.objects("endless", Kind.SERVICE) == []


def test_pi_prints_its_result_and_leaves_only_its_driver(cluster):
    cluster.cleaned("pi", "COMPLETED")

    assert float(re.search(r"Pi is roughly (\S+)", cluster.driver_log("pi"))[1]) == pytest.approx(
        3.14, abs=0.02
    )
    assert (cluster.objects("pi"), cluster.objects("pi", Kind.SERVICE)) == (["pi-driver"], [])
    assert cluster.objects("pi", Kind.NETWORK_POLICY) == []


def test_a_volume_and_a_variable_reach_the_executor(cluster):
    cluster.cleaned("pi", "COMPLETED")

    assert "The executor saw ('variable 1', 'a volume')" in cluster.driver_log("pi")


def test_a_sidecar_may_wait_for_spark_and_outlive_it_and_a_native_one_is_stopped(cluster):
    cluster.cleaned("pi", "COMPLETED")

    def ended():
        status = cluster.kube.get(Kind.POD, JOBS, "pi-driver")["status"]
        return status["phase"] == "Succeeded" and status

    status = cluster.wait(ended, "the driver's pod to succeed")
    containers = (*status["initContainerStatuses"], *status["containerStatuses"])
    ends = {each["name"]: each["state"]["terminated"] for each in containers}
    assert ends.keys() == {"beside", "after", "spark-kubernetes-driver"} and ends["after"]["exitCode"] == 0


def test_a_failing_job_retries(cluster):
    status = cluster.cleaned("failing", "FAILED")

    assert status["executionAttempts"] == 2
    (container,) = cluster.kube.get(Kind.POD, JOBS, "failing-driver")["status"]["containerStatuses"]
    assert container["state"]["terminated"]["exitCode"] == 3
