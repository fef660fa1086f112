"""Resizing, and Spark's other allocators, on a real API server with the chart's roles."""

import pytest

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.spark.building import spark_container

K = "spark.kubernetes."


def test_executors_are_limited_to_more_than_they_request_and_their_policy_goes_with_them(scene):
    executor = {"memory": "2g", "memoryLimit": "8g", "cores": 1, "coreLimit": "1"}
    scene.start(spec={"sparkVersion": "4.3.0", "executor": executor})

    def resized():
        found = [spark_container(pod)["resources"] for pod in scene.executors()]
        assert [(e["requests"]["memory"], e["limits"]["memory"]) for e in found] == [("2432Mi", "8Gi")] * 2
        return True

    scene.wait(resized, "both limits to rise")
    assert len(scene.objects("job", [Kind.NETWORK_POLICY])) == 1

    scene.end()

    scene.cleaned()
    assert scene.objects("job", [Kind.NETWORK_POLICY]) == []


@pytest.mark.parametrize(
    ("allocator", "kind", "is_announced"),
    [("statefulset", Kind.STATEFUL_SET, True), ("deployment", Kind.DEPLOYMENT, False)],
)
def test_g4_executors_of_a_set_are_counted_and_go_with_their_set(scene, allocator, kind, is_announced):
    """The test stands in for Spark and the set's controller. An older operator's driver announces no set."""
    conf = {f"{K}allocation.pods.allocator": allocator} if is_announced else {}
    scene.start(executors=1, spec={"sparkConf": conf})
    driver, (model,) = scene.find(Kind.POD, "job-driver")["metadata"], scene.executors()
    tags = model["metadata"]["labels"] | {labels.SPARK_EXECUTOR_ID: "EXECID"}

    pod = {"containers": [{"name": "a", "image": "a"}]}
    of_a_set = {"selector": {"matchLabels": tags}, "template": {"metadata": {"labels": tags}, "spec": pod}}

    def create(kind_name, name, owner):
        is_pod = kind_name == "Pod"
        manifest = {
            "apiVersion": "v1" if is_pod else "apps/v1",
            "kind": kind_name,
            "metadata": {"name": name, "labels": tags if is_pod else {}, "ownerReferences": owner},
            "spec": pod if is_pod else of_a_set,
        }
        uid = scene.kube.create(manifest, scene.namespace)["metadata"]["uid"]
        reference = {"apiVersion": manifest["apiVersion"], "kind": kind_name, "name": name, "uid": uid}
        return [reference | {"controller": True}]

    by_driver = [{"apiVersion": "v1", "kind": "Pod", "name": driver["name"], "uid": driver["uid"]}]
    for name, owner in ((f"spark-{allocator[0]}-{tags[labels.SPARK_APP_ID]}-0", by_driver), ("foreign", [])):
        parent = create(kind.value, name, owner)
        if kind is Kind.DEPLOYMENT:
            parent = create("ReplicaSet", f"{name}-1a2b", parent)
        for number in range(2):
            create("Pod", f"{name}-{number}", parent)
    scene.wait(lambda: len(scene.status()["executorState"]) == 3, "the set's pods to be counted")

    scene.end(exit_code=1)

    scene.cleaned("FAILED")
    assert scene.objects(kinds=[kind]) == [f"{kind}/foreign"]
    assert [pod["metadata"]["name"] for pod in scene.executors()] == ["foreign-0", "foreign-1"]
    assert scene.find(Kind.POD, "job-driver")
