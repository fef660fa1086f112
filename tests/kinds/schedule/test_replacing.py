"""G13 and G2 for the runs of a schedule."""

import pytest

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.simulation.schedules import schedule_world


@pytest.fixture
def world():
    with schedule_world() as started:
        yield started


def test_g13_replace_deletes_no_run_for_one_that_cannot_start(world):
    world.create(concurrencyPolicy="Replace")
    world.run(60)
    (first,) = world.runs
    world.edit(template={"executor": {"memory": "1.5g"}})
    world.run(120)
    assert world.runs == world.started == [first] and world.notices.count("RunSkipped") == 2
    assert "spec.executor.memory" in world.status["reason"] and world.status["heldSince"]

    world.run_now("please")
    world.run()
    assert "could not start" in world.status["runNow"]["message"] and world.runs == [first]

    world.edit(template={"executor": {"memory": "1536m"}})
    world.run(60)
    assert world.runs == world.started[1:] != [] and not {"reason", "heldSince"} & world.status.keys()


def test_the_runs_of_a_restored_schedule_do_not_count_as_restored(world):
    world.create(metadata={"labels": {labels.RESTORE_NAME: "nightly-1"}})
    world.run(60)

    assert labels.RESTORE_NAME not in world.server.get(Kind.APPLICATION, world.runs[0]).labels
