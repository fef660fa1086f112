"""SparkConnect on a real API server, with the chart's roles. Nodes and Spark are simulated."""

import pytest

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.client import RequestError
from tests.support.applications import spark_connect
from tests.support.pods import config_map, plain_pod, wait_for_phase
from tests.support.scene import condition

NAME, SERVER = "notebook", "notebook-server"


def ready(scene, executors):
    def is_ready():
        status = scene.find(Kind.CONNECT, NAME)["status"]
        assert (status["state"], status["executors"]) == ("Ready", {"running": executors}), status
        return status

    return scene.wait(is_ready, "the server to be ready")


def test_a_server_starts_from_a_lax_manifest_keeps_its_address_and_leaves_nothing(scene):
    def service_after(given, has_changed):
        scene.kube.patch(Kind.CONNECT, scene.namespace, NAME, {"spec": {"server": {"service": given}}})
        scene.wait(lambda: has_changed(scene.find(Kind.SERVICE, SERVER)), "the service to change")
        return scene.find(Kind.SERVICE, SERVER)["spec"]

    scene.kube.create(
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "own"}}, scene.namespace
    )
    # Only containers have the last two keys.
    security = {"runAsUser": 185, "allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    role = {"template": {"spec": {"serviceAccount": "own", "containers": [], "securityContext": security}}}
    scene.kube.create(spark_connect(NAME, server=role, executor=role), scene.namespace)

    status, pod = ready(scene, executors=2), scene.find(Kind.POD, SERVER)
    assert status["server"] == {"podName": SERVER, "podIp": pod["status"]["podIP"], "serviceName": SERVER}
    assert condition(status, "ServerPodReady")["status"] == "True"
    assert status["startTime"] <= status["lastUpdateTime"]
    assert (pod["spec"]["serviceAccountName"], pod["spec"]["securityContext"]) == ("own", {"runAsUser": 185})

    first = scene.find(Kind.SERVICE, SERVER)["spec"]
    opened = service_after({"spec": {"type": "NodePort"}}, lambda each: each["spec"]["type"] == "NodePort")
    noted = service_after(
        {"metadata": {"annotations": {"a": "1"}}}, lambda each: "a" in each["metadata"]["annotations"]
    )
    closed = service_after(None, lambda each: "a" not in each["metadata"]["annotations"])
    assert (opened["clusterIP"], [each["port"] for each in opened["ports"]]) == (first["clusterIP"], [15002])
    assert (noted, closed) == (opened, first)
    assert ready(scene, executors=2)["run"] == status["run"]

    scene.delete(Kind.CONNECT, NAME)
    scene.emptied()


def test_a_server_of_kubeflows_is_adopted_and_keeps_running(scene):
    def create(manifest, owner, tags):
        reference = {key: owner[key] for key in ("apiVersion", "kind")}
        reference |= {"name": owner["metadata"]["name"], "uid": owner["metadata"]["uid"], "controller": True}
        manifest["metadata"] |= {"labels": {labels.CONNECT_NAME: NAME} | tags, "ownerReferences": [reference]}
        return scene.kube.create(manifest, scene.namespace)

    scene.operator.stop()
    resource = scene.kube.create(spark_connect(NAME), scene.namespace)
    tags = {labels.LAUNCHED: "true", labels.SPARK_ROLE: "connect-server", "spark-version": "4.0.1"}
    pod = create(plain_pod(SERVER, {"restartPolicy": "Always"}), resource, tags)
    create(plain_pod(f"{NAME}-exec-1"), pod, {labels.LAUNCHED: "true", labels.SPARK_ROLE: "executor"})
    create(config_map(f"{NAME}-conf"), resource, {labels.CREATED: "true"})
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": SERVER}}
    service["spec"] = {"selector": tags, "ports": [{"name": "spark-connect-server", "port": 15002}]}
    address = create(service, resource, {labels.CREATED: "true"})["spec"]["clusterIP"]
    theirs = {"state": "Ready", "server": {"podName": SERVER, "serviceName": SERVER}}
    scene.kube.patch_status(Kind.CONNECT, scene.namespace, NAME, theirs)
    for name in (SERVER, f"{NAME}-exec-1"):
        wait_for_phase(scene.kube, scene.namespace, name, "Running")
    before = scene.objects()

    scene.operator.start()

    assert ready(scene, executors=1)["run"]["driverUID"] == pod["metadata"]["uid"]
    scene.wait(
        lambda: "spark-version" not in scene.find(Kind.SERVICE, SERVER)["spec"]["selector"], "our selector"
    )
    assert (scene.objects(), scene.find(Kind.SERVICE, SERVER)["spec"]["clusterIP"]) == (before, address)
    scene.delete(Kind.CONNECT, NAME)
    scene.emptied()


@pytest.mark.parametrize(
    ("spec", "field"), [({"server": None}, "spec.server"), ({"sparkConf": {"a": 1}}, "spec.sparkConf.a")]
)
def test_what_would_break_the_sdks_list_for_everyone_is_refused(kube, spec, field):
    with pytest.raises(RequestError, match=f"{field}: "):
        kube.create(spark_connect(NAME, **spec), "default", dryRun="All")
