"""What a server has because it is a run like an application's, in virtual time."""

import pytest

from ray_operator.engine.effects import Verb
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.simulation.api_server import CLUSTER, USER
from tests.simulation.cluster import SPARK, is_executor, pod_status
from tests.simulation.limits import TOO_LARGE, limit_memory
from tests.simulation.servers import Server
from tests.simulation.teams import Teams

HELD = "EditNotInForce"
TRACE = b"""\
Exception in thread "main" java.lang.RuntimeException: cannot start
\tat org.example.Catalog.load(Catalog.java:12)
Caused by: java.lang.ClassNotFoundException: org.example.Driver
\tat java.base/java.lang.Class.forName(Class.java:375)
"""


@pytest.fixture
def server(world):
    return Server(world)


def kill_for_memory(world, pod, container):
    status = pod_status(container, 137, world.now)
    status["containerStatuses"][0]["state"]["terminated"]["reason"] = "OOMKilled"
    world.server.patch(pod, {"status": status}, CLUSTER)


def cores_of(pod):
    return pod.spec["containers"][0]["resources"]["requests"]["cpu"]


@pytest.mark.parametrize("operator_down", [False, True])
@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"server": {"cores": 40}}, "the server needs 40 of requests.cpu, and quota compute allows only 4"),
        ({"executor": {"cores": 40}}, "the server with 1 executor needs 41 of requests.cpu"),
        ({"server": {"memory": TOO_LARGE}}, "refuses the server: maximum memory usage"),
        ({"server": {"memory": "plenty"}}, "spec.server.memory: "),
    ],
)
def test_g13_an_edit_that_cannot_start_leaves_the_server_alone(world, server, edit, words, operator_down):
    limit_memory(world.server)
    Teams(world, cores=4)
    server.start()
    if operator_down:
        world.restart_operator()
    server.edit(**edit)
    world.run(3600)
    world.restart_operator()
    world.run(60)
    assert (server.resource.state, len(server.started)) == ("Ready", 1)
    assert words in server.resource.condition(HELD)["message"] and words in server.waiting[1]
    assert server.resource.status["observedGeneration"] == 1
    assert [each.reason for each in world.notices if each.warning] == ["SparkConnectEditNotInForce"]

    server.edit(server={"cores": 1, "memory": "512m"}, executor={"cores": 1})
    world.run()
    assert (server.resource.condition(HELD), server.waiting, len(server.started)) == (None, None, 1)


def test_g13_a_held_edit_comes_into_force_when_the_quota_allows(world, server):
    teams = Teams(world, cores=4)
    server.start()
    server.edit(server={"cores": 6})
    world.run(60)
    teams.quota(10)
    world.run(10)
    assert (server.resource.state, cores_of(server.pod), server.resource.condition(HELD)) == (
        "Ready",
        "6",
        None,
    )


def test_g13_a_server_that_is_lost_while_an_edit_is_held_comes_back_as_it_was(world, server):
    Teams(world, cores=4)
    server.start()
    server.edit(server={"cores": 40})
    world.run()
    world.restart_operator()
    world.cluster.exit(server.pod, 1)
    world.run(20)
    assert (server.resource.state, len(server.started), cores_of(server.pod)) == ("Ready", 2, "1")
    assert server.resource.condition(HELD)


@pytest.mark.parametrize("restart", [False, True])
def test_g13_a_server_and_its_service_come_back_as_they_were_while_an_edit_of_the_service_is_held(
    world, server, restart
):
    server.start(server={"service": {"metadata": {"name": "front"}}})
    for name in ("Back", "Side"):
        server.edit(server={"service": {"metadata": {"name": name}}})
        world.run(5)
    if restart:
        world.stop_operator()
        world.start_operator()

    world.server.delete(world.server.get(Kind.SERVICE, "front"), USER)
    world.cluster.exit(server.pod, 1)
    world.run(30)

    assert (server.resource.state, len(server.started)) == ("Ready", 2)
    assert [each.name for each in world.server.all(Kind.SERVICE)] == ["front"]
    assert server.resource.condition(HELD)["message"].startswith(
        "the edit is not in force: spec.server.service"
    )


def test_g13_an_edit_of_the_service_is_held_only_for_what_is_wrong_with_the_service(world, server):
    server.start()
    world.refuse(Verb.CREATE, Kind.POD, 403, "no new pods today")
    world.refuse(Verb.PATCH, Kind.SERVICE, 403, "a webhook says no", seconds=60)

    server.edit(server={"service": {"spec": {"type": "NodePort"}}})
    world.run(30)
    assert "spec.server.service: " in server.resource.condition(HELD)["message"]
    world.run(60)

    assert (server.service.spec["type"], len(server.started)) == ("NodePort", 1)
    assert not server.resource.condition(HELD) and server.waiting is None


def test_a_resumed_server_waits_for_the_service_that_was_refused(world, server):
    server.start()
    world.refuse(Verb.PATCH, Kind.SERVICE, 403, "a webhook says no", seconds=100)
    for edit in (
        {"server": {"service": {"spec": {"type": "NodePort"}}}},
        {"suspend": True},
        {"suspend": False},
    ):
        server.edit(**edit)
        world.run(20)

    assert (server.resource.state, server.pod) == ("NotReady", None) and "says no" in server.waiting[1]
    world.run(120)
    assert (server.resource.state, server.service.spec["type"]) == ("Ready", "NodePort")


def test_g13_a_service_that_cannot_be_repaired_holds_a_rerun_but_not_the_return_of_a_lost_pod(world, server):
    server.start()
    world.refuse(Verb.PATCH, Kind.SERVICE, 403, "a webhook says no")
    world.server.patch(
        server.service, {"metadata": {"annotations": {labels.SPEC_HASH_ANNOTATION: "old"}}}, USER
    )
    world.run(5)

    world.cluster.exit(server.pod, 1)
    world.run(30)
    server.annotate("rerun", "again")
    world.run(30)

    assert (server.resource.state, len(server.started)) == ("Ready", 2)
    assert "the rerun is not in force: spec.server.service" in server.resource.condition(HELD)["message"]


def test_g13_a_held_edit_of_the_service_is_tried_as_soon_as_a_quota_enforces_new_limits(world, server):
    def limits(count):
        return {"hard": {"services.loadbalancers": count}}

    manifest = {"kind": Kind.QUOTA, "metadata": {"name": "lb"}, "spec": limits("0"), "status": limits("0")}
    world.server.create(manifest, USER)
    server.start()
    world.refuse(Verb.PATCH, Kind.SERVICE, 403, "exceeded quota: lb", seconds=600)
    server.edit(server={"service": {"spec": {"type": "LoadBalancer"}}})
    world.run(595)
    world.server.patch(world.server.get(Kind.QUOTA, "lb"), {"spec": limits("1")}, USER)
    world.run(5)
    assert server.resource.condition(HELD)

    world.server.patch(world.server.get(Kind.QUOTA, "lb"), {"status": limits("1")}, CLUSTER)
    world.run(1)

    assert server.service.spec["type"] == "LoadBalancer"


def test_g13_a_rerun_that_cannot_start_is_held_too(world, server):
    server.start()
    world.refuse(Verb.CREATE, Kind.POD, 403, "denied by a webhook", seconds=100)
    server.annotate("rerun", "1")
    world.run(90)
    assert (server.resource.state, len(server.started)) == ("Ready", 1)
    world.run(200)
    assert (server.resource.state, len(server.started)) == ("Ready", 2)


def test_g3_executors_that_keep_dying_are_reported_with_a_servers_own_field(world, server):
    server.start(executor={"instances": 1})
    for _ in range(5):
        (executor,) = (each for each in server.objects() if is_executor(each) and each.phase == "Running")
        kill_for_memory(world, executor, labels.EXECUTOR_CONTAINER)
        world.run(5)
    trouble, status = server.resource.condition("ExecutorTrouble"), server.resource.status
    assert (server.resource.state, trouble["reason"]) == ("Ready", "ExecutorsFailing")
    assert trouble["message"].startswith("executors failed: 5; ")
    assert "raise spec.sparkConf[spark.executor.memoryOverhead]" in trouble["message"]
    assert (status["executorCounts"]["failed"], status["executorEnds"]) == (5, {"OutOfMemory": 5})
    assert "SparkExecutorFailed" in [each.reason for each in world.notices]
    world.run(700)
    assert server.resource.condition("ExecutorTrouble") is None


def test_g3_executors_that_will_never_be_admitted_do_not_stop_the_server(world, server):
    world.cluster.paused.add(SPARK)
    server.submit()
    world.run(5)
    world.refuse(Verb.CREATE, Kind.POD, 403, "violates PodSecurity")
    world.run(400)
    assert server.resource.condition("ExecutorTrouble")["reason"] == "ExecutorsRefused"
    assert server.pod.uid == server.started[0].uid


@pytest.mark.parametrize("given", ["field", "properties"])
def test_a_run_that_starts_with_no_executor_is_not_checked_at_once(world, server, given):
    prefix = "spark.dynamicAllocation."
    spec = {
        "field": {"dynamicAllocation": {"enabled": True}},
        "properties": {"sparkConf": {f"{prefix}enabled": "true", f"{prefix}shuffleTracking.enabled": "true"}},
    }[given]
    world.start({"executor": {"instances": None}} | spec)
    server.start(**spec)
    since = world.now
    world.run(250)
    assert not world.requests(Verb.CREATE, Kind.POD, since)
    world.run(100)
    assert len(world.requests(Verb.CREATE, Kind.POD, since)) == 2


def test_g3_capacity_timeout_ends_a_wait_in_the_queue_and_the_server_tries_again(world, server):
    teams = Teams(world, cores=4)
    teams.submit("first")
    world.run()
    server.submit(annotations={labels.OURS + "capacity-timeout": "1m"})
    world.run(55)
    assert server.waiting[0] == "Queued" and "lastFailure" not in server.resource.status
    world.run(20)
    failure = server.resource.status["lastFailure"]
    assert failure["cause"] == "Queued" and "within 1m (capacity_timeout)" in failure["message"]
    teams.finish("first")
    world.run(30)
    assert server.resource.state == "Ready"


def test_g3_capacity_timeout_replaces_a_pod_that_no_node_takes(world, server):
    world.cluster.has_node = lambda _: False
    server.submit(annotations={labels.OURS + "capacity-timeout": "1m"})
    world.run()
    first = server.pod
    condition = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "no nodes"}
    world.server.patch(first, {"status": {"conditions": [condition]}}, CLUSTER)
    world.run(70)
    assert server.resource.status["lastFailure"]["cause"] == "Unschedulable"
    assert server.pod.uid != first.uid


def test_a_server_with_kueues_label_does_not_wait_in_our_queue(world, server):
    teams = Teams(world, cores=4)
    teams.submit("first")
    world.run()
    server.submit()
    world.run()
    assert server.waiting[0] == "Queued"
    world.server.patch(server.resource, {"metadata": {"labels": {labels.KUEUE_QUEUE: "team"}}}, USER)
    world.run(10)
    assert server.pod.phase == "Running"


def test_g12_a_failure_has_its_verdict_and_root_exception(world, server):
    world.server.log = TRACE
    server.start()
    world.cluster.exit(server.pod, 1)
    world.run(10)
    failure = server.resource.status["lastFailure"]
    assert (failure["cause"], failure["runNumber"]) == ("DriverError", 1)
    assert failure["exception"] == "java.lang.ClassNotFoundException: org.example.Driver"


def test_g12_a_server_that_ran_out_of_memory_names_a_field_that_it_has(world, server):
    server.start()
    kill_for_memory(world, server.pod, labels.DRIVER_CONTAINER)
    world.run(10)
    failure, field = server.resource.status["lastFailure"], "spec.sparkConf[spark.driver.memoryOverhead]"
    assert (failure["cause"], failure["shortage"]["field"]) == ("OutOfMemory", field)
    assert failure["message"].startswith("server container failed") and failure["message"].endswith(field)


@pytest.mark.parametrize("released", [True, False])
def test_a_status_that_an_earlier_release_stored_opens_whole_and_restarts_nothing(world, server, released):
    Teams(world).policy(defaults={"driver": {"serviceAccount": "spark"}})
    world.cluster.has_node = lambda _: released
    server.submit()
    world.run(5)
    world.stop_operator()
    pod, failure = (
        server.pod,
        {"time": "2026-01-01T00:00:00Z", "message": "pod was deleted", "logTail": "bye"},
    )
    later = dict.fromkeys(("appliedPolicies", "executorState", "executorHealth"))
    run = dict.fromkeys(("driverVersion", "objects", "requests"))
    world.server.patch(server.resource, {"status": later | {"run": run, "lastFailure": failure}}, CLUSTER)
    world.start_operator()
    world.run(60)
    world.cluster.has_node = lambda _: True
    world.cluster.wake()
    world.run(700)
    status = server.resource.status
    assert (server.resource.state, server.pod.uid) == ("Ready", pod.uid)
    assert (status["lastFailure"], status["policies"]) == (failure, ["rules"])


def upgraded_with_edit(world, server, seen):
    """The edit is made under a release that stored no version of the pod, which refuses it if it sees it."""
    server.start()
    world.stop_operator()
    server.edit(sparkConf={"spark.jars": "/opt/catalog.jar"})
    status = {"run": {"driverVersion": None}, "observedGeneration": 2 if seen else 1}
    world.server.patch(server.resource, {"status": status}, CLUSTER)
    world.start_operator()
    world.run(600)


@pytest.mark.parametrize("request_", ["rerun", "edit"])
def test_an_upgrade_applies_no_edit_that_the_earlier_release_refused(world, server, request_):
    upgraded_with_edit(world, server, seen=True)
    world.restart_operator()
    world.run(600)
    assert (server.resource.state, len(server.started)) == ("Ready", 1)
    assert "`ray-operator rerun` applies it" in server.resource.condition(HELD)["message"]

    if request_ == "edit":
        server.edit(server={"cores": 2})
    else:
        annotations = {labels.OURS + "rerun": "now"}
        world.server.patch(server.resource, {"metadata": {"annotations": annotations}}, USER)
    world.run(60)
    assert (server.resource.state, len(server.started)) == ("Ready", 2)
    assert not server.resource.condition(HELD)


def test_an_edit_made_during_an_upgrade_takes_effect(world, server):
    upgraded_with_edit(world, server, seen=False)
    assert (server.resource.state, len(server.started)) == ("Ready", 2)


def test_a_server_that_is_scaled_to_no_executors_has_no_trouble_with_them(world, server):
    server.start(dynamicAllocation={"enabled": True})
    settled = server.resource
    world.run(3600)
    assert server.resource == settled and not settled.condition("ExecutorTrouble")
    assert server.kinds() == ["ConfigMap", "NetworkPolicy", "Pod", "Service"]
