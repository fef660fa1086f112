"""With the chart's defaults, a job or server that names no service account gets one that can run Spark."""

import pytest

from ray_operator.model.kinds import Kind
from tests.chart.rendering import of_kind, settings_of
from tests.support.applications import spark_connect
from tests.support.helm import render

CHARTS = "spark-operator-spark"


@pytest.fixture
def install(kube, namespace):
    """Makes the chart's objects for drivers, and returns the chart's setting."""

    def run():
        manifests = render({"spark": {"jobNamespaces": [namespace]}}, "default")
        for each in of_kind(manifests, "ServiceAccount", "Role", "RoleBinding"):
            if each["metadata"]["name"] == CHARTS:
                kube.create(each)
        return {"fallback_service_account": settings_of(manifests).fallback_service_account}

    return run


def let_default_use(kube, namespace, *resources):
    rbac = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": "default"}}
    rules = [{"apiGroups": [""], "resources": resources, "verbs": ["*"]}]
    kube.create(rbac | {"kind": "Role", "rules": rules}, namespace)
    group = {"kind": "Group", "name": f"system:serviceaccounts:{namespace}"}
    binding = {"kind": "RoleBinding", "roleRef": {"kind": "Role", "name": "default"}, "subjects": [group]}
    kube.create(rbac | binding, namespace)


def account_of(scene, pod):
    return scene.wait(lambda: scene.find(Kind.POD, pod), pod)["spec"]["serviceAccountName"]


@pytest.mark.parametrize(
    ("granted", "expected"),
    [((), CHARTS), (("pods",), CHARTS), (("pods", "configmaps"), "default")],
    ids=["nothing", "too-little", "enough"],
)
def test_the_charts_account_serves_unless_default_can_run_spark(
    scene_with, install, kube, namespace, granted, expected
):
    if granted:
        let_default_use(kube, namespace, *granted)
    scene = scene_with(**install())

    scene.start()
    kube.create(spark_connect("sql"), namespace)

    assert [account_of(scene, pod) for pod in ("job-driver", "sql-server")] == [expected] * 2


def test_a_job_that_chose_its_account_or_needs_none_keeps_it(scene_with, install):
    scene = scene_with(**install())

    scene.submit("named", spec={"driver": {"template": {"spec": {"serviceAccountName": "default"}}}})
    scene.submit("alone", spec={"driver": {"kubernetesMaster": "local[2]"}})

    assert [account_of(scene, f"{name}-driver") for name in ("named", "alone")] == ["default"] * 2


def test_a_namespace_without_the_charts_account_keeps_default(scene_with):
    scene = scene_with(fallback_service_account=CHARTS)

    scene.start()

    assert account_of(scene, "job-driver") == "default"


def test_g2_what_runs_as_default_is_not_restarted(scene, scene_with, install, kube, namespace):
    def pods():
        return [scene.find(Kind.POD, name)["metadata"] for name in ("job-driver", "sql-server")]

    def server():
        return kube.get(Kind.CONNECT, namespace, "sql").get("status", {})

    scene.start()
    kube.create(spark_connect("sql"), namespace)
    scene.wait(lambda: server().get("state") == "Ready", "the server")
    before = pods()

    scene = scene_with(**install())
    scene.start("later")
    scene.annotate("job", {"ray-operator.dev/reconcile": "now"})
    scene.wait(lambda: scene.status().get("reconcile"), "a pass")

    assert (account_of(scene, "later-driver"), pods(), server()["state"]) == (CHARTS, before, "Ready")
