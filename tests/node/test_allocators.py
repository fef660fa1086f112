"""A real driver that gets its executors from a StatefulSet, and dies without removing it."""

from ray_operator.model.kinds import Kind
from tests.node.cluster import JOBS, RELEASE, with_spark

RBAC = "rbac.authorization.k8s.io"
CRASH = """
    print("Counted", spark.parallelize([0], 1).count(), flush=True)
    spark._jvm.Runtime.getRuntime().halt(3)
"""


def test_g4_a_statefulset_and_its_executors_go_when_the_run_fails(cluster):
    rule = {"apiGroups": ["apps"], "resources": ["statefulsets", "statefulsets/scale"], "verbs": ["*"]}
    binding = {
        "roleRef": {"apiGroup": RBAC, "kind": "Role", "name": "sets"},
        "subjects": [{"kind": "ServiceAccount", "name": f"{RELEASE}-spark"}],
    }
    for kind, content in (("Role", {"rules": [rule]}), ("RoleBinding", binding)):
        manifest = {"apiVersion": f"{RBAC}/v1", "kind": kind, "metadata": {"name": "sets"}}
        cluster.kube.create(manifest | content, JOBS)
    conf = {"spark.kubernetes.allocation.pods.allocator": "statefulset"}

    cluster.submit("in-a-set", with_spark(CRASH), {"sparkConf": conf})

    status = cluster.cleaned("in-a-set", "FAILED")
    assert "Counted 1" in cluster.driver_log("in-a-set")
    assert [name[:8] for name in status["executorState"]] == ["spark-s-"]
    assert (cluster.objects("in-a-set"), cluster.kube.list(Kind.STATEFUL_SET, JOBS)) == (
        ["in-a-set-driver"],
        [],
    )
