"""When an application has a process of its own, in virtual time."""

import pytest

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.simulation.api_server import USER
from tests.simulation.teams import Teams
from tests.simulation.world import World
from tests.support.scene import condition

PLACEMENT = labels.OURS + labels.PLACEMENT_OPTION


def processes(world: World) -> int:
    return len(world.processes[0].hosts.open)


def pin(world: World, placement: str) -> None:
    world.server.patch(world.application, {"metadata": {"annotations": {PLACEMENT: placement}}}, USER)
    world.run()


def test_submission_does_not_wait_for_a_process(world: World) -> None:
    world.processes[0].hosts.start_seconds = 30
    world.start()
    assert processes(world) == 0

    world.run(30)
    assert (processes(world), world.runs) == (1, 1)


def test_a_process_that_comes_after_the_run_is_ended(world: World) -> None:
    world.processes[0].hosts.start_seconds = 30
    world.start()
    world.finish()
    world.run(60)

    assert (world.application.state, processes(world)) == ("COMPLETED", 0)


def test_a_driver_that_cannot_start_holds_no_process(world: World) -> None:
    world.watch(Kind.POD).stalled = True
    world.submit()
    world.run(30)

    assert (world.application.state, processes(world)) == ("SUBMITTED", 0)


def test_a_run_goes_on_packed_while_ray_gives_no_process(world: World) -> None:
    world.processes[0].hosts.refusal = "no room"
    world.start()
    world.run(300)
    assert 1 < sum("no room" in line for line in world.log) < 12

    world.processes[0].hosts.refusal = ""
    world.run(61)
    assert processes(world) == 1


def test_the_annotation_moves_a_run_with_its_timers_and_without_a_request(world: World) -> None:
    world.start()
    world.server.patch(
        world.application, {"metadata": {"annotations": {labels.OURS + "run-timeout": "100s"}}}, USER
    )
    world.run()
    since = world.now
    for placement, count in (("packed", 0), ("dedicated", 1), ("packed", 0), ("dedicated", 1)):
        pin(world, placement)
        assert processes(world) == count
    assert (world.requests(since=since), world.runs) == ([], 1)

    world.run(70)
    assert world.application.state == "RUNNING"
    world.run(60)
    assert (world.application.state, processes(world)) == ("FAILED", 0)


def test_a_bad_placement_is_named_and_ignored(world: World) -> None:
    world.start()
    pin(world, "alone")

    assert (
        "placement]: must be dedicated or packed"
        in condition(world.application.status, "InvalidOptions")["message"]
    )
    assert processes(world) == 1


@pytest.mark.parametrize(("kills", "named"), [(2, None), (3, "True")])
def test_an_application_that_keeps_killing_its_actor_is_named(world: World, kills: int, named: str) -> None:
    world.start()
    for _ in range(kills):
        world.kill_actors()
        world.run()
    unstable = condition(world.application.status, "ActorUnstable")

    assert (unstable.get("status"), processes(world), world.application.state) == (named, 1, "RUNNING")
    if named:
        assert unstable["message"] == "3 actors in a row have failed. The last one died"
        world.run(610)
        assert condition(world.application.status, "ActorUnstable")["status"] == "False"


def test_a_successor_never_runs_in_the_shard(world: World) -> None:
    world.start()
    world.processes[0].hosts.start_seconds = 30
    decisions = world.decisions

    world.kill_actors()
    world.run(20)
    assert world.decisions == decisions
    world.run(20)
    assert world.decisions > decisions


def test_a_policy_can_give_the_placement(world: World) -> None:
    Teams(world).policy(options={labels.PLACEMENT_OPTION: "packed"})
    world.start()
    world.run(30)

    assert processes(world) == 0
