"""G13: a working run gives way only to one that can start."""

import json

import pytest

from ray_operator.engine.effects import Verb
from ray_operator.kinds.application.api import application_from
from ray_operator.kinds.application.summary import problem_of
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.simulation.api_server import USER
from tests.simulation.limits import TOO_LARGE, limit_memory
from tests.simulation.network import Fault
from tests.simulation.teams import Teams
from tests.simulation.world import simulated_world

TYPO, SOUND = {"memory": "1.5g"}, {"memory": "512m"}
ALWAYS = {"restartPolicy": {"type": "Always"}}
HELD = "EditNotInForce"


def why_held(world):
    return (world.application.condition(HELD) or {}).get("message", "")


def told(world):
    return [each.message for each in world.notices if each.reason == "SparkApplicationEditNotInForce"]


def outcomes(world):
    return [each.get("outcome") for each in world.application.status["attemptHistory"]]


def hold(world, spec=None, **edit):
    world.start(spec)
    world.edit(executor=TYPO, **edit)
    world.run()
    assert why_held(world)


def rerun(world, token="again"):
    world.server.patch(world.application, {"metadata": {"annotations": {labels.OURS + "rerun": token}}}, USER)
    world.run()


@pytest.mark.parametrize("operator_down", [False, True])
@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"executor": TYPO}, "spec.executor.memory"),
        ({"executor": {"memory": TOO_LARGE}}, "refuses the executors: maximum memory usage"),
        ({"driver": {"memory": TOO_LARGE}}, "refuses the driver: maximum memory usage"),
        (
            {"driver": {"volumeMounts": [{"name": "a", "mountPath": "/a"}]}},
            "spec.driver.volumeMounts[0].name",
        ),
        ({"sparkConfigMap": "absent"}, "configmap absent"),
        ({"driver": {"podName": "taken"}}, "pod taken does not belong"),
    ],
)
def test_g13_an_edit_that_cannot_start_leaves_the_run_alone_and_says_why(world, edit, words, operator_down):
    limit_memory(world.server)
    world.server.create({"kind": "Pod", "metadata": {"name": "taken"}}, USER)
    world.start()
    if operator_down:
        world.restart_operator()
    world.edit(**edit)
    world.run(3600)
    world.restart_operator()
    world.run(60)

    assert (world.states(), world.runs, len(world.executors)) == (["SUBMITTED", "RUNNING"], 1, 2)
    assert words in why_held(world) and told(world) == [why_held(world)]
    problem = problem_of(application_from(world.application.wire).status, 0, world.now)
    assert (problem.reason, problem.message) == (HELD, why_held(world))


@pytest.mark.parametrize(("memory", "runs"), [("512m", 1), ("1536m", 2)], ids=["reverted", "mended"])
@pytest.mark.parametrize("ended", [False, True])
def test_g2_a_revert_starts_nothing_and_a_mended_edit_starts_one_run(world, ended, memory, runs):
    hold(world)
    if ended:
        world.finish()
        world.run()
        assert (world.application.state, outcomes(world)) == ("COMPLETED", ["Succeeded"]) and why_held(world)
        assert world.application.condition("CleanedUp")

    world.edit(executor={"memory": memory})
    world.run(600)

    status = world.application.status
    assert (world.runs, why_held(world), status.get("heldEdit")) == (runs, "", None)
    assert status["observedGeneration"] == world.application.metadata["generation"]


def test_the_restart_policy_in_force_judges_the_run(world):
    hold(world, **ALWAYS)
    world.restart_operator()
    world.finish(1)
    world.run(600)

    assert (world.application.state, outcomes(world)) == ("FAILED", ["Failed"])
    assert "ExitCode: 1" in world.error


def test_g13_a_stream_that_crashes_comes_back_as_it_was(world):
    hold(world, ALWAYS, arguments=["new"])
    world.edit(driver={"cores": 2})
    world.run()
    world.restart_operator()
    world.run()
    world.edit(image="other")
    world.finish(1)
    world.run(60)

    spark = world.driver.spec["containers"][0]
    assert (world.application.state, world.runs, spark["image"]) == ("RUNNING", 2, "spark:4.0.1")
    assert "new" not in spark["args"] and why_held(world)
    assert world.application.status["executionAttempts"] == 2


@pytest.mark.parametrize("mishap", ["restart_operator", *Fault])
def test_g9_a_mishap_at_any_request_of_such_a_retry_changes_nothing(mishap):
    for skip in range(22):
        with simulated_world() as world:
            hold(world, ALWAYS)
            world.network.plan(skip, mishap if isinstance(mishap, Fault) else world.restart_operator)
            world.finish(1)
            world.run(120)
            assert (world.application.state, world.runs) == ("RUNNING", 2), f"at {skip}\n{world.history()}"


def test_the_run_is_repaired_from_the_spec_in_force_after_a_restart(world):
    hold(world, sparkUIOptions={"servicePort": 80})
    world.restart_operator()
    world.run()
    before = world.server.get(Kind.SERVICE, "job-ui-svc")
    world.server.delete(before, USER)
    world.run()

    assert world.server.get(Kind.SERVICE, "job-ui-svc").spec == before.spec


def test_a_run_whose_spec_no_operator_saw_go_is_never_rebuilt_from_the_edit(world):
    limit_memory(world.server)
    world.start(ALWAYS)
    world.restart_operator()
    world.edit(executor={"memory": TOO_LARGE}, sparkUIOptions={"servicePort": 80})
    world.run()
    world.server.delete(world.server.get(Kind.SERVICE, "job-ui-svc"), USER)
    world.run(60)
    assert world.server.get(Kind.SERVICE, "job-ui-svc") is None and world.application.state == "RUNNING"

    world.finish(1)
    world.run(10)
    assert outcomes(world)[:2] == ["Failed", "SubmissionFailed"] and not why_held(world)


def test_the_way_back_brings_no_secret_into_status(world):
    hold(world, {"sparkConf": {"spark.db.password": "hunter2"}}, sparkConf={"spark.db.password": "other"})

    assert not any("hunter2" in json.dumps(each.new.status) for each in world.server.changes)


@pytest.mark.parametrize("rule", ["policy", "limit range"])
@pytest.mark.parametrize("request_", ["edit", "rerun"])
def test_mending_a_rule_puts_the_request_in_force_at_once(world, rule, request_):
    teams = Teams(world)

    def allow(most):
        teams.policy(limits={"maxMemory": most}) if rule == "policy" else limit_memory(world.server, most)
        world.run(5)

    world.start({"executor": {"memory": "2g"}})
    allow("1Gi")
    rerun(world) if request_ == "rerun" else world.edit(arguments=["new"])
    world.run(3000)
    assert world.runs == 1 and why_held(world).startswith(f"the {request_} is not in force")

    allow("4Gi")
    world.run(5)
    assert (world.application.state, world.runs, why_held(world)) == ("RUNNING", 2, "")


def test_g2_a_retry_serves_a_held_rerun(world):
    world.start(ALWAYS)
    world.refuse(Verb.CREATE, Kind.POD, 403, "denied by a webhook", seconds=1000)
    rerun(world)
    world.run(990)
    world.finish(1)
    world.run(1000)

    assert (world.runs, world.application.status["rerunToken"], why_held(world)) == (2, "again", "")


def test_g10_a_check_that_gets_no_answer_backs_off_and_stops_nothing(world):
    world.start()
    world.refuse(Verb.CREATE, Kind.POD, 500, "failed calling webhook", seconds=600)
    world.edit(arguments=["new"])
    world.run(590)
    assert world.runs == 1 and "failed calling webhook" in why_held(world)
    assert len(world.requests(Verb.CREATE, Kind.POD)) < 30

    world.run(320)
    assert (world.runs, why_held(world)) == (2, "")


def test_suspending_stops_the_run_all_the_same(world):
    hold(world)
    world.edit(suspend=True)
    world.run()
    assert (world.application.state, world.kinds_left(), why_held(world)) == ("SUSPENDED", [], "")

    world.edit(suspend=False)
    world.run()
    assert world.application.state == "FAILED" and "spec.executor.memory" in world.error


def test_the_time_to_live_takes_effect_while_an_edit_is_held(world):
    hold(world, timeToLiveSeconds=5)
    world.finish()
    world.run(10)

    assert world.application is None


@pytest.mark.parametrize(("cores", "runs"), [(2, 2), (3, 1)])
def test_only_a_quota_that_could_never_hold_the_new_run_is_an_obstacle(world, cores, runs):
    Teams(world, cores=3)
    world.start()
    world.edit(executor={"cores": cores, "instances": 1})
    world.run(60)

    assert (world.application.state, world.runs) == ("RUNNING", runs)
    assert ("quota compute allows only 3" in why_held(world)) == (runs == 1)


@pytest.mark.parametrize("queue", [{"maxRunning": 0}, {"maxResources": {"cpu": "1"}}])
def test_a_cap_that_could_never_hold_the_new_run_is_an_obstacle(world, queue):
    teams = Teams(world)
    world.start()
    teams.policy(queue=queue)
    world.edit(arguments=["new"])
    world.run(60)

    assert (world.application.state, world.runs) == ("RUNNING", 1) and "SparkPolicy rules" in why_held(world)


@pytest.mark.parametrize("operator_down", [False, True])
@pytest.mark.parametrize(("code", "state"), [(0, "COMPLETED"), (1, "FAILED")])
@pytest.mark.parametrize(("memory", "runs"), [("512m", 1), ("1536m", 2)], ids=["reverted", "mended"])
def test_g2_a_typo_leaves_a_finished_job_its_result(world, code, state, operator_down, memory, runs):
    world.start()
    world.finish(code)
    world.run(3600)
    result = world.application.status["applicationState"]
    if operator_down:
        world.restart_operator()
    world.edit(executor=TYPO)
    world.run(3600)
    assert (world.application.state, world.application.status["applicationState"]) == (state, result)
    assert "spec.executor.memory" in why_held(world)

    world.edit(executor={"memory": memory})
    world.run(600)
    assert (world.runs, why_held(world)) == (runs, "")


def test_a_mended_rule_puts_the_edit_of_a_finished_job_in_force(world):
    limit_memory(world.server, "1Gi")
    world.start()
    world.finish()
    world.run(3600)
    world.edit(executor={"memory": "2g"})
    world.run(3600)
    assert world.application.state == "COMPLETED" and why_held(world)

    limit_memory(world.server, "4Gi")
    world.run(5)
    assert (world.runs, why_held(world)) == (2, "")


@pytest.mark.parametrize("ended", [False, True])
def test_g2_defaults_written_out_and_sizes_respelt_start_nothing(world, ended):
    world.start({"mode": None, "driver": {"memory": "2g", "cores": None}})
    if ended:
        world.finish()
        world.run()
    before = world.states()
    world.edit(mode="cluster", restartPolicy={"type": "Never"}, driver={"memory": "2048m", "cores": 1})
    world.run(600)

    assert (world.states(), world.runs) == (before, 1)
    assert world.application.status["observedGeneration"] == 2


@pytest.mark.parametrize(
    ("defaults", "runs"),
    [
        ({"driver": {"memory": "2g"}}, 2),
        ({"sparkConf": {"spark.driver.memory": "2g"}}, 2),
        ({"sparkConf": {"spark.other": "2g"}}, 1),
    ],
)
def test_a_default_written_over_that_of_a_policy_is_one_edit(world, defaults, runs):
    Teams(world).policy(defaults=defaults)
    world.start({"driver": {"memory": None}})
    world.edit(driver={"memory": "1g"})
    world.run(60)
    world.edit(timeToLiveSeconds=9000)
    world.run(60)

    assert (world.application.state, world.runs) == ("RUNNING", runs)
    assert world.driver.spec["containers"][0]["resources"]["requests"]["memory"] == "1408Mi"
