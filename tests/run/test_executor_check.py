"""G3: a driver that gets no executor pods says why, and a driver that gets them costs no request."""

import pytest

from ray_operator.engine.effects import Lane, Verb
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.simulation.cluster import SPARK

FULL = "exceeded quota: team"


def dry_runs(world):
    return [each for each in world.requests(Verb.CREATE, Kind.POD) if "dryRun" in each.call.params]


def start_alone(world, **options):
    world.cluster.paused.add(SPARK)
    world.start(**options)


def test_a_run_with_executors_makes_no_dry_run(world):
    world.start()

    world.run(3600)

    assert dry_runs(world) == []


def test_g8_a_dry_run_does_not_wait_behind_a_burst_of_drivers(world):
    start_alone(world)

    world.run(25)

    assert [each.call.lane for each in dry_runs(world)] == [Lane.CHECKS]


def test_a_refusal_is_shown_outlives_a_restart_and_is_taken_back(world):
    start_alone(world)
    world.refuse(Verb.CREATE, Kind.POD, 403, FULL, seconds=100)
    world.run(10)
    assert dry_runs(world) == []

    world.run(15)
    assert world.error == f"the API server refuses the executors: {FULL}"
    assert world.application.condition("ExecutorTrouble")["reason"] == "ExecutorsRefused"

    stored = world.application
    world.restart_operator()
    world.run(70)
    assert world.application == stored

    world.run(300)
    assert (world.application.state, world.error) == ("RUNNING", "")
    assert world.application.condition("ExecutorTrouble") is None and len(dry_runs(world)) == 4


def test_the_executor_timeout_gives_the_refusal_as_its_cause(world):
    start_alone(world, annotations={labels.OURS + "executor-timeout": "1m"})
    world.refuse(Verb.CREATE, Kind.POD, 403, FULL)

    world.run(90)

    assert world.application.state == "FAILED" and world.error.endswith(FULL)


@pytest.mark.parametrize(("code", "message"), [(503, "busy"), (403, 'pods is forbidden: User "operator"')])
def test_an_answer_that_is_not_about_the_pod_blames_no_executor(world, code, message):
    start_alone(world)
    world.refuse(Verb.CREATE, Kind.POD, code, message)

    world.run(150)

    assert world.error == "" and len(dry_runs(world)) == 3
    assert any(f"cannot check the executors: {message}" in line for line in world.log)


def test_a_run_that_starts_with_no_executors_is_given_longer(world):
    start_alone(world, spec={"dynamicAllocation": {"enabled": True}, "executor": {"instances": None}})
    world.refuse(Verb.CREATE, Kind.POD, 403, FULL)

    world.run(280)
    assert dry_runs(world) == []

    world.run(30)
    assert world.error.endswith(FULL)
