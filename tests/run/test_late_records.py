"""The write that records a run can land after its actor has died, as its successor deletes the driver."""

import contextlib

import pytest

from ray_operator.engine.effects import Verb
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind
from ray_operator.run.settings import RunSettings
from tests.simulation.world import simulated_world

ONE_RETRY = {"restartPolicy": {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 1}}
# A new actor cannot rebuild a run that may have been right-sized, so it deletes the unrecorded driver.
SIZED = RunSettings(right_size="on")


def land_next_record_late(world, meanwhile):
    """It lands just before the next delete of a pod. The list that is returned then holds it."""
    held, landed = [], []

    def admit(call):
        if not held and call.verb is Verb.UPDATE_STATUS:
            driver = world.driver
            if driver and driver.phase == "Pending" and driver.uid.encode() in call.body:
                held.append(call)
                meanwhile()
                raise ApiError(0, "timed out")
        elif held and not landed and (call.verb, call.kind) == (Verb.DELETE, Kind.POD):
            landed.extend(held)
            with contextlib.suppress(ApiError):
                world.server.serve(held[0])

    world.server.admission.append(admit)
    return landed


# With a late watch, status still says that it waits for the last driver, which had the same name.
@pytest.mark.parametrize("lag", [0.0, 1.2, 2.5])
@pytest.mark.parametrize("cause", ["retry", "edit"])
def test_g5_a_driver_is_not_both_recorded_and_deleted(cause, lag):
    with simulated_world(SIZED, dedicated=True, lags={Kind.POD: lag}) as world:
        world.submit(ONE_RETRY)
        world.run(30)
        landed = land_next_record_late(world, lambda: world.soon(world.restart_operator))
        if cause == "retry":
            world.finish(1)
        else:
            world.edit(image="spark:next")
        world.run(60)

        assert landed and world.runs == 2
        assert (world.application.state, world.application.status["runNumber"]) == ("RUNNING", 2)


def test_g5_the_limit_on_status_writes_does_not_leave_a_record_valid(world):
    world.start(ONE_RETRY)
    landed = land_next_record_late(world, lambda: world.cluster.exit(world.driver, 1))
    world.finish(1)
    world.run(60)

    assert landed
    assert (world.application.state, world.application.status["runNumber"]) == ("RUNNING", 2)
