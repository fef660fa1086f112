"""The executor map and its counters, at sizes that only the pure core can reach cheaply."""

import itertools
from collections import Counter
from collections.abc import Iterable
from unittest import mock

import msgspec
import pytest
from msgspec.structs import replace

from ray_operator.engine.effects import Call, Verb
from ray_operator.engine.messages import News
from ray_operator.engine.observed import Via
from ray_operator.kinds.application import controller
from ray_operator.kinds.application.api import application_from
from ray_operator.kinds.application.decide import decide
from ray_operator.kinds.application.observed import ObservedApplication
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind
from ray_operator.model.pods.records import Record, Role, record_from
from ray_operator.model.pods.state import Ending
from ray_operator.model.status.fields import ExecutorCounts, Status
from ray_operator.run.settings import RunSettings
from tests.simulation.api_server import USER
from tests.simulation.world import World, simulated_world

PREFIX = "a-nightly-aggregation-0123456789abcdef-exec-"


class Fleet:
    """A running application whose executors are reported straight to `decide`."""

    def __init__(self, world: World) -> None:
        world.start()
        running = application_from(world.application.wire)
        self.application = replace(
            running, status=replace(running.status, executor_state={}, executor_counts=None)
        )
        self.now = world.now
        others = (each for each in world.server.all() if each not in (world.application, *world.executors))
        self.records = {each.name: record_from(each.kind, each.wire) for each in others}
        self.versions = itertools.count(1000)
        self.restart()

    def restart(self) -> None:
        self.observed = ObservedApplication(
            RunSettings(), Kind.APPLICATION, application_from, self.application.key, self.now
        )
        for record in self.records.values():
            self.observed.objects.watch_reported(record, False, self.now)

    def report(self, ids: Iterable[int], phase: str = "Running", deleted: bool = False) -> None:
        for number in ids:
            record = self.records[f"{PREFIX}{number}"] = Record(
                kind=Kind.POD,
                name=f"{PREFIX}{number}",
                uid=f"executor-{number}",
                version=next(self.versions),
                role=Role.EXECUTOR,
                submission_id=self.application.status.submission_id,
                executor_id=number,
                phase=phase,
                ending={"Failed": Ending(137, "OOMKilled"), "Succeeded": Ending(0)}.get(phase),
            )
            self.observed.objects.watch_reported(record, deleted, self.now)
            if deleted:
                del self.records[record.name]

    def step(self, seconds: float = 30) -> Status:
        self.now += seconds
        self.observed.resource = self.application
        plan = decide(self.observed, self.now)
        if plan.status:
            self.application = replace(self.application, status=plan.status)
            self.observed.status_written_at = self.now
        self.observed.absorb_plan(plan, self.now)
        return self.application.status


@pytest.fixture
def fleet(world: World) -> Fleet:
    return Fleet(world)


def test_entries_are_keyed_by_pod_name_and_last_for_the_run(fleet: Fleet) -> None:
    for number, phase in enumerate(["Pending", "Running", "Succeeded", "Failed", "Running", "Pending"], 1):
        fleet.report([number], phase)
    fleet.step()
    fleet.report([4], "Failed", deleted=True)
    fleet.report([5], "Running", deleted=True)
    fleet.report([6], "Pending", deleted=True)
    states = ["PENDING", "RUNNING", "COMPLETED", "FAILED", "COMPLETED"]
    assert fleet.step().executor_state == {f"{PREFIX}{n}": state for n, state in enumerate(states, 1)}


@pytest.mark.parametrize("count", [20_000, 50_000])
def test_g8_every_live_executor_is_listed_within_a_megabyte(fleet: Fleet, count: int) -> None:
    fleet.report(range(1, count + 1))
    status = fleet.step()
    assert Counter(status.executor_state.values()) == {"RUNNING": count}
    assert len(msgspec.json.encode(status)) < 1_000_000

    fleet.report(range(1, count - 9), "Failed", deleted=True)
    status = fleet.step()
    assert status.executor_counts == ExecutorCounts(running=10, failed=count - 10, highest_id=count)
    assert status.executor_state[f"{PREFIX}{count}"] == "RUNNING"
    assert len(msgspec.json.encode(status)) < 270_000


def test_a_status_from_the_watch_keeps_no_second_copy_of_the_names(fleet: Fleet) -> None:
    fleet.report(range(1, 4))
    stored = {f"{PREFIX}{number}": "RUNNING" for number in (3, 9, 1)}
    status = replace(fleet.application.status, executor_state=dict(stored))

    fleet.observed.absorb(News(resource=replace(fleet.application, status=status)), fleet.now)

    assert list(status.executor_state.items()) == list(stored.items())
    assert sum(name is each.name for name in status.executor_state for each in fleet.records.values()) == 2


def test_a_read_that_shows_nothing_new_keeps_the_copy_that_the_router_has(fleet: Fleet) -> None:
    fleet.observed.absorb(News(resource=fleet.application), fleet.now)

    fleet.observed.learn(replace(fleet.application), Via.READ)

    assert fleet.observed.resource is fleet.application


def test_an_actor_keeps_no_copy_of_an_object_that_the_router_has() -> None:
    with simulated_world() as world, mock.patch.object(controller, "decide", wraps=decide) as decided:
        world.restart_operator()
        world.start()
        (entry,) = world.processes[0].router.entries.values()
        routed = {id(each) for items in entry.items.values() for each in items.values()}

        kept = {id(each) for each in decided.call_args.args[0].objects}

        assert len(kept) > 3 and kept == routed


def test_g8_dead_entries_go_first_and_failures_last_among_them(fleet: Fleet) -> None:
    fleet.report(range(1, 101))
    fleet.report(range(101, 201), "Failed")
    fleet.report(range(201, 10_001), "Succeeded")
    status = fleet.step()
    listed = Counter(status.executor_state.values())
    assert (listed["RUNNING"], listed["FAILED"]) == (100, 100) and 0 < listed["COMPLETED"] < 9800
    assert status.executor_counts == ExecutorCounts(
        running=100, failed=100, completed=9800, highest_id=10_000
    )


def test_g9_counters_stay_exact_across_restarts_though_entries_were_dropped(fleet: Fleet) -> None:
    for wave in range(3):
        ids = range(wave * 6000 + 1, wave * 6000 + 6001)
        fleet.report(ids)
        fleet.step()
        fleet.report(ids[:1000], "Failed")
        fleet.report(ids[1000:2000], "Succeeded")
        fleet.step()
        fleet.report(ids[2000:], deleted=True)
        fleet.restart()
        status = fleet.step()
    assert status.executor_counts == ExecutorCounts(failed=3000, completed=15_000, highest_id=18_000)
    fleet.restart()
    assert fleet.step() is status


def test_g8_a_large_status_is_written_less_often(fleet: Fleet) -> None:
    fleet.report(range(1, 10_001))
    versions = set()
    for tick in range(300):
        fleet.report([10_001 + tick])
        versions.add(fleet.step(0.1).executor_counts.running)
    assert 3 <= len(versions) <= 6
    assert fleet.step().executor_counts.running == 10_300


def test_executors_that_keep_dying_cause_few_writes_and_fewer_events(world: World) -> None:
    world.start(executors=5)
    since = world.now
    for _ in range(100):
        pod = next(each for each in world.executors if each.phase == "Running")
        world.cluster.exit(pod, 137)
        world.server.delete(pod, USER)
        world.run(0.2)
    world.run()
    assert world.application.status["executorCounts"]["failed"] == 100
    assert len(world.requests(Verb.UPDATE_STATUS, since=since)) <= 23
    (failures,) = (each for each in world.notices if each.reason == "SparkExecutorFailed")
    assert "ExitCode: 137" in failures.message and len(world.notices) < 10


def test_g8_a_map_that_the_server_finds_too_large_holds_nothing_up(world: World) -> None:
    def refuse_maps(call: Call) -> None:
        if call.verb is Verb.UPDATE_STATUS and b"executorState" in call.body:
            raise ApiError(500, "etcdserver: request is too large")

    world.server.admission.append(refuse_maps)
    world.start()
    world.run()
    world.hold(world.executors[0])
    world.run(60)
    assert world.requests(since=world.now - 50) == []
    world.release()
    world.finish()
    world.run(10)
    assert world.application.condition("CleanedUp")
    assert not any("dropped our status" in line for line in world.log)
    assert world.application.status["executorCounts"] == {"completed": 2, "highestId": 2}
