"""The restart policy: how many attempts, and how long between them."""

import itertools

import pytest

from ray_operator.engine.effects import Verb
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.run.settings import RunSettings
from tests.simulation.world import World, simulated_world

ALWAYS = {"restartPolicy": {"type": "Always", "onFailureRetryInterval": 10}}


def pause_after_failure(world: World) -> float:
    failed_at = world.now
    world.finish(1)
    world.run(100)
    return world.requests(Verb.CREATE, Kind.POD, since=failed_at)[0].at - failed_at


@pytest.mark.parametrize(
    ("policy", "attempts"),
    [
        ({"type": "Never", "onFailureRetries": 5}, 1),
        ({"type": "OnFailure", "onSubmissionFailureRetries": 14}, 1),
        ({"type": "OnFailure", "onFailureRetries": 3}, 4),
    ],
)
def test_n_retries_give_one_more_attempt_than_n(world: World, policy: Manifest, attempts: int) -> None:
    world.start({"restartPolicy": policy})
    for _ in range(attempts):
        world.finish(1)
        world.run(60)
    status = world.application.status
    assert (world.application.state, world.runs, status["executionAttempts"]) == (
        "FAILED",
        attempts,
        attempts,
    )
    assert world.states().count("FAILED") == 1


def test_the_back_off_grows_to_its_cap_and_starts_afresh_after_a_healthy_run() -> None:
    with simulated_world(RunSettings(max_retry_backoff=35)) as world:
        world.start(ALWAYS)
        pauses = [pause_after_failure(world) for _ in range(5)]
        world.run(600)
        pauses.append(pause_after_failure(world))
    for pause, asked in zip(pauses, [10, 20, 30, 35, 35, 10], strict=True):
        assert asked <= pause < asked + 2


def test_g9_a_restart_neither_shortens_nor_renews_the_back_off(world: World) -> None:
    world.start(ALWAYS)
    world.loop.call_later(6, world.restart_operator)
    assert 10 <= pause_after_failure(world) < 12


def test_during_the_back_off_only_the_failed_driver_stays(world: World) -> None:
    world.start(ALWAYS)
    world.finish(1)
    world.run()
    assert (world.application.state, world.kinds_left()) == ("FAILING", ["ConfigMap", "Pod"])
    assert world.application.condition("Waiting")["reason"] == "RetryBackOff"


def test_always_runs_again_at_once_after_a_success(world: World) -> None:
    world.start(ALWAYS)
    world.finish()
    world.run()
    assert (world.application.state, world.runs) == ("RUNNING", 2)
    assert "terminationTime" not in world.application.status


@pytest.mark.parametrize("refused", [Kind.POD, Kind.CONFIG_MAP])
def test_a_refused_submission_uses_submission_retries_and_no_executions(world: World, refused: Kind) -> None:
    world.refuse(Verb.CREATE, refused, 403, "denied by a webhook")
    world.submit({"restartPolicy": {"type": "OnFailure", "onSubmissionFailureRetries": 2}})
    world.run(60)
    status = world.application.status
    assert (world.application.state, status["submissionAttempts"]) == ("FAILED", 3)
    assert world.error.startswith("cannot create") and "denied by a webhook" in world.error
    assert (status.get("executionAttempts", 0), world.kinds_left()) == (0, [])


@pytest.mark.parametrize(("code", "message"), [(403, "exceeded quota: cpu"), (503, "etcd is away")])
def test_a_passing_refusal_is_explained_and_uses_no_attempt(world: World, code: int, message: str) -> None:
    world.refuse(Verb.CREATE, Kind.POD, code, message, seconds=300)
    world.submit()
    world.run(290)
    assert message in world.application.condition("Waiting")["message"]
    world.run(60)
    assert (world.states(), world.application.status["submissionAttempts"]) == (["SUBMITTED", "RUNNING"], 1)
    times = [each.at for each in world.requests(Verb.CREATE, Kind.POD)]
    assert len(times) < 25 and max(b - a for a, b in itertools.pairwise(times)) < 31


def test_g8_a_malformed_spec_fails_for_good_and_names_the_field(world: World) -> None:
    world.submit({**ALWAYS, "driver": {"memory": "plenty"}})
    world.run(600)
    assert (world.states(), world.kinds_left()) == (["FAILED"], [])
    assert "spec.driver.memory" in world.error
