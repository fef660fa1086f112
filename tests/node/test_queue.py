"""Real Spark under a real quota."""

import pytest

from ray_operator.model.kinds import Kind
from tests.node.cluster import JOBS, with_spark

pytestmark = pytest.mark.last

SUM = with_spark("print('The sum is', spark.parallelize(range(10), 1).sum())")
BURST = {role: {"priorityClassName": "burst"} for role in ("driver", "executor")}
# Newer drivers count each refused executor as a failure, and soon give up.
PATIENT = {"sparkConf": {"spark.executor.maxNumFailures": "100000"}}


def test_g11_a_burst_that_deadlocks_without_the_queue_finishes_with_it(cluster):
    kube, names = cluster.kube, ("burst-a", "burst-b")
    kube.create(
        {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "burst"}}
    )
    # The scope keeps other tests' pods out of it.
    scope = {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": ["burst"]}]}
    spec = {"hard": {"pods": "2"}, "scopeSelector": scope}
    kube.create({"apiVersion": "v1", "kind": Kind.QUOTA, "metadata": {"name": "burst"}, "spec": spec}, JOBS)
    cluster.upgrade({"settings": {"queueing": False}})
    for name in names:
        cluster.submit(name, SUM, BURST | PATIENT)

    for name in names:
        cluster.wait(lambda name=name: "exceeded quota" in cluster.driver_log(name), f"{name} to be refused")
        assert cluster.objects(name) == [f"{name}-driver"]

    for name in names:
        cluster.edit(name, suspend=True)
    cluster.upgrade({"settings": {"queueing": True}})
    for name in names:
        cluster.cleaned(name, "SUSPENDED")
    for name in names:
        cluster.edit(name, suspend=False)
    for name in names:
        cluster.wait(lambda name=name: "The sum is 45" in cluster.driver_log(name), f"{name} to finish")
        cluster.cleaned(name, "COMPLETED")
