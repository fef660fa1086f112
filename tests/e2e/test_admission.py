"""Jobs that the API server's validation and admission plugins have something against."""

import pytest

from ray_operator import Client
from ray_operator.model.kinds import Kind
from tests.support.scene import condition

QUOTA = ("v1", "ResourceQuota")
UNPRIVILEGED = {
    "runAsNonRoot": True,
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "seccompProfile": {"type": "RuntimeDefault"},
}


def add(scene, kind, spec):
    scene.kube.create(
        {"apiVersion": "v1", "kind": kind, "metadata": {"name": "team"}, "spec": spec}, scene.namespace
    )


def demand_cpu_limits(scene):
    hard = {"limits.cpu": "20"}
    add(scene, "ResourceQuota", {"hard": hard})
    # The sandbox runs no quota controller.
    scene.kube.patch_status(QUOTA, scene.namespace, "team", {"hard": hard, "used": {"limits.cpu": "0"}})


def default_to_two_cores(scene):
    add(scene, "LimitRange", {"limits": [{"type": "Container", "default": {"cpu": "2"}}]})


def restrict(scene):
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    scene.kube.patch(Kind.NAMESPACE, None, scene.namespace, {"metadata": {"labels": labels}})


def dry_runs(scene):
    return scene.requests(verb="create", resource="pods", where=lambda request: "dryRun" in request.query)


def refusal_in_status(scene, spec):
    scene.submit(spec=spec, run_time="forever")
    scene.wait(lambda: scene.status()["executorHealth"]["noneRunningSince"], "the driver to run alone")
    # The operator's patience counts from this stored time.
    long_ago = {"executorHealth": {"noneRunningSince": "2020-01-01T00:00:00Z"}}
    scene.kube.patch_status(Kind.APPLICATION, scene.namespace, "job", long_ago)
    scene.wait(
        lambda: condition(scene.status(), "ExecutorTrouble")["reason"] == "ExecutorsRefused", "the cause"
    )
    return scene.status()["applicationState"]["errorMessage"]


@pytest.mark.parametrize(
    ("prepare", "spec", "words"),
    [
        (default_to_two_cores, {"executor": {"cores": 4}}, ["equal to cpu limit of 2", "executor.coreLimit"]),
        (
            restrict,
            {"driver": {"securityContext": UNPRIVILEGED}},
            ["PodSecurity", "executor.securityContext"],
        ),
        (lambda _: None, {"executor": {"tolerations": [{"operator": "Often"}]}}, ["tolerations[0].operator"]),
    ],
    ids=["limit-range", "pod-security", "validation"],
)
def test_status_says_why_the_api_server_refuses_the_executors(scene, prepare, spec, words):
    prepare(scene)

    message = refusal_in_status(scene, spec)

    assert all(each in message for each in words) and "dry-run" not in message, message
    assert scene.state() == "RUNNING" and len(dry_runs(scene)) == 1


def test_a_quota_that_demands_limits_is_named_until_it_is_lifted(scene, control_plane):
    demand_cpu_limits(scene)

    message = refusal_in_status(scene, {"driver": {"coreLimit": "1"}})

    assert "must specify limits.cpu" in message and "spec.executor.coreLimit sets limits.cpu" in message
    with Client(kubeconfig=control_plane.kubeconfig, namespace=scene.namespace) as client:
        assert client.explain("job").blocked_by == (message,)
    scene.delete(QUOTA, "team")
    status = scene.running()
    assert condition(status, "ExecutorTrouble")["status"] == "False"
    assert "errorMessage" not in status["applicationState"]


def test_a_job_that_gets_its_executors_costs_no_dry_run(scene):
    default_to_two_cores(scene)

    scene.start(spec={"driver": {"coreLimit": "1"}})

    assert dry_runs(scene) == []


def test_a_stray_field_in_a_template_is_dropped_with_a_warning(scene):
    def role(name):
        context = {"runAsUser": 1000, "allowPrivilegeEscalation": False}
        containers = [{"name": f"spark-kubernetes-{name}", "requests": {"cpu": 1}}]
        return {"template": {"spec": {"securityContext": context, "containers": containers}}}

    def warnings():
        events = scene.kube.events(scene.namespace, "job")
        return " ".join(each["message"] for each in events if each["type"] == "Warning")

    scene.start(spec={"driver": role("driver"), "executor": role("executor"), "arguments": ["--month", 7]})

    for pod in (scene.find(Kind.POD, "job-driver"), *scene.executors()):
        assert pod["spec"]["securityContext"] == {"runAsUser": 1000}
    for words in (
        "spec.driver.template.spec.securityContext.allowPrivilegeEscalation",
        "spec.executor.template.spec.containers[spark-kubernetes-executor].requests",
        "spec.arguments[1]: a number or a boolean",
    ):
        scene.wait(lambda words=words: words in warnings(), f"a warning about {words}")


def test_a_stray_field_hides_no_real_fault(scene):
    scene.submit(spec={"executor": {"template": {"spec": {"stray": 1, "dnsPolicy": "Sometimes"}}}})

    message = scene.reaches("FAILED")["applicationState"]["errorMessage"]

    assert "spec.executor.template" in message and "dnsPolicy" in message
