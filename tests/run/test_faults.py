"""Clusters that misbehave in ways that once made the operator spin, fall silent or blame the wrong thing."""

import asyncio
import random

import msgspec
import pytest

from ray_operator.engine.effects import Verb
from ray_operator.model import labels
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind
from ray_operator.run.settings import RunSettings
from tests.simulation.api_server import USER
from tests.simulation.world import simulated_world


def waiting(world):
    return world.application.condition("Waiting") or {}


def test_g10_a_webhook_that_replaces_annotations_is_named_and_causes_few_drivers(world):
    create = world.server.create

    def rewrite(body, by):
        if body["kind"] == "Pod":
            body["metadata"]["annotations"] = {"mesh": "on"}
        return create(body, by)

    world.server.create = rewrite
    world.submit()
    world.run(12)
    assert 2 <= len(world.requests(Verb.CREATE, Kind.POD)) <= 8
    assert waiting(world)["reason"] == "PodRewritten" and labels.SPEC_HASH_ANNOTATION in world.error
    world.run(1000)
    assert world.application.state == "FAILED" and "submission_timeout" in world.error


@pytest.mark.parametrize(
    ("verb", "kind"),
    [(Verb.UPDATE_STATUS, Kind.APPLICATION), (Verb.CREATE, Kind.POD), (Verb.CREATE, Kind.SERVICE)],
)
def test_g10_a_conflict_that_no_read_explains_backs_off(world, verb, kind):
    world.refuse(verb, kind, 409, "it already exists", seconds=20)
    world.submit()
    world.run(20)
    assert len(world.requests()) < 70
    assert world.processes[0].manager.retries.total() >= 4
    world.run(40)
    assert (world.application.state, world.runs) == ("RUNNING", 1)


def test_g10_each_new_cause_of_a_streak_is_logged_and_a_lasting_one_is_in_status(world):
    world.start()
    world.refuse(Verb.GET, Kind.POD, 500, "a passing fault", seconds=2)
    world.refuse(Verb.GET, Kind.POD, 403, "a lasting fault", seconds=60)
    world.server.delete(world.driver, USER, grace=0)
    world.run(30)
    assert [line for line in world.log if "fault" in line] == [
        "Will try again: a passing fault",
        "Will try again: a lasting fault",
    ]
    assert (waiting(world)["reason"], waiting(world)["message"]) == ("RequestFailed", "a lasting fault")
    assert world.processes[0].manager.retries[Kind.APPLICATION, "RequestRefused"] >= 3
    world.run(90)
    assert world.application.state == "FAILED" and not waiting(world)


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize(
    ("kind", "code", "answer", "setting"),
    [
        (Kind.POD, 500, "failed calling webhook", "submission_timeout"),
        (Kind.SERVICE, 500, "failed calling webhook", "submission_timeout"),
        (Kind.POD, 403, "exceeded quota: pods", "capacity_timeout"),
        (Kind.SERVICE, 403, "exceeded quota: services", "capacity_timeout"),
        (None, 0, "", "submission_timeout"),
    ],
)
def test_g3_each_wait_counts_against_its_own_deadline(kind, code, answer, setting, restarts):
    with simulated_world(RunSettings(driver_start_timeout=20, **{setting: 200})) as world:
        world.refuse(Verb.CREATE, kind, code, answer)
        world.submit(None if kind else {"sparkConfigMap": "missing"})
        world.run(150)
        if restarts:
            world.restart_operator()
        world.run(40)
        assert world.application.state == "SUBMITTED", world.error
        world.run(30)
        assert world.application.state == "FAILED" and f"({setting})" in world.error


def test_g3_a_driver_has_its_whole_time_to_start_after_a_wait_for_its_service():
    with simulated_world(RunSettings(driver_start_timeout=20)) as world:
        world.refuse(Verb.CREATE, Kind.SERVICE, 403, "exceeded quota: services", seconds=100)
        world.submit()
        world.run(140)
        assert world.application.state == "RUNNING"


def test_g8_a_direct_read_of_many_pods_comes_in_pages(world):
    world.watch(Kind.POD).stalled = True
    world.submit({"executor": {"instances": 520}})
    world.run()
    for pod in world.executors:
        world.hold(pod)
    world.edit(arguments=["again"])
    world.run(30)
    assert [each.call.params.get("limit") for each in world.requests(Verb.LIST)] == ["500", "500"]
    assert "and 517 more" in waiting(world)["message"]


@pytest.mark.parametrize(
    "change", [{"driverInfo": {"podName": None}}, {"run": {"objects": ["Pod/", "PersistentVolumeClaim/"]}}]
)
def test_g8_a_status_that_lacks_a_name_reads_no_whole_collection(world, change):
    world.start()
    world.stop_operator()
    world.server.patch(world.application, {"status": change}, USER)
    world.start_operator()
    world.run(900)
    world.edit(suspend=True)
    world.run(30)
    # A read with no name would get the whole collection, in one piece.
    assert world.requests() and all(each.call.name for each in world.requests(Verb.GET))


def test_one_503_does_not_lose_the_log_tail(world):
    world.start()
    errors = [ApiError(503, "try again")]

    def fail_once(call):
        if call.verb is Verb.LOG and errors:
            raise errors.pop()

    world.server.admission.append(fail_once)
    world.finish(1)
    world.run(5)
    assert not errors and world.application.status["lastFailure"]["logTail"] == world.server.log.decode()


def test_g1_a_replaced_application_waits_for_the_executors_of_the_old_one(world):
    world.start()
    old = {each.uid for each in world.executors}
    world.hold(world.executors[0])
    world.server.delete(world.application, USER)
    world.server.delete(world.driver, USER, grace=0)
    world.submit()
    world.run(0.5)
    assert world.runs == 1 and waiting(world)["reason"] == "NameTaken"
    world.release()
    world.run(90)
    assert world.runs == 2 and not old & {each.uid for each in world.executors}


_ODD = [
    -0.5,
    1e308,
    "",
    "/",
    "Nonsense/x",
    "Pod/",
    -1,
    2**62,
    "9999-12-31T23:59:59Z",
    "0001-01-01T00:00:00Z",
    [],
    {},
    None,
]


def _leaves(value, path=()):
    children = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for name, child in children:
        yield (*path, name)
        yield from _leaves(child, (*path, name))


@pytest.mark.parametrize("seed", range(4))
def test_g8_no_malformed_status_crashes_its_actor(seed):
    chance = random.Random(seed)
    with simulated_world() as world:
        world.start({"restartPolicy": {"type": "Always"}})
        model = msgspec.json.encode(world.application.status)
        for _ in range(40):
            status = msgspec.json.decode(model)
            status["terminationTime"] = status["lastSubmissionAttemptTime"]
            status["applicationState"]["state"] = chance.choice(["RUNNING", "FAILING", "FAILED", "SUBMITTED"])
            *parents, name = chance.choice(list(_leaves(status)))
            target = status
            for each in parents:
                target = target[each]
            target[name] = chance.choice([each for each in _ODD if type(each) is type(target[name])])
            stored = world.application
            world.server._update(stored, stored.body | {"status": status}, USER)
            world.loop.run_until_complete(asyncio.sleep(2))
        assert not [each for each in world.guarantees.violations if "crashed" in each]
        assert not any(each.call.verb is Verb.GET and not each.call.name for each in world.requests())
