"""What `explain`, `list` and the console say first of a failure (G12)."""

import pytest

from ray_operator.model import labels
from tests.console.test_server import with_console
from tests.model.test_root_cause import LOGS
from tests.support.command_line import call
from tests.support.scene import on_failure


@pytest.fixture
def say(capsys, control_plane, scene):
    def run(*words):
        return call(capsys, *words, "-n", scene.namespace, "--kubeconfig", control_plane.kubeconfig)

    return run


def real(name):
    return (LOGS / f"{name}.log").read_text()


def fail(scene, log, **options):
    scene.submit(log=log, run_time="0s", exit_codes="1", **options)
    return scene.cleaned("FAILED")


@pytest.mark.parametrize(
    ("log", "reason", "headline", "field"),
    [
        ("python-chain", "DriverError", "ValueError: no rows for 2024-01-01", ""),
        ("driver-heap", "OutOfMemory", "OutOfMemoryError: Java heap space", "spec.driver.memory"),
        ("worker-memory", "OutOfMemory", "MemoryError", "spec.executor.memoryOverhead"),
        (
            "forbidden-account",
            "DriverForbidden",
            'powerless" cannot get resource "pods"',
            "spec.driver.serviceAccount",
        ),
    ],
)
def test_g12_the_root_exception_is_the_headline(control_plane, scene, say, log, reason, headline, field):
    fail(scene, real(log))

    explained = say("explain", "job").out
    assert headline in explained.splitlines()[1] and f"{reason}, in attempt 1" in explained
    assert field in say("explain", "job", "-o", "json").json["advice"]
    assert "Successfully stopped" not in explained
    for listed in (say("list").out, say("list", "--problems").out):
        assert headline in listed and field in listed

    async def scenario(address, client):
        async with client.ws_connect(f"{address}/live/applications/{scene.namespace}/job") as page:
            drawn = ""
            while "Explanation" not in drawn:
                drawn = str(await page.receive_json())
        assert drawn.index(headline) < drawn.index("State") and field in drawn

    with_console(control_plane.kubeconfig, scenario)


def test_a_running_retry_says_which_attempt_the_failure_and_the_log_are_from(scene, say):
    scene.submit(spec=on_failure(), log=real("python-chain"), run_time="0s,forever", exit_codes="1")
    scene.running(run=2)

    explained = say("explain", "job").out

    assert "attempt 1, DriverError: ValueError: no rows" in explained and "of attempt 1," in explained
    assert "Cause:" not in explained and "ValueError" not in say("list").out


def test_g12_an_exception_is_no_headline_for_a_driver_that_the_kernel_killed(scene, say):
    scene.submit(log=real("python-chain"), run_time="0s", exit_codes="137", exit_reason="OOMKilled")
    scene.cleaned("FAILED")

    assert "OOMKilled" in say("explain", "job").out.splitlines()[1]
    assert "ValueError" not in say("list").out


def test_the_size_that_has_just_failed_is_not_advised(scene, say):
    status = fail(scene, real("driver-heap"), annotations={labels.OURS + "oom-retries": "1"})

    explained = say("explain", "job").out

    assert f"raise spec.driver.memory above {status['recovery']['memory']['driver.memory']}" in explained
    assert "put this in the manifest" not in explained


def test_g13_explain_says_that_an_edit_is_not_in_force(scene, say):
    scene.start()

    scene.edit(executor={"memory": "1.5g"})
    scene.wait(lambda: scene.status()["heldEdit"], "the edit to be held")

    explained = say("explain", "job").out
    assert "the edit is not in force: spec.executor.memory" in explained
    assert "a new run" not in explained and "no operator has answered" not in explained
