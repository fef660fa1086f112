"""G2: a driver that ends and is removed while no operator runs, on a real API server."""

import pytest

from ray_operator.model.kinds import Kind
from tests.support.pods import wait_for_phase
from tests.support.scene import on_failure

DRIVER = "job-driver"


def remove(scene):
    scene.delete(Kind.POD, DRIVER)
    scene.wait(lambda: not scene.find(Kind.POD, DRIVER), "the driver to be gone")


def end_and_remove(scene, exit_code):
    scene.end(exit_code=exit_code)
    wait_for_phase(scene.kube, scene.namespace, DRIVER, "Failed" if exit_code else "Succeeded")
    remove(scene)


@pytest.mark.parametrize("stored_version", [True, False], ids=["ours", "of an earlier release"])
def test_g2_a_success_is_replayed_and_does_not_run_twice(scene_with, operators, stored_version):
    scene = scene_with()
    scene.start(executors=1, spec=on_failure())
    operators.close()
    if not stored_version:
        scene.kube.patch_status(Kind.APPLICATION, scene.namespace, "job", {"run": {"driverVersion": None}})
    end_and_remove(scene, 0)
    scene_with().reaches("COMPLETED")
    assert scene.runs() == [1]


@pytest.mark.parametrize("reason", ["DriverError", "DriverDeleted"])
def test_g12_a_failure_is_replayed_with_its_reason(scene_with, operators, reason):
    scene = scene_with()
    scene.start(executors=1, termination_exit_code=0)
    operators.close()
    end_and_remove(scene, 1) if reason == "DriverError" else remove(scene)
    assert scene_with().reaches("FAILED")["attemptHistory"][-1]["cause"] == reason


def test_g2_with_the_history_gone_only_always_runs_again(scene_with, operators, control_plane):
    scene = scene_with()
    scene.start(executors=1, spec=on_failure())
    scene.start(
        "stream", executors=1, spec={"restartPolicy": {"type": "Always", "onFailureRetryInterval": 1}}
    )
    operators.close()
    scene.delete(Kind.POD, "stream-driver")
    scene.wait(lambda: not scene.find(Kind.POD, "stream-driver"), "the stream's driver to be gone")
    end_and_remove(scene, 0)
    control_plane.forget_history()
    scene = scene_with()
    assert (scene.reaches("FAILED")["attemptHistory"][-1]["cause"], scene.runs()) == ("OutcomeUnknown", [1])
    assert scene.running("stream", executors=1, run=2)["attemptHistory"][0]["cause"] == "OutcomeUnknown"
