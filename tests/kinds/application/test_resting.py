"""A finished application costs no actor and little memory, and behaves as if it had both (G9)."""

import asyncio
import gc

import pytest

from ray_operator.engine.compact import Compact, whole
from ray_operator.engine.effects import Verb
from ray_operator.engine.metrics import MetricsContext, Samples
from ray_operator.engine.router import Entry
from ray_operator.kinds.application.api import application_from
from ray_operator.kinds.application.metrics import ApplicationMetrics
from ray_operator.kinds.application.observed import ObservedApplication
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.simulation.api_server import USER
from tests.simulation.cluster import is_driver
from tests.simulation.world import simulated_world

ENDS = pytest.mark.parametrize("exit_code", [0, 1])


def finish(world, exit_code=0, spec=None, **options):
    world.start(spec, **options)
    world.finish(exit_code)
    world.run(30)


def entry_of(world):
    (entry,) = world.processes[-1].router.entries.values()
    return entry


def rests(world):
    ((_, managed),) = world.processes[-1].manager.managed_actors(Kind.APPLICATION)
    return managed.task is None


@ENDS
@pytest.mark.parametrize("dedicated", [False, True])
def test_a_finished_application_keeps_no_actor_and_loses_no_field(exit_code, dedicated):
    with simulated_world(dedicated=dedicated) as world:
        finish(world, exit_code)

        entry = entry_of(world)
        assert rests(world) and world.driver and isinstance(entry.resource, Compact)
        assert whole(entry.resource) == application_from(world.application.wire)
        gc.collect()
        states = (each for each in gc.get_objects() if isinstance(each, ObservedApplication))
        assert not [each for each in states if each.settings is world.settings]


def test_g3_its_timers_still_run_and_nothing_else_wakes_it(world):
    finish(world, spec={"timeToLiveSeconds": 5 * 3600})
    world.run(600)
    assert world.kinds_left() == [] and rests(world)
    decisions, since = world.decisions, world.now

    world.soon(world.watch(Kind.POD).relist)
    world.run(4 * 3600)
    assert (world.decisions, world.requests(since=since)) == (decisions, [])

    world.run(3600)
    assert world.application is None and not world.processes[0].router.entries


@ENDS
def test_g7_a_new_leader_rests_it_without_a_request(world, exit_code):
    finish(world, exit_code)
    since = world.now

    world.restart_operator()
    world.run(60)

    assert rests(world) and world.requests(since=since) == []


def test_g2_it_does_not_rest_on_a_watch_that_is_behind_its_own_writes(world):
    world.start()
    world.watch(Kind.APPLICATION).stalled = True
    world.finish()
    world.run(120)
    assert world.application.state == "COMPLETED" and not rests(world)

    world.soon(world.watch(Kind.APPLICATION).resume)
    world.run()
    assert rests(world) and world.runs == 1


def test_it_does_not_rest_while_a_watch_still_shows_what_it_has_deleted(world):
    world.start()
    world.watch(Kind.SERVICE).stalled = True
    world.finish()
    world.run(120)
    assert world.application.state == "COMPLETED" and not rests(world)
    since = world.now

    world.soon(world.watch(Kind.SERVICE).resume)
    world.run()
    assert rests(world) and world.requests(Verb.DELETE, since=since) == []


def test_g4_the_next_actor_keeps_a_driver_whose_end_the_watch_has_not_shown(world):
    world.start()
    world.watch(Kind.POD).loses = lambda change: is_driver(change.new)
    world.finish(1)
    world.run(1000)
    assert world.application.state == "FAILED" and rests(world)

    world.soon(entry_of(world).mailbox.wake)
    world.run(60)

    assert world.driver


def test_a_rerun_ends_the_rest(world):
    finish(world)

    world.server.patch(world.application, {"metadata": {"annotations": {labels.OURS + "rerun": "a"}}}, USER)
    world.run(30)

    assert (world.application.state, world.runs, rests(world)) == ("RUNNING", 2, False)


def test_g13_the_next_actor_knows_the_spec_from_before_an_edit(world):
    finish(world)

    world.edit(driver={"memory": "much"})
    world.run(30)

    assert world.application.state == "COMPLETED" and "memory" in world.application.status["heldEdit"]["undo"]


def test_g4_a_namespace_that_leaves_the_scope_and_comes_back_is_served_again(world):
    finish(world)
    manager = world.processes[0].manager

    world.soon(lambda: manager.start(frozenset()))
    world.run(3600)
    assert world.driver and not list(manager.managed_actors(Kind.APPLICATION))

    world.soon(manager.start)
    world.run()
    assert world.kinds_left() == [] and rests(world)


def test_a_stop_ends_a_rest_that_was_just_over(world):
    finish(world)
    manager, decisions = world.processes[0].manager, world.decisions

    async def wake_and_stop():
        entry_of(world).mailbox.wake()
        await manager.stop()
        await asyncio.sleep(3600)

    world.loop.run_until_complete(wake_and_stop())
    assert world.decisions == decisions and world.driver


@ENDS
def test_its_gauges_are_those_of_the_whole_application(world, exit_code):
    finish(world, exit_code, labels={labels.TEAM: "etl"})
    entry = entry_of(world)

    def scraped(resource):
        cached, gauges = Entry(entry.key), Samples()
        metrics = ApplicationMetrics(MetricsContext(labels=(labels.TEAM,)))
        metrics.changed(cached, resource, world.now)
        cached.resource = resource
        metrics.add_gauges([cached], gauges, world.now)
        return gauges.values, metrics.totals.values

    assert scraped(entry.resource) == scraped(whole(entry.resource))


def test_g8_a_number_that_cannot_be_compacted_does_no_harm(world):
    world.submit({"timeToLiveSeconds": 10**30})
    world.run(60)

    assert world.application.state == "FAILED"
    assert entry_of(world).resource == application_from(world.application.wire)
