"""Real JVMs that run out of heap."""

import pytest

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.node.cluster import JOBS, with_spark

# With a heap of 512 MiB the old generation holds 341, and with 768 it holds 512.
IN_THE_DRIVER = "spark._jvm.java.nio.ByteBuffer.allocate(400 << 20); print('It fitted')"
IN_AN_EXECUTOR = """
    from pyspark.sql import SparkSession
    size = "cast(id as int) + 400 * 1024 * 1024"
    query = f"select java_method('java.nio.ByteBuffer', 'allocate', {size}) from range(0, 1, 1, 1)"
    print(SparkSession(spark).sql(query).collect(), "It fitted")
"""
JOB = {
    "sparkConf": {"spark.task.maxFailures": "1"},
    "restartPolicy": {"onFailureRetryInterval": 1},
}


@pytest.fixture(scope="module", autouse=True)
def jobs(cluster):
    programs = {"driver": with_spark(IN_THE_DRIVER), "executor": with_spark(IN_AN_EXECUTOR), "bug": "1 / 0"}
    for name, program in programs.items():
        cluster.submit(f"heap-{name}", program, {**JOB, "suspend": True})
        changes = {
            "metadata": {"annotations": {labels.OURS + "oom-retries": "2"}},
            "spec": {"suspend": False},
        }
        cluster.kube.patch(Kind.APPLICATION, JOBS, f"heap-{name}", changes)


def test_an_ordinary_bug_is_not_retried(cluster):
    status = cluster.cleaned("heap-bug", "FAILED")
    assert status["runNumber"] == 1 and "recovery" not in status


@pytest.mark.parametrize("role", ["driver", "executor"])
def test_a_job_that_runs_out_of_heap_succeeds_with_more(cluster, role):
    cluster.wait(lambda: cluster.status(f"heap-{role}")["runNumber"] > 1, "a second attempt")
    cluster.wait(lambda: "It fitted" in cluster.driver_log(f"heap-{role}"), "the job to get through")

    assert cluster.cleaned(f"heap-{role}", "COMPLETED")["recovery"] == {
        "oomRetries": 1,
        "memory": {f"{role}.memory": "768m"},
    }
