"""No driver starts, or goes on, whose executors can never be admitted. Nor is memory grown past that."""

import pytest

from ray_operator.engine.effects import Verb
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.simulation.api_server import USER
from tests.simulation.cluster import SPARK
from tests.simulation.limits import TOO_LARGE, limit_memory
from tests.simulation.teams import Teams

RETRIES = {labels.OURS + "oom-retries": "3"}
LEARNT = labels.OURS + "learnt-memory"


def dry_runs(world):
    return [each for each in world.requests(Verb.CREATE, Kind.POD) if "dryRun" in each.call.params]


def cause(world):
    return world.application.status["attemptHistory"][-1]["cause"]


def driver_memory(world):
    return world.driver.spec["containers"][0]["resources"]["limits"]["memory"]


@pytest.mark.parametrize(("limited", "count"), [(False, 0), (True, 1)])
def test_an_ordinary_job_costs_a_dry_run_only_under_a_rule_on_size(world, limited, count):
    if limited:
        limit_memory(world.server)
        world.run()

    world.start({"executor": {"memory": "2g", "cores": 4, "env": [{"name": "A", "value": "b"}]}})

    assert len(dry_runs(world)) == count


def test_an_executor_over_a_limit_range_fails_before_a_driver_starts(world):
    limit_memory(world.server)
    world.run()
    world.submit({"executor": {"memory": TOO_LARGE}})
    world.run()

    assert (world.application.state, cause(world), world.kinds_left()) == (
        "FAILED",
        "ExecutorsRefused",
        ["LimitRange"],
    )


@pytest.mark.parametrize(
    ("executor", "floor", "state"),
    [
        ({"cores": 4}, None, "FAILED"),
        ({"instances": 9}, "4", "FAILED"),
        ({"instances": 9}, "3", "RUNNING"),
        ({"instances": 9}, None, "RUNNING"),
    ],
)
def test_a_quota_must_hold_the_driver_with_its_fewest_executors(world, executor, floor, state):
    Teams(world, cores=4)
    world.submit({"executor": executor}, annotations=floor and {labels.OURS + "min-executors": floor})
    world.run(300)

    assert (world.application.state, world.runs) == (state, state == "RUNNING")


@pytest.mark.parametrize(("seconds", "state"), [(30, "RUNNING"), (300, "FAILED")])
def test_g3_a_refusal_that_lasts_fails_a_running_driver(world, seconds, state):
    world.cluster.paused.add(SPARK)
    world.start()
    world.refuse(Verb.CREATE, Kind.POD, 403, "denied by a webhook", seconds=seconds)
    world.run(200)

    assert world.application.state == state
    if state == "FAILED":
        assert cause(world) == "ExecutorsRefused" and "denied by a webhook" in world.error
        assert world.driver is None


def test_memory_grows_to_a_limit_ranges_maximum_and_no_further(world):
    limit_memory(world.server)
    world.start({"driver": {"memory": "2g"}}, annotations=RETRIES)
    world.finish(52)
    world.run(30)
    assert (world.application.state, driver_memory(world)) == ("RUNNING", "3072Mi")

    world.finish(52)
    world.run(30)
    assert (world.application.state, world.runs, cause(world)) == ("FAILED", 2, "OutOfMemory")
    assert "cannot be raised" in world.error and "maximum memory usage per Container is 3Gi" in world.error


@pytest.mark.parametrize("skip", range(8))
def test_g9_a_learnt_size_that_cannot_be_admitted_is_dropped_for_good(world, skip):
    limit_memory(world.server)
    world.run()
    world.network.plan(skip, world.restart_operator)
    world.submit(annotations={LEARNT: "driver.memory=1024m,executor.memory=4096m"})
    world.run(30)

    assert (world.application.state, driver_memory(world)) == ("RUNNING", "1408Mi")
    assert world.application.status["recovery"] == {"memory": {"driver.memory": "1024m"}}
    assert world.application.status["run"]["requests"]["executorMemoryMiB"] == 896


def test_a_rerun_drops_what_a_lowered_maximum_refuses(world):
    limit_memory(world.server)
    world.start({"driver": {"memory": "1g"}}, annotations=RETRIES)
    world.finish(52)
    world.run(30)
    limit_memory(world.server, "1500Mi")
    world.server.patch(world.application, {"metadata": {"annotations": {labels.OURS + "rerun": "1"}}}, USER)
    world.run(30)

    assert (world.application.state, world.runs, driver_memory(world)) == ("RUNNING", 3, "1408Mi")
    assert [each.reason for each in world.notices].count("SparkApplicationMemoryDropped") == 1


def test_a_refusal_that_is_not_about_size_costs_no_learnt_size(world):
    world.refuse(Verb.CREATE, Kind.POD, 403, "denied by a webhook")
    world.submit(annotations={LEARNT: "driver.memory=1024m"})
    world.run()

    assert world.application.status["recovery"] == {"memory": {"driver.memory": "1024m"}}
