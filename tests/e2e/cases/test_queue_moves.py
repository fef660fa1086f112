"""G11: workloads that could freeze a queue, with the real quota controller and admission plugins."""

import pytest

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.client import kind_of
from tests.e2e.test_queue import create, quota
from tests.support.applications import spark_connect
from tests.support.pods import plain_pod, set_behaviour
from tests.support.scene import condition, on_failure
from tests.support.webhook import Webhook

ALWAYS = {"restartPolicy": {"type": "Always", "onFailureRetryInterval": 1}}
NO_RETENTION = {labels.OURS + "keep-succeeded-driver": "0s"}
FEWEST = labels.OURS + "min-executors"

pytestmark = pytest.mark.xdist_group("queue")


@pytest.fixture
def scene(scene_with):
    return scene_with(queue_patience="4s")


def ticket(scene, name):
    return scene.status(name)["queue"]


def set_cores(scene, cores):
    scene.kube.patch(Kind.QUOTA, scene.namespace, "compute", {"spec": {"hard": {"cpu": cores}}})
    scene.wait(lambda: scene.find(Kind.QUOTA, "compute")["status"]["hard"]["cpu"] == cores, "the new quota")


def policy(scene, **rules):
    create(scene.kube, scene.namespace, Kind.POLICY, "rules", spec={"queue": rules})
    scene.wait(lambda: scene.find(Kind.POLICY, "rules").get("status"), "the policy to be seen")


def submit_without_node(scene, name, **options):
    scene.submit(name, run_time="forever", unschedulable=True, **options)
    scene.waits_for("cannot be scheduled", name)


def give_node(scene, name):
    set_behaviour(scene.kube, scene.namespace, f"{name}-driver", unschedulable=False)


@pytest.mark.parametrize("executors", [500, 8])
def test_g11_a_job_that_wants_more_than_a_stream_leaves_starts_with_that_and_grows(scene, executors):
    quota(scene.kube, scene.namespace, {"cpu": "10"})
    scene.start("stream", executors=1, spec=on_failure(100))
    scene.submit("large", executors=executors, run_time="forever")
    assert scene.running("large", executors=7)["queue"]["executors"] == 7
    scene.submit("small", executors=1)
    scene.waits_for("free room goes to large" if executors > 9 else "once large has its executors", "small")

    scene.end("stream")
    scene.running("large", executors=min(executors, 9))
    scene.wait(lambda: ticket(scene, "large")["executors"] == min(executors, 9), "the reservation to grow")
    scene.end("large")
    scene.reaches("COMPLETED", "small")


def test_g11_a_job_whose_floor_does_not_fit_is_overtaken_and_starts_when_it_does(scene):
    quota(scene.kube, scene.namespace, {"cpu": "6"})
    scene.start("stream", executors=1, spec=on_failure(100))
    scene.submit("gang", executors=5, annotations={FEWEST: "4"}, run_time="forever")
    scene.waits_for("it is next", "gang")
    scene.submit("small", executors=1)
    scene.reaches("COMPLETED", "small")
    assert not scene.runs("gang") and ticket(scene, "gang")["overtaken"] == 1
    scene.end("stream")
    scene.running("gang", executors=5)


def test_g11_the_room_of_an_unschedulable_driver_is_lent_and_comes_back(scene):
    quota(scene.kube, scene.namespace, {"cpu": "5"})
    submit_without_node(scene, "huge", executors=4)
    scene.start("small", executors=2)
    assert scene.state("huge") == "SUBMITTED"
    give_node(scene, "huge")
    scene.end("small")
    scene.running("huge", executors=4)
    scene.wait(lambda: ticket(scene, "huge")["executors"] == 4, "the reservation to come back")


@pytest.mark.parametrize("cause", ["crash", "edit"])
def test_g11_a_stream_keeps_its_room_between_attempts(scene_with, cause):
    scene = scene_with()
    quota(scene.kube, scene.namespace, {"cpu": "6"})
    scene.start("stream", executors=3, spec=ALWAYS)
    scene.submit("report", executors=1, spec={"executor": {"cores": 4}})
    scene.waits_for("it is next", "report")
    scene.end("stream", 1) if cause == "crash" else scene.edit("stream", image="spark:4.0.1-mended")
    scene.running("stream", executors=3, run=2)
    assert not scene.runs("report")


def test_g11_an_injected_sidecar_is_counted(scene, control_plane):
    resources = {"limits": {"cpu": "2"}}
    sidecar = {"name": "proxy", "image": "proxy", "resources": resources}
    patch = [{"op": "add", "path": "/spec/containers/-", "value": sidecar}]
    names = [f"job-{number}" for number in range(6)]
    quota(scene.kube, scene.namespace, {"cpu": "12"})
    with Webhook(control_plane, scene.namespace, Kind.POD, patch=patch):
        for name in names:
            # The sidecar would keep a finished driver's cores for a while.
            scene.submit(name, executors=1, run_time="forever", annotations=NO_RETENTION)
        while names:
            running = scene.wait(lambda: [each for each in names if scene.runs(each)], "a job to start")
            assert len(running) <= 2
            scene.running(running[0], executors=1)
            scene.end(running[0])
            scene.reaches("COMPLETED", running[0])
            names.remove(running[0])


def test_g11_a_deadlock_under_a_shrunken_quota_costs_the_run_that_may_be_retried(scene):
    quota(scene.kube, scene.namespace, {"cpu": "6"})
    specs = {"old": None, "retried": on_failure(), "young": None}
    for name, spec in specs.items():
        submit_without_node(scene, name, executors=1, spec=spec)
    set_cores(scene, "3")
    for name in specs:
        give_node(scene, name)

    (lucky,) = scene.wait(lambda: [name for name in specs if scene.executors(name)], "an executor")
    for name in (lucky, *{"old", "young"} - {lucky}):
        scene.running(name, executors=1)
        scene.end(name)
    stopped = scene.status("retried")["attemptHistory"][0]
    assert stopped["cause"] == "Preempted" and "deadlock" in stopped["message"]
    scene.wait(lambda: scene.status("retried")["runNumber"] == 2, "another attempt")
    assert scene.runs("old") == scene.runs("young") == [1]


def test_g11_nobody_starts_while_a_quota_is_being_replaced(scene_with):
    scene, names = scene_with(), [f"job-{number}" for number in range(4)]
    quota(scene.kube, scene.namespace, {"cpu": "3"})
    scene.start(names[0])
    for name in names[1:]:
        scene.submit(name, run_time="forever")
    scene.waits_for("it is next", names[1])
    scene.delete(Kind.QUOTA, "compute")
    scene.waits_for("is gone", names[1])
    names.append("newcomer")
    scene.submit("newcomer", run_time="forever")
    scene.waits_for("is gone", "newcomer")
    quota(scene.kube, scene.namespace, {"cpu": "3"})
    for done, name in enumerate(names):
        scene.running(name)
        assert not any(scene.runs(each) for each in names[done + 1 :])
        scene.end(name)


def test_g11_room_that_dynamic_allocation_took_from_a_reservation_is_taken_back(scene):
    quota(scene.kube, scene.namespace, {"cpu": "8"})
    submit_without_node(scene, "slow", executors=2)
    dynamic = {"dynamicAllocation": {"enabled": True, "initialExecutors": 20}}
    scene.submit("greedy", executors=1, spec=dynamic, annotations={FEWEST: "1"}, run_time="forever")
    scene.running("greedy", executors=6)
    give_node(scene, "slow")
    scene.running("slow", executors=2)
    scene.running("greedy", executors=4, run=1)
    scene.wait(lambda: "ExecutorsTakenBack" in scene.reasons("greedy"), "its user to be told")


def test_g11_an_endless_job_does_not_starve_its_team(scene):
    policy(scene, maxRunning=2, shareBy="team")
    others = [f"ml-{number}" for number in range(5)]
    scene.start("endless", executors=1, labels={"team": "etl"})
    scene.start(others[0], executors=1, labels={"team": "ml"})
    for name in ("waiter", *others[1:]):
        scene.submit(
            name, executors=1, run_time="forever", labels={"team": "ml" if name in others else "etl"}
        )
        scene.waits_for("queued", name)
    scene.end(others[0])
    scene.running(others[1], executors=1)
    scene.end(others[1])
    scene.running("waiter", executors=1)
    assert not any(scene.runs(name) for name in others[2:])


@pytest.mark.parametrize("dynamic", [False, True], ids=["fixed", "dynamic"])
def test_g11_spark_is_told_no_more_than_a_cap_allows(scene, dynamic):
    policy(scene, maxResources={"cpu": "4"})
    spec = {"dynamicAllocation": {"enabled": True, "initialExecutors": 30}} if dynamic else None
    scene.submit(executors=30, spec=spec, run_time="forever")
    assert scene.running(executors=3)["executorCounts"]["highestId"] == 3
    (ours,) = scene.kube.list(Kind.CONFIG_MAP, scene.namespace, {labels.APP_NAME: "job"})
    told = "spark.dynamicAllocation.maxExecutors=3" if dynamic else "spark.executor.instances=3"
    assert told in ours["data"]["spark.properties"].splitlines()


def test_g11_a_cap_holds_for_a_server_too(scene):
    policy(scene, maxResources={"cpu": "3"})
    scene.kube.create(spark_connect("sql", executor={"instances": 9}), scene.namespace)
    scene.wait(lambda: scene.find(Kind.CONNECT, "sql")["status"]["executors"] == {"running": 2}, "the server")
    scene.submit(executors=1)
    scene.waits_for("short of requests.cpu in SparkPolicy rules")
    scene.delete(Kind.CONNECT, "sql")
    scene.reaches("COMPLETED")


@pytest.mark.parametrize(
    "way", [{"labels": {labels.KUEUE_QUEUE: "none"}}, {"spec": {"batchScheduler": "yunikorn"}}], ids=str
)
def test_g11_another_systems_label_or_name_lifts_no_cap(scene, way):
    policy(scene, maxRunning=1, maxResources={"cpu": "3"})
    scene.start("first", executors=1)
    scene.submit("second", executors=9, run_time="forever", **way)
    scene.waits_for("SparkPolicy rules", "second")
    scene.end("first")
    scene.running("second", executors=2)


@pytest.mark.parametrize(("resource", "room"), [("configmaps", 2), ("count/pods", 2)])
def test_g11_what_a_retained_driver_holds_of_an_object_count_is_seen(scene, resource, room):
    def used():
        return int(scene.find(Kind.QUOTA, "compute")["status"]["used"][resource])

    before = len(scene.kube.list(Kind.CONFIG_MAP if resource == "configmaps" else Kind.POD, scene.namespace))
    quota(scene.kube, scene.namespace, {resource: str(before + room)})
    scene.start("first", executors=1)
    scene.wait(lambda: used() == before + room, "the run to fill the quota")
    scene.end("first")
    scene.cleaned(name="first")
    scene.submit("second", executors=1, run_time="forever")
    status = scene.waits_for(f"short of {resource} in quota compute", "second")
    assert "finished drivers count" in condition(status, "Waiting")["message"]
    assert not scene.objects("second")
    scene.annotate("first", NO_RETENTION)
    scene.running("second", executors=1)


def test_g11_a_quota_on_what_kubernetes_ignores_holds_nobody_and_an_exponent_counts(scene):
    quota(scene.kube, scene.namespace, {"limits.example.com/gpu": "0", "requests.memory": "1e10"})
    large = {"executor": {"memory": "5g", "gpu": {"name": "example.com/gpu", "quantity": 1}}}
    scene.start("first", executors=1, spec=large)
    scene.submit("second", executors=1, spec=large)
    scene.waits_for("short of requests.memory", "second")


def test_g11_a_default_priority_class_counts_for_the_order_and_for_scopes(scene):
    kube, name = scene.kube, scene.namespace
    scope = {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": [name]}]}
    default = {"metadata": {"name": name}, "value": 5, "globalDefault": True}
    default |= {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass"}
    kube.create(default)
    try:
        scene.wait(
            lambda: kube.create(plain_pod("probe"), name, dryRun="All")["spec"]["priority"], "the class"
        )
        create(kube, name, Kind.QUOTA, "compute", spec={"hard": {"cpu": "2"}, "scopeSelector": scope})
        scene.wait(lambda: scene.find(Kind.QUOTA, "compute")["status"]["used"], "the quota's use")
        scene.start("first", executors=1)
        scene.submit("second", executors=1)
        assert scene.waits_for("short of requests.cpu in quota compute", "second")["queue"]["priority"] == 5
    finally:
        kube.delete(kind_of(default), None, name)
