"""The queue and policies, with the real quota controller and admission plugins."""

from ray_operator.cli.main import main
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.model.quota import chargeable_amounts
from tests.support.scene import condition
from tests.support.waiting import wait_for


def create(kube, namespace, kind, name, **fields):
    return kube.create(
        {"apiVersion": kind.api_version, "kind": kind, "metadata": {"name": name}, **fields}, namespace
    )


def quota(kube, namespace, hard):
    create(kube, namespace, Kind.QUOTA, "compute", spec={"hard": hard})
    wait_for(
        lambda: kube.get(Kind.QUOTA, namespace, "compute").get("status", {}).get("used"), "the quota's use"
    )


def test_g11_twelve_jobs_run_two_at_a_time_and_in_order_through_a_kill(scene):
    names = [f"job-{number}" for number in range(12, 0, -1)]
    quota(scene.kube, scene.namespace, {"cpu": "6"})
    for name in names:
        scene.submit(name, run_time="forever")

    for done, name in enumerate(names):
        for each in names[done : done + 2]:
            scene.running(each)
        pods = scene.kube.list(Kind.POD, scene.namespace)
        live = {e["metadata"]["labels"][labels.APP_NAME] for e in pods if e["status"]["phase"] != "Succeeded"}
        assert live == set(names[done : done + 2])
        scene.end(name)
        if done == 3:
            assert condition(scene.status(names[-1]), "Waiting")["reason"] == "Queued"
            scene.operator.kill()
            scene.operator.start()
        scene.cleaned(name=name)
    assert all(scene.runs(name) == [1] for name in names)


def test_queue_and_explain_give_the_place_and_who_is_ahead(scene, control_plane, capsys):
    def output(*words):
        assert main([*words, "-n", scene.namespace, "--kubeconfig", str(control_plane.kubeconfig)]) == 0
        return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]

    quota(scene.kube, scene.namespace, {"cpu": "4"})
    create(
        scene.kube, scene.namespace, Kind.POLICY, "etl", spec={"overrides": {"sparkConf": {"spark.a": "1"}}}
    )
    scene.wait(lambda: scene.find(Kind.POLICY, "etl").get("status"), "the policy to be seen")
    scene.start("running")
    for name in ("z-next", "a-last"):
        scene.submit(name)
        scene.waits_for("queued", name)

    table = output("queue")
    assert "quota compute requests.cpu 4 3 3 0 1 3" in table
    assert [line.split()[:2] for line in table[-2:]] == [["1", "z-next"], ["2", "a-last"]]
    assert "Queue: place 2 of 2, behind z-next" in output("explain", "a-last")
    assert "spec.sparkConf[spark.a]: override of SparkPolicy etl" in output("explain", "running")


def test_the_queue_counts_what_kubernetes_counts_and_learns_priorities_with_no_cluster_role(scene):
    kube, namespace = scene.kube, scene.namespace
    named = {"metadata": {"name": namespace}}
    kube.create({"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "value": 777, **named})
    runtime = {"handler": "vm", "overhead": {"podFixed": {"cpu": "250m"}}}
    kube.create({"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", **runtime, **named})
    defaults = {
        "type": "Container",
        "default": {"cpu": "2", "memory": "64Mi"},
        "defaultRequest": {"cpu": "50m"},
    }
    create(kube, namespace, Kind.LIMIT_RANGE, "defaults", spec={"limits": [defaults]})
    hard = {
        "cpu": "4",
        "limits.cpu": "99",
        "limits.memory": "99Gi",
        "requests.example.com/gpu": "9",
        "pods": "9",
    }
    quota(kube, namespace, hard)
    executor = {
        "sidecars": [{"name": "proxy", "image": "proxy"}],
        "gpu": {"name": "example.com/gpu", "quantity": 1},
        "template": {"spec": {"runtimeClassName": namespace}},
    }
    ticket = scene.start(spec={"driver": {"priorityClassName": namespace}, "executor": executor})["queue"]
    assert (ticket["priority"], ticket["executor"]["overhead"]) == (777, {"cpu": "250m"})

    # With every amount one thousandth short of two such runs, the queue must find each of them short.
    used = kube.get(Kind.QUOTA, namespace, "compute")["status"]["used"]
    tight = {
        name: f"{2 * amount - 1}m"
        for name, amount in chargeable_amounts(used).items()
        if name.endswith(("cpu", "memory"))
    }
    kube.patch(Kind.QUOTA, namespace, "compute", {"spec": {"hard": tight | {"cpu": None, "pods": "5"}}})
    scene.submit("second", run_time="forever", spec={"executor": executor})
    message = condition(scene.waits_for("short of", "second"), "Waiting")["message"]
    assert all(f"{name} in quota" in message for name in (*tight, "pods")) and "gpu" not in message

    exact = {name: f"{int(amount[:-1]) + 1}m" for name, amount in tight.items()}
    kube.patch(Kind.QUOTA, namespace, "compute", {"spec": {"hard": exact | {"pods": "6"}}})
    scene.running("second")


def test_a_policy_is_applied_and_a_typo_in_it_is_kept_and_reported(scene):
    def policy_status():
        return scene.find(Kind.POLICY, "etl").get("status", {})

    rules = {"limits": {"maxExecutor": 1}, "defaults": {"driver": {"labels": {"tier": "gold"}}}}
    create(scene.kube, scene.namespace, Kind.POLICY, "etl", spec=rules)
    scene.wait(
        lambda: "did you mean maxExecutors" in policy_status().get("message", ""), "the typo to be named"
    )
    scene.submit("large", executors=2)
    scene.submit("small", executors=1, run_time="forever")
    scene.waits_for("SparkPolicy etl is invalid", "large")

    mended = {"spec": {"limits": {"maxExecutor": None, "maxExecutors": 1}}}
    scene.kube.patch(Kind.POLICY, scene.namespace, "etl", mended)

    assert "limits.maxExecutors" in scene.reaches("FAILED", "large")["applicationState"]["errorMessage"]
    assert scene.running("small", executors=1)["policies"]["names"] == ["etl"]
    assert scene.find(Kind.POD, "small-driver")["metadata"]["labels"]["tier"] == "gold"
    assert "labels" not in scene.find(Kind.APPLICATION, "small")["spec"]["driver"]
