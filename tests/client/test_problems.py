"""Which applications count as problems, and under which reason."""

from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from ray_operator.client.problems import PATIENCE, problem_of
from ray_operator.model.status import NO_STATUS, ApplicationState, Condition, State

THEN = 1_800_000_000
EXIT = "driver container failed with ExitCode: "


def status(state, error="", **holding):
    since = datetime.fromtimestamp(THEN, UTC)
    conditions = tuple(
        Condition(type=name, status="True", reason=reason, message="details", last_transition_time=since)
        for name, reason in holding.items()
    )
    stored = ApplicationState(state=State(state), error_message=error)
    return replace(NO_STATUS, application_state=stored, conditions=conditions)


def reason(of, after=0):
    problem = problem_of(of, THEN, THEN + after)
    assert problem is None or problem.cause
    return problem and problem.reason


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (EXIT + "1, Reason: Error", "DriverError"),
        (EXIT + "137, Reason: OOMKilled; out of memory: raise", "OutOfMemory"),
        (EXIT + "52, Reason: Error", "OutOfMemory"),
        (EXIT + "143, Reason: Error; the pod was evicted (Evicted: low on memory)", "Evicted"),
        ("driver pod not found", "DriverDeleted"),
        ("failed to run spark-submit: spec.image: is required", "InvalidSpec"),
        ("failed to run spark-submit: admission webhook denied the request", "SubmissionFailed"),
        ("driver pod a did not start within 15m (driver_start_timeout)", "StartTimeout"),
        ("driver pod a did not start within 15m: its image cannot be pulled", "ImagePullBackOff"),
        ("the run did not end within 1h (run_timeout)", "RunTimeout"),
        ("what some other operator wrote", "Other"),
    ],
)
def test_a_failure_is_named_by_its_root_cause_whether_or_not_a_retry_follows(message, expected):
    assert reason(status("FAILED", message)) == expected
    assert reason(status("FAILING", message, Waiting="RetryBackOff")) == expected


def test_an_obstacle_counts_at_once_and_an_ordinary_wait_only_when_it_lasts():
    assert reason(status("SUBMITTED", Waiting="ErrImagePull")) == "ImagePullBackOff"
    assert reason(status("SUBMITTED", Waiting="AnyWordOfAScheduler")) == "Other"
    assert reason(status("SUBMITTED", Waiting="Queued"), PATIENCE - 1) is None
    assert reason(status("SUBMITTED", Waiting="Queued"), PATIENCE) == "Queued"
    assert [reason(NO_STATUS, after) for after in (1, 60)] == [None, "NoOperator"]


def test_a_running_application_is_a_problem_only_with_executor_trouble():
    assert reason(status("RUNNING", ExecutorTrouble="ExecutorsFailing")) == "ExecutorsFailing"
    for well in (status("RUNNING"), status("COMPLETED"), status("SUSPENDED", Waiting="Suspended")):
        assert reason(well, 10 * PATIENCE) is None
