"""Jobs that the API server's validation and admission plugins have something against."""

from ray_operator.model.kinds import Kind


def add(scene, kind, spec):
    scene.kube.create(
        {"apiVersion": "v1", "kind": kind, "metadata": {"name": "team"}, "spec": spec}, scene.namespace
    )


def default_to_two_cores(scene):
    add(scene, "LimitRange", {"limits": [{"type": "Container", "default": {"cpu": "2"}}]})


def dry_runs(scene):
    return scene.requests(verb="create", resource="pods", where=lambda request: "dryRun" in request.query)


def test_an_executor_that_a_default_limit_refuses_fails_the_run_before_it_starts(scene):
    default_to_two_cores(scene)
    scene.submit(spec={"driver": {"coreLimit": "1"}, "executor": {"cores": 4}})

    message = scene.reaches("FAILED")["applicationState"]["errorMessage"]

    assert "equal to cpu limit of 2" in message and "executor.coreLimit" in message
    assert scene.runs() == [] and len(dry_runs(scene)) == 1


def test_an_ordinary_job_costs_no_dry_run(scene):
    scene.start(spec={"executor": {"cores": 2, "memory": "1g"}})

    assert dry_runs(scene) == []


def test_a_stray_field_in_a_template_is_dropped_with_a_warning(scene):
    def role(name):
        context = {"runAsUser": 1000, "allowPrivilegeEscalation": False}
        containers = [{"name": f"spark-kubernetes-{name}", "requests": {"cpu": 1}}]
        return {"template": {"spec": {"securityContext": context, "containers": containers}}}

    def warnings():
        events = scene.kube.events(scene.namespace, "job")
        return " ".join(each["message"] for each in events if each["type"] == "Warning")

    scene.start(spec={"driver": role("driver"), "executor": role("executor")})

    for pod in (scene.find(Kind.POD, "job-driver"), *scene.executors()):
        assert pod["spec"]["securityContext"] == {"runAsUser": 1000}
    for words in (
        "spec.driver.template.spec.securityContext.allowPrivilegeEscalation",
        "spec.executor.template.spec.containers[spark-kubernetes-executor].requests",
    ):
        scene.wait(lambda words=words: words in warnings(), f"a warning about {words}")


def test_a_stray_field_hides_no_real_fault(scene):
    scene.submit(spec={"executor": {"template": {"spec": {"stray": 1, "dnsPolicy": "Sometimes"}}}})

    message = scene.reaches("FAILED")["applicationState"]["errorMessage"]

    assert "spec.executor.template" in message and "dnsPolicy" in message
