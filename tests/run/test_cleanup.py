"""Waiting for deletions, and sweeping up after a deleted application."""

import asyncio
import itertools

import pytest

from ray_operator.engine.effects import Verb
from ray_operator.kinds.profile.api import PROFILE
from ray_operator.model.kinds import Kind
from ray_operator.model.pods.records import Record, Role
from ray_operator.run.settings import RunSettings
from ray_operator.run.teardown import _describe
from tests.simulation.api_server import USER
from tests.simulation.cluster import COLLECTOR
from tests.simulation.world import HOLD, World, simulated_world


@pytest.mark.parametrize(
    ("interval", "pauses"), [(None, [5, 10, 15, 20, 25, 30, 30]), (2, [2, 4, 6, 8, 10, 12, 12])]
)
def test_g3_a_stuck_deletion_is_repeated_with_capped_linear_back_off(
    world: World, interval: int | None, pauses: list[int]
) -> None:
    world.start({"retryInterval": interval})
    world.hold(world.driver)
    world.edit(arguments=["again"])
    world.run(200)
    times = [each.at for each in world.requests(Verb.DELETE, Kind.POD) if each.call.name == "job-driver"]
    assert [b - a for a, b in itertools.pairwise(times)][:7] == pytest.approx(pauses, abs=0.9)


@pytest.mark.parametrize("held", ["driver", "executor"])
def test_g1_a_rerun_waits_names_its_blocker_and_uses_no_retry(world: World, held: str) -> None:
    world.start({"restartPolicy": {"type": "OnFailure", "onFailureRetries": 1}})
    pod = world.driver if held == "driver" else world.executors[0]
    world.hold(pod)
    world.finish(1)
    world.run(7200)
    status = world.application.status
    assert (world.application.state, status["submissionAttempts"]) == ("PENDING_RERUN", 1)
    assert f"pod {pod.name} (held by finalizer {HOLD})" in world.application.condition("Waiting")["message"]
    assert len(world.requests(Verb.UPDATE_STATUS, since=world.now - 7100)) == 0
    assert world.requests(Verb.LIST) == []

    world.watch(Kind.POD).loses = lambda change: change.removed
    world.release()
    world.run(40)
    assert (world.application.state, world.runs) == ("RUNNING", 2)


def test_g7_of_pods_within_their_grace_period_only_one_is_polled(world: World) -> None:
    world.cluster.seconds_to_stop_executor = 25
    world.start()
    world.edit(suspend=True)
    world.run(20)
    polled = {each.call.name for each in world.requests(Verb.GET, Kind.POD)}
    assert len(world.executors) == 2 and len(polled & {pod.name for pod in world.executors}) == 1
    world.run(20)
    assert world.kinds_left() == []


def test_g9_what_blocks_is_named_in_the_same_order_however_it_was_learnt() -> None:
    records = [Record(kind=Kind.POD, name=name, uid=name, version=1, role=Role.EXECUTOR) for name in "abcd"]
    assert _describe(records, "", 0, 1) == _describe(records[::-1], "", 0, 1)


def test_g3_a_refused_delete_is_explained_and_repeated(world: World) -> None:
    world.start()
    world.refuse(Verb.DELETE, Kind.SERVICE, 403, "denied by a webhook", seconds=100)
    world.finish()
    world.run(90)
    assert "denied by a webhook" in world.application.condition("Waiting")["message"]
    world.run(60)
    assert world.application.condition("CleanedUp") and not world.application.condition("Waiting")


@pytest.mark.parametrize("operator_down", [False, True])
def test_g4_deleting_the_application_sweeps_what_the_collector_would_miss(
    world: World, operator_down: bool
) -> None:
    world.start()
    world.stop_operator()
    world.server.delete(world.driver, USER, orphan=True)
    world.run()
    assert len(world.executors) == 2
    if not operator_down:
        world.start_operator()
        world.run(0)
    world.server.delete(world.application, USER)
    if operator_down:
        world.start_operator()
    world.run(10)
    assert (world.application, world.kinds_left(), world.processes[0].router.entries) == (None, [], {})


@pytest.mark.parametrize("operator_down", [False, True])
def test_g5_an_orphan_delete_of_the_application_is_respected(world: World, operator_down: bool) -> None:
    world.start()
    before = world.kinds_left()
    if operator_down:
        world.stop_operator()
    world.server.delete(world.application, USER, orphan=True)
    world.run()
    world.restart_operator()
    world.run(3600)
    assert (world.application, world.kinds_left(), world.requests(Verb.DELETE)) == (None, before, [])


@pytest.mark.parametrize("first", [Kind.CONFIG_MAP, Kind.SERVICE])
@pytest.mark.parametrize("orphan", [True, False])
def test_g5_what_is_seen_before_its_driver_is_swept_only_if_that_was_not_orphaned(
    world: World, first: Kind, orphan: bool
) -> None:
    behind = world.processes[0]
    for watch in behind.watches.values():
        watch.stalled = True
    world.start_operator()
    world.start()
    world.processes.pop().kill()
    before, shown = world.kinds_left(), len(world.server.changes)
    if not orphan:
        world.cluster.paused.add(COLLECTOR)
    world.server.delete(world.application, USER, orphan=orphan)
    world.run()
    behind.watches[first].loses = lambda change: change in world.server.changes[shown:]
    world.soon(behind.watches[first].resume)
    world.run(60)
    if orphan:
        assert len(world.requests(Verb.LIST)) == 1
        assert (world.kinds_left(), world.requests(Verb.DELETE)) == (before, [])
    else:
        assert not {first, Kind.POD} & set(world.kinds_left())


def test_g5_a_recreated_application_waits_for_its_namesake_and_keeps_all_it_makes(world: World) -> None:
    world.start()
    world.hold(world.driver)
    world.server.delete(world.application, USER)
    world.submit()
    world.run(60)
    assert HOLD in world.application.condition("Waiting")["message"]
    world.release()
    world.run(600)
    assert (world.application.state, world.application.status["submissionAttempts"]) == ("RUNNING", 1)
    assert world.kinds_left() == ["ConfigMap", "Pod", "Pod", "Pod", "Service", "Service"]


def test_the_finalizer_holds_the_application_until_its_sweep_is_done() -> None:
    with simulated_world(RunSettings(finalizer=True)) as world:
        world.cluster.paused.add(COLLECTOR)
        world.start()
        world.hold(world.executors[0])
        world.server.delete(world.application, USER)
        world.run(60)
        assert HOLD in world.application.condition("Waiting")["message"]
        world.release()
        world.run()
        assert (world.application, world.kinds_left()) == (None, [])


def test_g3_status_stops_naming_a_blocker_once_the_sweep_is_done(world: World) -> None:
    world.start()
    world.hold(world.executors[0])
    world.server.patch(world.application, {"metadata": {"finalizers": ["example.com/other"]}}, USER)
    world.server.delete(world.application, USER)
    world.run(60)
    assert world.application.condition("Waiting")
    world.release()
    world.run()
    assert world.kinds_left() == [] and not world.application.condition("Waiting")


def slow(world: World, seconds: float, verb: Verb, kind: object) -> None:
    """Such requests take this long, as on a busy API server."""
    send = world.network.send

    async def delayed(call):
        if (call.verb, call.kind) == (verb, kind):
            await asyncio.sleep(seconds)
        return await send(call)

    world.network.send = delayed
    world.restart_operator()
    world.run()


def test_a_busy_api_server_causes_no_more_writes_at_the_end_of_a_run() -> None:
    def writes(seconds: float) -> int:
        with simulated_world() as world:
            slow(world, seconds, Verb.CREATE, PROFILE)
            slow(world, 2 * seconds, Verb.DELETE, Kind.SERVICE)
            world.start()
            since = world.now
            world.finish()
            world.run(60)
            assert world.application.condition("CleanedUp")
            assert "recordIn" not in world.application.status["attemptHistory"][0]
            return len(world.requests(Verb.UPDATE_STATUS, since=since))

    assert writes(5) == writes(0) == 3


def test_g3_a_cleanup_whose_deletes_stay_in_line_says_so(world: World) -> None:
    slow(world, 100, Verb.DELETE, Kind.SERVICE)
    world.start()
    world.finish()
    world.run(35)
    assert "job-ui-svc" in world.application.condition("Waiting")["message"]
