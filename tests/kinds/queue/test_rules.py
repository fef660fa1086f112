"""G11's rules one by one, in virtual time. tests/simulation/test_queue.py mixes them."""

from unittest import mock

import pytest

from ray_operator.engine.effects import Verb
from ray_operator.engine.router import Entry
from ray_operator.kinds.queue.controller import Internal
from ray_operator.model import labels
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind
from ray_operator.run.settings import RunSettings
from tests.simulation.api_server import USER
from tests.simulation.network import Fault
from tests.simulation.teams import Teams, ticket_of
from tests.simulation.world import simulated_world
from tests.support.applications import spark_connect

PATIENCE = RunSettings().queue_patience
DYNAMIC = {"dynamicAllocation": {"enabled": True, "initialExecutors": 1}}


def at_least(executors):
    return {"executors": executors, "annotations": {labels.OURS + "min-executors": str(executors)}}


def give_nodes(teams):
    teams.unschedulable.clear()
    teams.world.cluster.wake()


def server(world):
    return world.server.get(Kind.CONNECT, "sql")


def test_g9_patience_runs_on_through_restarts(world):
    teams = Teams(world, cores=6)
    teams.submit("stream", executors=1)
    teams.submit("large", executors=5)
    for _ in range(2):
        world.run(PATIENCE / 2 - 5)
        world.restart_operator()
    assert teams.in_state("RUNNING") == ["stream"]
    world.run(15)
    assert teams.executors("large") == 3 and ticket_of(teams["large"])["wanted"] == 5


def test_with_endless_patience_a_run_starts_only_whole():
    with simulated_world(RunSettings(queue_patience=float("inf"))) as world:
        teams = Teams(world, cores=6)
        teams.submit("first", executors=1)
        teams.submit("large", executors=5)
        world.run(3600)
        assert teams.in_state("RUNNING") == ["first"]
        teams.finish("first")
        assert teams.executors("large") == 5


def test_g11_a_head_that_an_endless_job_keeps_out_holds_up_the_others_only_once(world):
    teams = Teams(world, cores=6, run_time=lambda name: None if name == "stream" else 5)
    teams.submit("stream", executors=1)
    teams.submit("gang", **at_least(5))
    teams.submit(*(f"small-{number}" for number in range(10)), executors=1)
    world.run(PATIENCE - 5)
    assert teams.admissions == ["stream"]
    world.run(45)
    assert len(teams.in_state("COMPLETED")) == 10 and "others go ahead" in teams.message("gang")
    teams.finish("stream")
    assert teams.executors("gang") == 5


def test_g11_a_run_whose_name_is_taken_lends_its_room_and_queues_again_before_it_starts(world):
    teams = Teams(world)
    teams.policy(queue={"maxRunning": 1})
    held = {"name": "blocked-driver", "finalizers": ["example.com/hold"]}
    world.server.delete(world.server.create({"kind": "Pod", "metadata": held}, USER), USER, grace=0)
    teams.submit("blocked", "other")
    world.run(PATIENCE + 10)
    assert teams.in_state("RUNNING") == ["other"]
    assert teams["blocked"].condition("Waiting")["reason"] == "NameTaken"
    world.release()
    world.run(40)
    assert teams["blocked"].condition("Waiting")["reason"] == "Queued" and world.runs == 1
    teams.finish("other")
    assert teams.in_state("RUNNING") == ["blocked"] and teams["blocked"].status["executionAttempts"] == 1


def test_g11_a_server_keeps_its_room_for_a_new_pod_but_not_if_it_never_gets_one(world):
    teams = Teams(world, cores=3)
    world.server.create(spark_connect("sql", executor={"instances": 2}), USER)
    world.run(5)
    teams.submit("job")
    world.cluster.exit(world.server.get(Kind.POD, "sql-server"), 1)
    world.run(20)
    assert server(world).state == "Ready" and not teams.admissions

    def refuse(call):
        if (call.verb, call.name) == (Verb.CREATE, "sql-server") and not teams.admissions:
            raise ApiError(403, "denied by a webhook")

    world.server.admission.append(refuse)
    world.cluster.exit(world.server.get(Kind.POD, "sql-server"), 1)
    world.run(PATIENCE + 90)
    assert teams.executors("job") == 2 and server(world).condition("Waiting")["reason"] == "Queued"
    teams.finish("job")
    assert server(world).state == "Ready"


def test_g11_what_dynamic_allocation_leaves_unused_is_lent_and_a_cap_still_holds(world):
    teams = Teams(world)
    teams.policy(queue={"maxResources": {"cpu": "6"}})
    teams.submit("elastic", executors=1, spec=DYNAMIC)
    teams.submit("other")
    world.run(PATIENCE + 10)
    assert (teams.executors("elastic"), teams.executors("other")) == (1, 2)
    teams.demand["elastic"] = 50
    world.cluster.wake()
    world.run(10)
    assert ticket_of(teams["elastic"])["keep"] == 2
    teams.finish("other")
    world.run(PATIENCE)
    assert teams.executors("elastic") == 5


def test_g11_a_surplus_executor_whose_delete_failed_is_deleted_again(world):
    teams = Teams(world, cores=6)
    teams.demand, teams.unschedulable = {"greedy": 50}, {"slow"}
    teams.submit("slow", executors=1)
    teams.submit("greedy", executors=1, spec=DYNAMIC)
    world.run(5)
    give_nodes(teams)
    world.refuse(Verb.DELETE, Kind.POD, 500, "etcd is down", seconds=PATIENCE + 10)
    world.run(PATIENCE + 5)
    assert teams.executors("slow") == 0
    world.run(45)
    assert (teams.executors("slow"), teams.executors("greedy")) == (1, 3)


def test_g11_an_idle_run_has_room_taken_back_for_it_ever_more_rarely():
    with simulated_world(RunSettings(queue_patience=4)) as world:
        teams = Teams(world, cores=6)
        teams.demand = {"idle": 0, "busy": 50}
        teams.submit("idle", "busy", executors=1, spec=DYNAMIC)
        world.cluster.seconds_to_stop_executor = 0.5
        world.run(120)
        assert sum(each.reason == "ExecutorsTakenBack" for each in world.notices) == 4


@pytest.mark.parametrize("webhook_sees_dry_runs", [True, False])
def test_g11_a_burst_with_injected_containers_ends(world, webhook_sees_dry_runs):
    teams = Teams(world, cores=12, run_time=lambda _: 10)
    teams.sidecar, teams.webhook_sees_dry_runs = lambda _: 2, webhook_sees_dry_runs
    retried = {"restartPolicy": {"type": "OnFailure", "onFailureRetries": 3}}
    teams.submit(*(f"job-{number}" for number in range(6)), executors=1, spec=retried)
    world.run(60 if webhook_sees_dry_runs else 6 * PATIENCE)
    assert len(teams.in_state("COMPLETED")) == 6
    assert (world.runs == 6) == webhook_sees_dry_runs


def test_g11_a_default_priority_class_counts_also_while_the_quota_is_full(world):
    teams = Teams(world, cores=3)
    teams.default_priority = 2000
    teams.submit("running")
    world.run(3)
    teams.submit("named", priority="high")
    teams.submit("plain")
    world.run(3)
    teams.finish("running")
    assert teams.admissions == ["running", "plain"]


def test_g2_a_deadlock_of_runs_that_may_not_be_retried_fails_only_the_youngest(world):
    teams = Teams(world, cores=6, run_time=lambda _: 10)
    teams.unschedulable = {"a", "b", "c"}
    teams.submit("a", "b", "c", executors=1)
    world.run(5)
    teams.quota(3)
    give_nodes(teams)
    world.run(PATIENCE - 10)
    assert teams.in_state("RUNNING") == ["a", "b", "c"]
    world.run(60)
    assert teams.in_state("COMPLETED") == ["a", "b"] and world.runs == 3
    assert teams["c"].state == "FAILED" and "deadlock" in teams.message("c")


def test_g11_a_driver_is_not_stopped_if_that_helps_nobody(world):
    teams = Teams(world, cores=6)
    teams.unschedulable = {"a", "b"}
    teams.submit("a", "b", executors=1, spec={"executor": {"cores": 2}})
    world.run(5)
    for number in range(4):
        teams.other_pod(f"other-{number}")
    give_nodes(teams)
    world.run(5 * PATIENCE)
    teams.quota(10)
    world.run(5)
    assert (teams.executors("a"), teams.executors("b"), world.runs) == (1, 1, 2)


def test_g11_a_server_gives_way_in_a_deadlock_and_comes_back(world):
    teams = Teams(world, cores=4, run_time=lambda name: name and 10)
    teams.unschedulable = {"job", None}
    world.server.create(spark_connect("sql", executor={"instances": 1}), USER)
    teams.submit("job", executors=1)
    world.run(5)
    teams.quota(2)
    give_nodes(teams)
    world.run(PATIENCE + 30)
    assert teams["job"].state == "COMPLETED" and server(world).status["executors"] == {"running": 1}
    assert "deadlock" in server(world).status["lastFailure"]["message"]


def test_the_waiters_of_a_deleted_quota_start_once_it_stays_away(world):
    teams = Teams(world, cores=3)
    teams.submit("a", "b", "c")
    world.run(5)
    teams.quota(None)
    world.run(25)
    assert teams.in_state("RUNNING") == ["a"]
    world.run(10)
    assert teams.in_state("RUNNING") == ["a", "b", "c"] and not any(ticket_of(teams[e]) for e in "abc")


def test_g11_an_admission_that_lands_after_its_leader_died_admits_nobody(world):
    teams = Teams(world, cores=3)
    teams.submit("running", "old")
    world.run(5)

    def die_with_it_on_its_way(change):
        if ticket_of(change.new).get("offered") and change.new.name == "old" and not teams["urgent"]:
            world.network.plan(0, Fault.LANDS_LATE)
            world.loop.call_later(0.008, world.restart_operator)
            teams.submit("urgent", priority="high")
            teams.other_pod("passing")
            world.loop.call_later(1, world.server.delete, world.server.get(Kind.POD, "passing"), USER)

    world.server.listeners.append(die_with_it_on_its_way)
    teams.finish("running")
    world.run(10)
    late = [
        e for e in world.requests(Verb.PATCH_STATUS) if e.call.name == "old" and b"admitted" in e.call.body
    ]
    assert late and teams.admissions == ["running", "urgent"]


@pytest.mark.parametrize("change", ["raised", "deleted", "cap raised", "cap deleted"])
def test_g3_a_lost_event_of_a_quota_or_a_cap_is_made_up_for(world, change):
    teams = Teams(world, cores=None if "cap" in change else 3)
    teams.policy(queue={"maxRunning": 1 if "cap" in change else 9})
    teams.submit("a", "b")
    world.run(5)
    for kind in (Kind.QUOTA, Kind.POLICY):
        world.watch(kind).loses = lambda _: True
    if change == "cap deleted":
        world.server.delete(world.server.get(Kind.POLICY, "rules"), USER)
    elif change == "cap raised":
        teams.policy(queue={"maxRunning": 2})
    else:
        teams.quota(6 if change == "raised" else None)
    world.run(60)
    assert teams.in_state("RUNNING") == ["a"]
    world.run(RunSettings().recheck_interval)
    assert teams.executors("b") == 2


def test_g3_a_policy_whose_mending_was_lost_lets_its_runs_start_in_the_end(world):
    teams = Teams(world)
    teams.policy(queue={"maxRuning": 1})
    teams.submit("job")
    world.watch(Kind.POLICY).loses = lambda change: change.by == USER
    teams.policy(queue={"maxRunning": 1})
    world.run(60)
    assert teams["job"].condition("Waiting")["reason"] == "PolicyInvalid"
    world.run(RunSettings().recheck_interval)
    assert teams["job"].state == "RUNNING"


def test_g11_a_cap_that_only_the_runs_have_heard_of_holds(world):
    teams, queues = Teams(world, cores=20), world.processes[-1].manager.routers[Internal.QUEUE]
    (queue,) = queues.entries.values()
    with (
        mock.patch.object(queues, "entry", lambda _: Entry(queue.key)),
        mock.patch.dict(queues.entries, clear=True),
    ):
        teams.policy(queue={"maxRunning": 1})
    teams.submit("a", "b")
    world.run(10)
    assert teams.in_state("RUNNING") == ["a"] and world.requests(Verb.GET, Kind.POLICY)


@pytest.mark.parametrize("kind", [Kind.APPLICATION, Kind.CONNECT])
def test_g11_an_outage_does_not_reset_how_long_a_run_has_waited(world, kind):
    def refuse(call):
        if call.verb is not Verb.UPDATE_STATUS and is_down:
            raise ApiError(503, "etcd is down")

    teams, is_down = Teams(world, cores=3), False
    teams.submit("running")
    world.run(3)
    teams.submit("sql") if kind is Kind.APPLICATION else world.server.create(spark_connect("sql"), USER)
    world.run(10)
    began = world.server.get(kind, "sql").condition("Waiting")["lastTransitionTime"]
    world.server.admission.append(refuse)
    is_down = True
    world.run(1500)
    assert "etcd is down" in world.server.get(kind, "sql").condition("Waiting")["message"]
    is_down = False
    world.run(90)
    waiting = world.server.get(kind, "sql").condition("Waiting")
    assert (waiting["reason"], waiting["lastTransitionTime"]) == ("Queued", began)
    assert "etcd" not in waiting["message"]


def test_tickets_of_the_last_release_keep_their_places_and_restart_nothing(world):
    stored_then = (
        "since",
        "order",
        "priority",
        "size",
        "driver",
        "executor",
        "executors",
        "admitted",
        "note",
    )
    teams = Teams(world, cores=6)
    teams.submit("stream", spec={"restartPolicy": {"type": "Always"}})
    teams.submit("running", "z-next", "a-last")
    world.run(10)
    world.stop_operator()
    for run in world.server.all(Kind.APPLICATION):
        ticket = {name: each for name, each in ticket_of(run).items() if name in stored_then}
        ticket |= {role: {"containers": ticket[role]["containers"]} for role in ("driver", "executor")}
        ticket |= {"basis": "5d41402abc4b"} | ({"permanent": True} if run.name == "stream" else {})
        world.server._update(run, run.body | {"status": run.status | {"queue": ticket}}, USER)
    pods = set(teams.pods)
    world.start_operator()
    world.run(3 * PATIENCE)
    assert set(teams.pods) == pods
    teams.finish("running")
    assert teams.in_state("RUNNING") == ["stream", "z-next"] and world.runs == 3
