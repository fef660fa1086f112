"""G11, in virtual time."""

import random
from functools import partial

import pytest

from ray_operator.engine.effects import Verb
from ray_operator.model import labels
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind
from ray_operator.run.settings import RunSettings
from tests.simulation.api_server import USER
from tests.simulation.network import Fault
from tests.simulation.teams import Teams
from tests.simulation.world import simulated_world

JOBS = [f"job-{number}" for number in range(12, 0, -1)]
ALWAYS = {"restartPolicy": {"type": "Always"}}


@pytest.mark.parametrize(("queueing", "finished"), [(True, 12), (False, 0)])
def test_g11_a_burst_that_deadlocks_without_the_queue_runs_in_order_with_it(queueing, finished):
    with simulated_world(RunSettings(queueing=queueing)) as world:
        teams = Teams(world, cores=6, run_time=lambda _: 10)
        teams.submit(*JOBS)
        world.run(120)
        assert len(teams.in_state("COMPLETED")) == finished
        assert teams.admissions == JOBS[:finished]
        assert not any("queue" in teams[name].status for name in JOBS)


def test_a_waiting_application_says_what_is_short_and_is_not_rewritten_as_the_queue_moves(world):
    teams = Teams(world, cores=3)
    teams.submit("a", "b", "c", "d", "e")
    world.run(5)
    last = teams["e"]
    assert (last.state, last.condition("Waiting")["reason"]) == ("SUBMITTED", "Queued")
    assert teams.message("e") == "queued: it needs requests.cpu 3 in quota compute"
    assert teams.message("b") == "queued: it is next, and short of requests.cpu in quota compute (it needs 3)"
    assert {pod.labels[labels.APP_NAME] for pod in world.server.all(Kind.POD)} == {"a"}
    teams.finish("a")
    teams.finish("b")
    assert teams.in_state("RUNNING") == ["c"] and teams["e"] is last


def test_g11_priority_goes_first_and_a_small_newcomer_overtakes_nobody(world):
    teams = Teams(world, cores=5)
    teams.submit("running", "old")
    teams.submit("low", priority="low", executors=1)
    teams.submit("small", executors=1)
    world.run(5)
    assert teams.admissions == ["running"]
    teams.submit("urgent", priority="high")
    world.run(5)
    for name in ("running", "urgent", "old"):
        teams.finish(name)
    assert teams.admissions == ["running", "urgent", "old", "small", "low"]


def test_a_retry_keeps_its_age_and_a_rerun_does_not(world):
    teams = Teams(world, cores=3)
    teams.submit("old", spec={"restartPolicy": {"type": "OnFailure", "onFailureRetries": 1}})
    teams.submit("b", "c", "d")
    world.run(5)
    teams.finish("old", 1)
    world.run(10)
    assert (teams["old"].state, teams["old"].condition("Waiting")["reason"]) == ("SUBMITTED", "Queued")
    teams.finish("b")
    world.server.patch(teams["b"], {"metadata": {"annotations": {labels.OURS + "rerun": "1"}}}, USER)
    for name in ("old", "c", "d"):
        teams.finish(name)
    assert teams.admissions == ["old", "b", "old", "c", "d", "b"]


def test_the_group_with_the_fewest_running_goes_next(world):
    teams = Teams(world)
    teams.policy(queue={"maxRunning": 2, "shareBy": "team"})
    teams.submit("etl-1", "etl-2", "etl-3", labels={"team": "etl"})
    world.run(5)
    teams.submit("ml-1", labels={"team": "ml"})
    world.run(5)
    teams.finish("etl-1")
    assert teams.in_state("RUNNING") == ["etl-2", "ml-1"]


def test_a_team_at_its_cap_holds_up_no_other(world):
    teams = Teams(world, cores=9)
    teams.policy(selector={"matchLabels": {"team": "etl"}}, queue={"maxResources": {"cpu": "4"}})
    teams.submit("etl-1", "etl-2", labels={"team": "etl"})
    teams.submit("ml-1", "ml-2", "ml-3")
    world.run(5)
    assert teams.in_state("RUNNING") == ["etl-1", "ml-1", "ml-2"]
    assert "short of requests.cpu in SparkPolicy rules" in teams.message("etl-2")


def test_a_new_cap_counts_runs_that_began_before_it(world):
    teams = Teams(world)
    teams.submit("a", "b")
    world.run(5)
    teams.policy(queue={"maxRunning": 2})
    teams.submit("c")
    world.run(5)
    assert teams.in_state("RUNNING") == ["a", "b"] and world.runs == 2
    world.server.delete(world.server.get(Kind.POLICY, "rules"), USER)
    world.run(5)
    assert teams.in_state("RUNNING") == ["a", "b", "c"] and "queue" not in teams["a"].status


@pytest.mark.parametrize(("holder", "after"), [("nobody", 5), ("always", 125), ("others", 125)])
def test_g11_a_run_that_could_never_fit_runs_on_what_there_is(world, holder, after):
    teams = Teams(world, cores=6)
    if holder == "always":
        teams.submit("stream", executors=1, spec=ALWAYS)
    for name in ("x", "y") if holder == "others" else ():
        teams.other_pod(name)
    world.run(3)
    teams.submit("large", executors=10 if holder == "nobody" else 5)
    world.run(after)
    assert teams["large"].state == "RUNNING"
    assert teams["large"].status["queue"]["executors"] == (5 if holder == "nobody" else 3)
    (warning,) = (each for each in world.notices if each.reason == "SparkApplicationShortOfQuota")
    assert warning.warning and "quota compute is short of requests.cpu" in warning.message


@pytest.mark.parametrize(
    ("version", "executors", "own", "expected"),
    [
        ("4.2.0", 10, None, "2147483647"),
        ("4.2.0", 10, "7", "7"),
        ("4.2.0", 2, None, None),
        ("4.1.0", 10, None, None),
    ],
)
def test_a_run_that_is_short_of_quota_does_not_die_of_the_refusals(world, version, executors, own, expected):
    key = "spark.executor.maxNumFailures"
    spec = {"sparkVersion": version, "sparkConf": {key: own} if own else {}}
    Teams(world, cores=6).submit("job", executors=executors, spec=spec)
    world.run(5)
    (config_map,) = world.server.all(Kind.CONFIG_MAP)
    properties = dict(
        line.partition("=")[::2] for line in config_map.body["data"]["spark.properties"].splitlines()
    )
    assert properties.get(key) == expected


def test_pods_that_are_going_are_waited_for(world):
    teams = Teams(world, cores=3)
    world.cluster.seconds_to_stop_executor = 25
    teams.submit("a", "b")
    world.run(5)
    teams.finish("a")
    world.run(30)
    assert teams["b"].status["queue"]["executors"] == 2 and teams["b"].state == "RUNNING"


def test_g11_one_that_can_never_start_is_passed_over_and_times_out():
    with simulated_world(RunSettings(capacity_timeout=60)) as world:
        teams = Teams(world, cores=3)
        teams.submit("huge", spec={"driver": {"cores": 8}})
        teams.submit("small")
        world.run(10)
        assert teams.in_state("RUNNING") == ["small"] and "can never start" in teams.message("huge")
        world.run(60)
        assert teams["huge"].state == "FAILED" and "capacity_timeout" in teams.message("huge")


@pytest.mark.parametrize(
    ("options", "executors"),
    [
        ({"annotations": {labels.OURS + "min-executors": "1"}}, 1),
        ({"annotations": {labels.OURS + "min-executors": "9"}}, 4),
        ({"spec": {"executor": {"instances": None}, "dynamicAllocation": {"enabled": True}}}, 1),
        ({"spec": {"dynamicAllocation": {"enabled": True, "initialExecutors": 5, "maxExecutors": 50}}}, 5),
        ({"labels": {labels.KUEUE_QUEUE: "theirs"}}, None),
        ({"spec": {"batchScheduler": "yunikorn"}}, None),
    ],
)
def test_what_is_reserved(world, options, executors):
    teams = Teams(world, cores=20)
    teams.submit("job", executors=4, **options)
    world.run(5)
    assert teams["job"].state == "RUNNING"
    assert teams["job"].status.get("queue", {}).get("executors") == executors


def test_g8_an_application_that_cannot_be_admitted_holds_up_no_other(world):
    def refuse(call):
        if (call.verb, call.name) == (Verb.PATCH_STATUS, "guarded"):
            raise ApiError(403, "denied by a webhook")

    teams = Teams(world, cores=3)
    world.server.admission.append(refuse)
    teams.submit("guarded", "other")
    world.run(20)
    assert teams.in_state("RUNNING") == ["other"] and len(world.requests(Verb.PATCH_STATUS)) < 5


def test_with_no_quota_and_no_policy_a_submission_makes_the_same_requests():
    def requests(policy):
        with simulated_world(policy) as world:
            world.start()
            return [(each.call.verb, each.call.kind) for each in world.requests()]

    assert requests(RunSettings()) == requests(RunSettings(queueing=False))


@pytest.mark.parametrize("seed", range(8))
def test_g11_holds_under_faults_and_everyone_is_admitted_in_the_end(seed):
    chance = random.Random(seed)
    lags = {kind: chance.choice([0.02, 0.02, 1.5]) for kind in (Kind.APPLICATION, Kind.POD, Kind.QUOTA)}
    with simulated_world(dedicated=bool(seed % 2), lags=lags) as world:
        teams = Teams(world, cores=7, run_time=lambda _: chance.uniform(1, 8))
        world.cluster.seconds_to_stop_executor = chance.choice([0, 3])
        mishaps = [*Fault, world.restart_operator, world.kill_actors]
        for number in range(14):
            teams.submit(f"job-{number}", executors=chance.randint(1, 4))
            world.network.plan(chance.randrange(12), chance.choice(mishaps))
            if chance.random() < 0.3 and world.processes:
                world.soon(partial(world.watch(chance.choice([Kind.APPLICATION, Kind.QUOTA])).relist))
            world.run(chance.choice([0.01, 0.5, 3]))
        world.run(240)
        assert len(teams.in_state("COMPLETED")) == 14 and world.runs == 14, world.history()
        assert sorted(teams.admissions) == teams.in_state("COMPLETED")


def test_a_waiter_is_sized_anew_when_its_policy_is_mended(world):
    teams = Teams(world, cores=3)
    teams.policy(overrides={"driver": {"cores": 80}})
    teams.submit("job")
    world.run(10)
    assert "can never start" in teams.message("job")
    teams.policy()
    world.run(5)
    assert teams["job"].state == "RUNNING"


def test_g3_a_waiter_whose_event_was_lost_is_admitted_in_the_end(world):
    teams = Teams(world, cores=3)
    world.watch(Kind.APPLICATION).loses = lambda change: "queue" in change.new.status
    teams.submit("job")
    world.run(60)
    world.watch(Kind.APPLICATION).loses = lambda _: False
    assert teams["job"].condition("Waiting")["reason"] == "Queued"
    world.run(1800)
    assert teams["job"].state == "RUNNING"


def test_a_long_wait_costs_few_writes_and_keeps_its_place_and_its_deadline():
    with simulated_world(RunSettings(capacity_timeout=86_400)) as world:
        teams = Teams(world, cores=3)
        teams.submit("running", "next", "last")
        world.run(10)
        before, since = teams["last"].status["queue"], world.now
        world.run(86_000)
        writes = [
            each for each in world.requests(Verb.UPDATE_STATUS, since=since) if each.call.name == "last"
        ]
        after = teams["last"].status["queue"]
        assert len(writes) <= 8 and (after["since"], after["order"]) == (before["since"], before["order"])
        world.run(500)
        assert teams.in_state("FAILED") == ["last", "next"]


def test_only_the_run_that_is_next_says_so(world):
    teams = Teams(world, cores=3)
    teams.submit("running", "old")
    world.run(10)
    teams.submit("urgent", priority="high")
    world.run(10)
    assert ["it is next" in teams.message(name) for name in ("old", "urgent")] == [False, True]


def test_a_waiter_that_goes_to_a_batch_scheduler_leaves_the_queue(world):
    teams = Teams(world, cores=7)
    teams.submit("running", "leaving", executors=3)
    world.run(5)
    world.server.patch(teams["leaving"], {"spec": {"batchScheduler": "yunikorn"}}, USER)
    world.run(10)
    assert teams["leaving"].state == "RUNNING" and "queue" not in teams["leaving"].status
