"""What a schedule does, in virtual time."""

import pytest

from ray_operator.engine.effects import Verb
from ray_operator.model import labels
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind
from ray_operator.spark.names import is_dns_subdomain
from tests.simulation.api_server import USER, seconds
from tests.simulation.schedules import NAME, schedule_world
from tests.support.applications import merged, spark_application


@pytest.fixture
def world():
    with schedule_world() as started:
        yield started


def test_each_tick_starts_a_run_of_the_template_with_three_writes(world):
    metadata = {
        "labels": {"team": "etl"},
        "annotations": {labels.OURS + "keep-failed-driver": "1h", "a": "b"},
    }
    schedule = world.create(metadata=metadata)
    assert world.status["nextRun"] == "2027-01-15T08:01:00Z"
    world.network.requests.clear()

    world.run(180)

    # With no concurrencyPolicy, although none has finished.
    assert len(world.started) == 3
    run = world.server.get(Kind.APPLICATION, world.status["lastRunName"])
    assert run.spec == schedule.spec["template"]
    assert run.labels == {"team": "etl", labels.SCHEDULE_NAME: NAME}
    assert run.metadata["annotations"] == {labels.OURS + "keep-failed-driver": "1h"}
    assert run.owners == [schedule.uid]
    assert world.status["lastRun"] == "2027-01-15T08:03:00Z"
    verbs = [request.call.verb for request in world.network.requests]
    assert verbs == [Verb.CREATE, Verb.UPDATE_STATUS, Verb.PATCH] * 3


@pytest.mark.parametrize("schedule", ["* * * * *", "@every 1m"])
@pytest.mark.parametrize("cause", ["outage", "suspension"])
def test_missed_ticks_give_one_run(world, schedule, cause):
    world.create(schedule)
    before = world.status
    world.crash() if cause == "outage" else world.edit(suspend=True)
    world.run(3620)
    assert (world.status, world.started) == (before, [])

    world.start() if cause == "outage" else world.edit(suspend=False)
    world.run(10)

    assert len(world.started) == 1
    assert world.status["nextRun"] == "2027-01-15T09:01:00Z"


def test_forbid_skips_ticks_until_the_newest_run_has_finished(world):
    world.create(concurrencyPolicy="Forbid")
    world.run(180)
    (first,) = world.started
    assert f"{first} has not finished" in world.status["reason"]

    for shard in world.shards:
        shard.stalled.add(Kind.APPLICATION)
    world.finish(first, "FAILED")
    world.run(30)
    assert world.runs == [first]
    world.run(30)

    assert len(world.runs) == 2
    assert "reason" not in world.status


def test_replace_deletes_only_an_unfinished_run(world):
    world.create(concurrencyPolicy="Replace")
    world.run(120)
    _, second = world.started
    assert world.runs == [second]

    world.finish(second)
    world.run(60)

    assert world.runs == world.started[1:]


def test_history_is_pruned_when_a_run_starts_and_only_of_what_the_schedule_owns(world):
    world.create(successfulRunHistoryLimit=2, failedRunHistoryLimit=0)
    owner = {"kind": Kind.SCHEDULE, "name": NAME, "uid": "of-a-predecessor"}
    for name, owners in (("labelled", []), ("inherited", [owner])):
        foreign = spark_application(name, labels={labels.SCHEDULE_NAME: NAME})
        world.server.create(merged(foreign, {"metadata": {"ownerReferences": owners}}), USER)
        world.finish(name)
    world.run(300)
    orphaned, *own = world.started[2:]
    for name, state in zip([orphaned, *own], ["COMPLETED"] * 4 + ["FAILED"], strict=True):
        world.finish(name, state)
    world.server.patch(
        world.server.get(Kind.APPLICATION, orphaned), {"metadata": {"ownerReferences": None}}, USER
    )
    world.run(5)
    assert len(world.runs) == 7

    world.run(60)

    assert world.status["pastSuccessfulRunNames"] == [own[2], own[1]]
    assert world.runs == ["labelled", "inherited", orphaned, own[1], own[2], world.started[-1]]


@pytest.mark.parametrize(
    "fault",
    [{"schedule": "soon"}, {"timeZone": "Mars"}, {"concurrencyPolicy": "x"}, {"failedRunHistoryLimit": -1}],
)
def test_a_bad_schedule_harms_no_other_and_recovers_when_corrected(world, fault):
    world.create(**fault)
    world.create(name="other")
    world.run(120)
    (field,) = fault
    assert world.status["scheduleState"] == "FailedValidation"
    assert world.status["reason"].startswith(f"spec.{field}: ")
    assert world.notices.count("FailedValidation") == 1

    world.edit(**{field: None, "schedule": "* * * * *"})
    world.run(60)

    assert [name.partition("-")[0] for name in world.started].count(NAME) == 1
    assert len(world.started) == 4
    assert world.status["scheduleState"] == "Scheduled" and "reason" not in world.status


def test_only_an_edit_of_the_times_moves_the_next_run(world):
    world.create("@every 1h")
    world.run(600)
    world.edit(template={"image": "other"})
    world.run()
    assert world.status["nextRun"] == "2027-01-15T09:00:00Z"

    world.edit(schedule="@daily", timeZone="Asia/Tokyo")
    world.run()

    assert world.status["nextRun"] == "2027-01-15T15:00:00Z"


@pytest.mark.parametrize(("stored", "runs"), [("2027-01-15T07:00:00Z", 1), ("2028-01-01T00:00:00Z", 0)])
def test_a_status_from_kubeflow_is_taken_over(world, stored, runs):
    world.crash()
    schedule = world.create("@hourly")
    world.server.patch(schedule, {"status": {"scheduleState": "Scheduled", "nextRun": stored}}, USER)

    world.start()
    world.run()

    assert len(world.started) == runs
    assert world.status["nextRun"] == "2027-01-15T09:00:00Z"


def test_long_names_are_shortened_and_stay_apart(world):
    for last in "ab":
        world.create(name="x" * 33 + "." + "y" * 200 + last)
    world.run(60)

    runs = world.server.all(Kind.APPLICATION)
    assert len({run.name.rpartition("-")[0] for run in runs}) == 2
    for name in (text for run in runs for text in (run.name, run.labels[labels.SCHEDULE_NAME])):
        assert len(name) <= 63 and is_dns_subdomain(name)


def test_a_token_starts_one_run_even_when_suspended_and_it_counts_in_the_history(world):
    world.create("@yearly", suspend=True)
    for token in ("a", "b", "b", "c"):
        world.run_now(token)
        world.run()
        world.finish(world.started[-1])
        world.run()

    assert len(world.started) == 3
    assert world.status["runNow"] == {"token": "c", "runName": world.started[-1]}
    assert world.runs == world.started[1:]


def test_a_token_obeys_forbid_and_leaves_the_next_tick_alone(world):
    world.create("@hourly", concurrencyPolicy="Forbid")
    for token in "ab":
        world.run_now(token)
        world.run()

    assert len(world.started) == 1
    assert "concurrencyPolicy is Forbid" in world.status["runNow"]["message"]
    assert world.status["nextRun"] == "2027-01-15T09:00:00Z"


def test_a_refused_run_is_explained_and_retried_at_a_measured_pace(world):
    def quota(call):
        if call.verb is Verb.CREATE:
            raise ApiError(403, "exceeded quota")

    world.server.admission.append(quota)
    world.create(concurrencyPolicy="Replace")
    world.run(600)
    assert world.status["reason"] == "cannot create the run: exceeded quota"
    assert len(world.network.requests) < 100

    world.server.admission.clear()
    world.run(20)

    assert len(world.started) == 1 and "reason" not in world.status


def test_a_webhook_that_drops_the_hold_causes_no_flood(world):
    create = world.server.create
    world.create()
    world.server.create = lambda body, by: create(merged(body, {"metadata": {"annotations": None}}), by)

    world.run(120)

    assert len(world.runs) == 2


def test_only_served_namespaces_run_and_a_deleted_schedule_leaves_nothing(world):
    world.create()
    for shard in world.shards:
        world.act(shard.manager.start, frozenset({"elsewhere"}))
    world.run(130)
    assert world.started == []

    for shard in world.shards:
        world.act(shard.manager.start)
    world.run()
    assert len(world.started) == 1

    for each in world.server.all():
        world.server.delete(each, USER)
    world.run(120)
    assert not any(shard.manager.routers[Kind.SCHEDULE].entries for shard in world.shards)


def test_a_nightly_schedule_through_the_change_to_summer_time(world):
    world.crash()
    world.run(seconds("2027-03-26T12:00Z") - world.loop.wall_time())
    world.start()
    world.create("30 2 * * *", timeZone="Europe/Berlin")

    world.run(3 * 86400)

    created = [run.metadata["creationTimestamp"] for run in world.server.all(Kind.APPLICATION)]
    assert created == ["2027-03-27T01:30:00Z", "2027-03-28T01:00:00Z", "2027-03-29T00:30:00Z"]
