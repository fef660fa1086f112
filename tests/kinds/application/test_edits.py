"""Suspending, resuming and editing."""

import pytest

from ray_operator.engine.effects import Verb
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.simulation.api_server import USER
from tests.simulation.world import World

ADMITTED = {"driver": {"nodeSelector": {"flavor": "spot"}}, "executor": {"nodeSelector": {"flavor": "spot"}}}
RESTORED = {"driver": {"nodeSelector": None}, "executor": {"nodeSelector": None}}


def test_an_application_that_starts_suspended_creates_nothing(world: World) -> None:
    world.submit({"suspend": True})
    world.run(3600)
    assert (world.states(), world.requests(Verb.CREATE)) == (["SUSPENDED"], [])


def test_g4_suspending_leaves_nothing_and_resuming_starts_one_run(world: World) -> None:
    world.start()
    world.edit(suspend=True)
    world.run()
    assert world.kinds_left() == [] and world.application.condition("CleanedUp")
    world.edit(suspend=False)
    world.run()
    assert world.states()[2:] == ["SUSPENDING", "SUSPENDED", "RESUMING", "SUBMITTED", "RUNNING"]
    assert world.runs == world.application.status["executionAttempts"] == 2


def test_suspending_in_the_back_off_leaves_no_time_for_the_ttl_to_count_from(world: World) -> None:
    world.start({"timeToLiveSeconds": 10, "restartPolicy": {"type": "OnFailure", "onFailureRetries": 1}})
    world.finish(1)
    world.run(1)
    world.edit(suspend=True)
    world.run(3600)
    assert world.application.state == "SUSPENDED" and "terminationTime" not in world.application.status


def test_g2_suspending_a_run_that_has_just_succeeded_does_not_repeat_it(world: World) -> None:
    world.start()
    world.finish()
    for suspend in (True, False):
        world.edit(suspend=suspend)
        world.run()
    assert (world.application.state, world.runs) == ("COMPLETED", 1)


@pytest.mark.parametrize("finished", [False, True])
@pytest.mark.parametrize("operator_down", [False, True])
def test_an_edit_starts_one_new_run_with_fresh_counters(
    world: World, finished: bool, operator_down: bool
) -> None:
    world.start()
    if finished:
        world.finish(1)
        world.run()
    if operator_down:
        world.restart_operator()
    world.edit(arguments=["edited"])
    world.run()
    assert world.states()[-4:] == ["INVALIDATING", "PENDING_RERUN", "SUBMITTED", "RUNNING"]
    assert (world.runs, world.application.status["executionAttempts"]) == (2, 1)
    assert world.driver.spec["containers"][0]["args"][-1] == "edited"


def test_g2_metadata_time_to_live_and_blanks_are_no_edit(world: World) -> None:
    world.start()
    world.server.patch(world.application, {"metadata": {"labels": {"team": "a"}}}, USER)
    world.edit(timeToLiveSeconds=60, suspend=False, deps={}, arguments=[])
    world.run()
    assert world.states() == ["SUBMITTED", "RUNNING"]
    assert world.application.status["observedGeneration"] == 2


def test_kueues_edits_reach_the_pods_and_cause_no_extra_run(world: World) -> None:
    world.submit({"suspend": True})
    for admission in (1, 2):
        world.run()
        world.edit(suspend=False, **ADMITTED)
        world.run()
        assert (world.application.state, world.runs) == ("RUNNING", admission)
        assert world.driver.spec["nodeSelector"] == {"flavor": "spot"}
        world.edit(suspend=True, **RESTORED)
        world.run()
        assert (world.application.state, world.kinds_left()) == ("SUSPENDED", [])
    assert len([each for each in world.server.changes if not each.old and each.new.kind is Kind.POD]) == 2 * 3


def test_g2_a_status_that_makes_no_sense_is_left_alone_until_it_is_mended(world: World) -> None:
    world.start()
    world.server.patch(world.application, {"status": {"applicationState": {"state": "DANCING"}}}, USER)
    since = world.now
    world.run(3600)
    assert {each.call.verb for each in world.requests(since=since)} <= {Verb.GET}
    assert sum("unreadable" in line for line in world.log) == 1
    assert world.processes[0].manager.placements(Kind.APPLICATION) == {"packed": 1}
    world.server.patch(world.application, {"status": {"applicationState": {"state": "RUNNING"}}}, USER)
    world.finish()
    world.run()
    assert (world.application.state, world.driver.labels[labels.RUN_NUMBER]) == ("COMPLETED", "1")
