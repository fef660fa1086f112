"""G2: an application that a backup restored without its status may have finished before."""

import pytest

from ray_operator.model import labels
from tests.simulation.api_server import USER
from tests.simulation.teams import Teams

RESTORED = {labels.RESTORE_NAME: "nightly-1"}
RERUN = labels.OURS + "rerun"
ALWAYS = {"restartPolicy": {"type": "Always"}}


@pytest.mark.parametrize("annotations", [None, {RERUN: "from the backup"}])
def test_g2_it_waits_for_a_rerun_whatever_else_happens(world, annotations):
    world.submit(labels=RESTORED, annotations=annotations)
    for edit in ({}, {"suspend": True}, {"suspend": False, "nodeSelector": {"flavor": "spot"}}):
        world.edit(**edit)
        world.run(3600)
        world.restart_operator()
    world.run()
    assert (world.application.state, world.kinds_left()) == ("SUBMITTED", [])
    assert world.application.condition("Waiting")["reason"] == "RestoredWithoutStatus"

    world.server.patch(world.application, {"metadata": {"annotations": {RERUN: "now"}}}, USER)
    world.run()
    assert (world.application.state, world.runs, world.error) == ("RUNNING", 1, "")
    assert not world.application.condition("AwaitsRerun")


@pytest.mark.parametrize("by_policy", [False, True])
def test_one_with_always_starts_by_itself(world, by_policy):
    if by_policy:
        Teams(world).policy(defaults=ALWAYS)
    world.submit(None if by_policy else ALWAYS, labels=RESTORED)
    world.run(15)

    assert world.application.state == "RUNNING"
