"""Servers get what applications have, and what client mode allows, on a real API server."""

import pytest

from ray_operator import Client, InvalidError
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.e2e.test_queue import create, quota
from tests.spark.building import load_properties, spark_container
from tests.support.applications import simulated, spark_connect
from tests.support.scene import condition
from tests.support.server_fields import missing_fields

NAME, POD = "notebook", "notebook-server"
K = "spark.kubernetes."
UNSIZED = {"cores": None, "memory": None}
SIZES = "spark.driver.memory 2g\nspark.executor.memory 16g\nspark.executor.instances 3\n"


def submit(scene, tags=None, **spec):
    manifest = spark_connect(NAME, **spec)
    manifest["metadata"]["labels"] = tags
    scene.kube.create(manifest, scene.namespace)


def status(scene):
    return scene.find(Kind.CONNECT, NAME)["status"]


def ready(scene, executors=2, run=1):
    def is_ready():
        now = status(scene)
        assert (now["state"], now["runNumber"], now["executors"]) == ("Ready", run, {"running": executors}), (
            now
        )
        return now

    return scene.wait(is_ready, "the server to be ready")


def says(scene, condition_type, words):
    def with_words():
        found = condition(status(scene), condition_type)
        assert found["status"] == "True" and words in found["message"], found
        return found

    found = scene.wait(with_words, f"{condition_type} to mention {words!r}")
    assert missing_fields(found["message"]) == []
    return found


def edit(scene, **spec):
    scene.kube.patch(Kind.CONNECT, scene.namespace, NAME, {"spec": spec})


def mounting(name, path):
    container = {"name": "spark", "volumeMounts": [{"name": "files", "mountPath": path}]}
    pod = {"containers": [container], "volumes": [{"name": "files", "configMap": {"name": name}}]}
    return {"template": {"spec": pod}}


def executors(scene):
    return scene.kube.list(Kind.POD, scene.namespace, {labels.SPARK_ROLE: "executor"})


def memory_of(pod):
    return spark_container(pod)["resources"]["limits"]["memory"]


def test_following_the_advice_starts_the_server(scene):
    key = f"{K}authenticate.driver.serviceAccountName"
    scene.kube.create(
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "spark"}}, scene.namespace
    )
    submit(scene, sparkConf={key: "spark"})

    says(scene, "Waiting", "use spec.server.template.spec.serviceAccountName")
    edit(scene, sparkConf={key: None}, server={"template": {"spec": {"serviceAccountName": "spark"}}})

    ready(scene)
    assert scene.find(Kind.POD, POD)["spec"]["serviceAccountName"] == "spark"


def test_files_of_its_own_pod_are_used(scene):
    template = '{"metadata": {"labels": {"from": "file"}}, "spec": {"containers": [{"name": "executor"}]}}'
    create(scene.kube, scene.namespace, Kind.CONFIG_MAP, "templates", data={"executor.yaml": template})
    conf = {"spark.jars": "/opt/extra/catalog.jar", f"{K}executor.podTemplateFile": "/mnt/executor.yaml"}
    submit(scene, sparkConf=conf, server=mounting("templates", "/mnt"))

    ready(scene)

    assert [each["metadata"]["labels"]["from"] for each in executors(scene)] == ["file", "file"]
    (files,) = scene.kube.list(Kind.CONFIG_MAP, scene.namespace, {labels.CONNECT_NAME: NAME})
    assert conf.items() <= load_properties(files["data"]["spark.properties"]).items()
    scene.delete(Kind.CONNECT, NAME)
    scene.wait(lambda: not executors(scene), "the executors to go")


def submit_with_defaults(scene):
    submit(scene, server=UNSIZED | mounting("site", "/opt/spark/conf"), executor=UNSIZED)


def set_defaults(scene, text):
    create(scene.kube, scene.namespace, Kind.CONFIG_MAP, "site", data={"spark-defaults.conf": text})


def test_sizes_in_its_defaults_reach_the_pods_and_the_ticket(scene):
    quota(scene.kube, scene.namespace, {"cpu": "10"})
    submit_with_defaults(scene)
    says(scene, "Waiting", "configmap site")
    set_defaults(scene, SIZES)

    ticket = ready(scene, executors=3)["queue"]

    assert memory_of(scene.find(Kind.POD, POD)) == "2432Mi"
    assert {memory_of(each) for each in executors(scene)} == {"18022Mi"}
    assert (ticket["executors"], ticket["executor"]["containers"][0]["limits"]) == (3, {"memory": "18022Mi"})


def test_g14_a_limit_judges_the_sizes_in_its_defaults(scene):
    create(scene.kube, scene.namespace, Kind.POLICY, "rules", spec={"limits": {"maxMemory": "4g"}})
    scene.wait(lambda: scene.find(Kind.POLICY, "rules").get("status"), "the policy to be seen")
    set_defaults(scene, SIZES)
    submit_with_defaults(scene)

    says(scene, "Waiting", "spark-defaults.conf[spark.executor.memory]: makes a pod of 18022Mi")

    assert scene.find(Kind.POD, POD) is None


@pytest.mark.parametrize(
    ("server", "words"),
    [
        ({"cores": 40}, "quota compute"),
        ({"template": {"spec": {"serviceAccountName": "nobody"}}}, "nobody"),
    ],
)
def test_g13_an_edit_that_cannot_start_leaves_the_server_running(scene, control_plane, server, words):
    quota(scene.kube, scene.namespace, {"cpu": "4"})
    submit(scene, executor={"instances": 1})
    ready(scene, executors=1)
    before = scene.find(Kind.POD, POD)["metadata"]

    edit(scene, server=server)

    says(scene, "EditNotInForce", words)
    with (
        Client(scene.namespace, kubeconfig=control_plane.kubeconfig) as client,
        pytest.raises(InvalidError, match=words),
    ):
        client.resources("sparkconnect").wait(NAME, timeout=60)
    ready(scene, executors=1)
    after = scene.find(Kind.POD, POD)["metadata"]
    assert after["uid"] == before["uid"] and "deletionTimestamp" not in after
    edit(scene, server={"cores": 2, "template": None})
    ready(scene, executors=1, run=2)


def test_a_refused_template_is_named_and_its_dry_run_is_not(scene):
    submit(scene, server={"template": {"spec": {"dnsPolicy": "Odd"}}})

    def refused():
        message = condition(status(scene), "Waiting")["message"]
        assert "spec.server.template: spec.dnsPolicy: Unsupported" in message and "dry-run" not in message
        return message

    scene.wait(refused, "the refusal")


@pytest.mark.parametrize("cores", [1, 2], ids=["service alone", "pod too"])
@pytest.mark.parametrize(
    ("service", "words"),
    [
        ({"spec": {"type": "Nodeport"}}, 'Unsupported value: "Nodeport"'),
        (
            {"spec": {"type": "NodePort", "ports": [{"port": 15002, "nodePort": 80}]}},
            "not in the valid range",
        ),
        ({"spec": {"type": "LoadBalancer"}}, "exceeded quota: compute"),
        ({"metadata": {"name": "front"}, "spec": {"type": "Nodeport"}}, 'Unsupported value: "Nodeport"'),
        ({"metadata": {"name": "theirs"}}, "service theirs does not belong to this resource"),
        ({"metadata": {"name": "Front"}}, "spec.server.service.metadata.name"),
    ],
)
def test_g13_a_refused_edit_of_the_service_changes_nothing(scene, control_plane, service, words, cores):
    def pod_and_service():
        return scene.find(Kind.POD, POD)["metadata"]["uid"], scene.find(Kind.SERVICE, POD)

    quota(scene.kube, scene.namespace, {"services.loadbalancers": "0"})
    create(scene.kube, scene.namespace, Kind.SERVICE, "theirs", spec={"ports": [{"port": 80}]})
    submit(scene, server={"cores": 1})
    ready(scene)
    before = pod_and_service()

    edit(scene, server={"cores": cores, "service": service})

    with Client(scene.namespace, kubeconfig=control_plane.kubeconfig) as client:
        servers = client.resources("sparkconnect")
        with pytest.raises(InvalidError, match=f"is Ready, but the edit is not in force: .*{words}"):
            servers.wait(NAME, timeout=60)
        assert ready(scene)["observedGeneration"] == 1 and pod_and_service() == before
        edit(scene, server={"service": None})
        edit(scene, server={"service": {"metadata": {"labels": {"a": "b"}}}})
        servers.wait(NAME, timeout=60)
    scene.wait(lambda: "a" in scene.find(Kind.SERVICE, POD)["metadata"]["labels"], "the service to change")
    ready(scene, run=cores)


def test_executors_that_keep_dying_are_reported(scene, control_plane):
    dying = simulated(run_time="200ms", exit_codes=137, exit_reason="OOMKilled")
    submit(scene, executor={"instances": 1, "template": {"metadata": {"annotations": dying}}})

    def reported():
        trouble = condition(status(scene), "ExecutorTrouble")
        assert (trouble["status"], trouble["reason"]) == ("True", "ExecutorsFailing"), trouble
        return trouble["message"]

    message = scene.wait(reported, "the trouble to show")

    scene.wait(lambda: "SparkExecutorFailed" in scene.reasons(NAME), "the event")
    events = " ".join(each["message"] for each in scene.kube.events(scene.namespace, NAME))
    with Client(scene.namespace, kubeconfig=control_plane.kubeconfig) as client:
        explained = str(client.resources("sparkconnect").explain(NAME))
    assert "spec.sparkConf[spark.executor.memoryOverhead]" in events and "memory" in explained
    assert missing_fields(f"{message} {events} {explained}") == []


@pytest.mark.parametrize("cause", ["Unschedulable", "Queued"])
def test_a_wait_for_room_ends_at_the_capacity_timeout(scene, cause):
    server = {"template": {"metadata": {"annotations": simulated(unschedulable=True)}}}
    if cause == "Queued":
        quota(scene.kube, scene.namespace, {"cpu": "3"})
        scene.start()
    submit(scene, annotations={labels.OURS + "capacity-timeout": "1s"}, server=server)

    failure = scene.wait(lambda: status(scene)["lastFailure"], "the wait to be given up")

    assert failure["cause"] == cause and status(scene)["state"] == "NotReady"


def test_the_kueue_label_leaves_the_quota_to_kueue(scene):
    quota(scene.kube, scene.namespace, {"cpu": "4"})
    scene.start()
    scene.submit("earlier", executors=2)
    scene.waits_for("", "earlier")

    submit(scene, {"kueue.x-k8s.io/queue-name": "team"}, executor={"instances": 1})

    pod = scene.wait(lambda: scene.find(Kind.POD, POD), "the server to pass the line")
    assert "queue" not in status(scene) and "kueue.x-k8s.io/queue-name" not in pod["metadata"]["labels"]
