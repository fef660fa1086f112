"""`make test-clients`: real Kueue admits, preempts and resumes our applications."""

from contextlib import ExitStack

import pytest
from kubernetes.utils import parse_quantity

from ray_operator.model.kinds import Kind
from ray_operator.sandbox.control_plane import ControlPlane
from ray_operator.sandbox.operator_process import OperatorProcess
from ray_operator.sandbox.simulator.process import Simulator
from tests.clients_kueue.kueue import GROUP, VERSION, checkout, running_kueue
from tests.support.scene import Scene, condition

API = f"{GROUP}/{VERSION}"
NAMESPACE = "jobs"
POOL = {"pool": "batch"}


@pytest.fixture
def scene(tmp_path):
    """On a control plane of its own, since Kueue's webhooks see every application."""
    source = checkout()
    with ExitStack() as stack:
        plane = stack.enter_context(ControlPlane())
        stack.enter_context(running_kueue(source, plane, tmp_path))
        simulator = stack.enter_context(Simulator(plane))
        operator = stack.enter_context(
            OperatorProcess(plane.operator_kubeconfig, shards=1, dedicated_actors=0)
        )
        plane.client.create_namespace(NAMESPACE)
        create_queue(plane.client)
        yield Scene(plane.client, NAMESPACE, simulator, operator, proxy=None)
        assert operator.logs(level="error") == []


def create_queue(kube):
    """With room for one application of a driver and two executors."""

    def create(kind, name, namespace=None, **fields):
        kube.create({"apiVersion": API, "kind": kind, "metadata": {"name": name}, **fields}, namespace)

    quotas = [{"name": "cpu", "nominalQuota": 3}, {"name": "memory", "nominalQuota": "8Gi"}]
    group = {"coveredResources": ["cpu", "memory"], "flavors": [{"name": "batch", "resources": quotas}]}
    preemption = {"withinClusterQueue": "LowerPriority"}
    create("ResourceFlavor", "batch", spec={"nodeLabels": POOL})
    create(
        "ClusterQueue",
        "all",
        spec={"namespaceSelector": {}, "resourceGroups": [group], "preemption": preemption},
    )
    create("LocalQueue", "spark", NAMESPACE, spec={"clusterQueue": "all"})
    create("WorkloadPriorityClass", "urgent", value=100)


def submit(scene, name, priority=None):
    labels = {f"{GROUP}/queue-name": "spark"} | ({f"{GROUP}/priority-class": priority} if priority else {})
    spec = {role: {"coreRequest": "1"} for role in ("driver", "executor")}
    assert scene.submit(name, labels=labels, spec=spec, run_time="forever")["spec"]["suspend"] is True


def workload_is(scene, name, condition_type, status="True"):
    def found():
        workloads = scene.kube.list((API, "Workload"), NAMESPACE)
        workload = {each["metadata"]["ownerReferences"][0]["name"]: each for each in workloads}[name]
        assert condition(workload["status"], condition_type)["status"] == status, workload["status"]
        return workload["status"]

    return scene.wait(found, f"Kueue to set {condition_type}={status} for {name}")


def assert_pods_are_what_was_admitted(scene, name):
    assignments = workload_is(scene, name, "PodsReady")["admission"]["podSetAssignments"]
    pods = [each["spec"] for each in (scene.find(Kind.POD, f"{name}-driver"), *scene.executors(name))]
    assert [pod["nodeSelector"] for pod in pods] == [POOL] * 3
    # Not memory, since Kueue leaves out Spark's overhead.
    requested = [pod["containers"][0]["resources"]["requests"]["cpu"] for pod in pods]
    reserved = [each["resourceUsage"]["cpu"] for each in assignments]
    assert sum(map(parse_quantity, requested)) == sum(map(parse_quantity, reserved))


def test_kueue_admits_preempts_and_resumes_beside_our_own_queue(scene):
    quota = {"metadata": {"name": "team"}, "spec": {"hard": {"pods": 20}}}
    scene.kube.create({"apiVersion": "v1", "kind": "ResourceQuota", **quota}, NAMESPACE)
    scene.wait(lambda: scene.find(Kind.QUOTA, "team")["status"]["used"], "the quota to be counted")
    scene.submit("ours", run_time="forever")
    scene.running("ours")
    assert scene.find(Kind.APPLICATION, "ours")["status"]["queue"]["admitted"]

    submit(scene, "first")
    scene.running("first")
    assert "queue" not in scene.find(Kind.APPLICATION, "first")["status"]
    assert_pods_are_what_was_admitted(scene, "first")

    submit(scene, "second")
    workload_is(scene, "second", "QuotaReserved", "False")
    scene.reaches("SUSPENDED", "second")
    assert scene.objects("second") == []

    submit(scene, "urgent", priority="urgent")
    workload_is(scene, "first", "Preempted")
    scene.reaches("SUSPENDED", "first")
    scene.emptied("first")
    scene.running("urgent")
    assert scene.runs("second") == []

    scene.delete(Kind.APPLICATION, "second")
    scene.end("urgent", exit_code=1)
    assert condition(workload_is(scene, "urgent", "Finished"), "Finished")["reason"] == "Failed"
    scene.running("first")
    assert_pods_are_what_was_admitted(scene, "first")
    scene.end("first")

    assert condition(workload_is(scene, "first", "Finished"), "Finished")["reason"] == "Succeeded"
    # Kueue edits the spec at each admission and eviction, and none of that may start a run.
    assert [len(scene.runs(name)) for name in ("first", "urgent")] == [2, 1]
