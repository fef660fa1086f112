"""Which applications count as problems, and under which reason."""

from argparse import Namespace
from datetime import UTC, datetime

import msgspec
import pytest
from msgspec.structs import replace

from ray_operator import SparkApplication
from ray_operator.cli.listing import print_resources
from ray_operator.kinds.application.api import status_from
from ray_operator.kinds.application.description import VIEW
from ray_operator.kinds.application.summary import problem_of
from ray_operator.model.reasons import FAILURE_REASONS, STABLE_AFTER
from ray_operator.model.status.fields import NO_STATUS, ApplicationState, Attempt, Condition, State
from ray_operator.run.describe.problems import PROBLEM_AFTER

THEN = 1_800_000_000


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


def after_failure(state, cause, failures=1, **holding):
    then = datetime.fromtimestamp(THEN, UTC)
    failed = Attempt(number=1, submission_id="s", start_time=then, outcome="Failed", cause=cause)
    return replace(
        status(state, "driver pod not found", **holding),
        attempt_history=(failed,),
        consecutive_failures=failures,
        last_submission_attempt_time=then,
    )


@pytest.mark.parametrize("cause", FAILURE_REASONS)
def test_g12_a_failure_has_its_stored_reason_whatever_its_message_says(cause):
    assert reason(after_failure("FAILED", cause)) == cause
    assert reason(after_failure("FAILING", cause, Waiting="RetryBackOff")) == cause


def test_a_failure_has_a_reason_whoever_wrote_it():
    assert reason(after_failure("FAILED", "OfALaterRelease")) == "Other"
    stored = msgspec.json.encode(replace(after_failure("FAILED", ""), attempt_history=()))
    assert reason(status_from(msgspec.Raw(stored))[0]) == "DriverDeleted"


@pytest.mark.parametrize("state", ["PENDING_RERUN", "SUBMITTED", "RUNNING"])
def test_g12_a_job_that_crashed_is_a_problem_until_it_has_been_stable(state):
    assert reason(after_failure(state, "OutOfMemory"), STABLE_AFTER - 1) == "OutOfMemory"
    assert reason(after_failure("RUNNING", "OutOfMemory"), STABLE_AFTER) is None
    # A rerun, an edit or a success has ended the streak.
    assert reason(after_failure(state, "OutOfMemory", failures=0)) is None


def test_an_obstacle_counts_at_once_and_an_ordinary_wait_only_when_it_lasts():
    assert reason(status("SUBMITTED", Waiting="ErrImagePull")) == "ImagePullBackOff"
    assert reason(status("SUBMITTED", Waiting="AnyWordOfAScheduler")) == "Other"
    assert reason(status("SUBMITTED", Waiting="Queued"), PROBLEM_AFTER - 1) is None
    assert reason(status("SUBMITTED", Waiting="Queued"), PROBLEM_AFTER) == "Queued"
    assert [reason(NO_STATUS, after) for after in (1, 60)] == [None, "NoOperator"]


def test_a_running_application_is_a_problem_only_with_executor_trouble():
    assert reason(status("RUNNING", ExecutorTrouble="ExecutorsFailing")) == "ExecutorsFailing"
    for well in (status("RUNNING"), status("COMPLETED"), status("SUSPENDED", Waiting="Suspended")):
        assert reason(well, 10 * PROBLEM_AFTER) is None


@pytest.mark.parametrize("state", ["RUNNING", "FAILING", "PENDING_RERUN", "SUBMITTED", "UNKNOWN"])
def test_g12_no_problem_hides_another_at_any_point_of_a_crash_loop(state):
    crashing = after_failure(
        state, "DriverError", EditNotInForce="InvalidSpec", ExecutorTrouble="ExecutorsFailing"
    )
    problem = problem_of(crashing, THEN, THEN)

    assert problem.reason == "EditNotInForce"
    for each in ("EditNotInForce", "DriverError", "ExecutorsFailing"):
        assert problem.among({each}).reason == each
    assert problem.among({"OutOfMemory"}) is None


@pytest.mark.parametrize("group_by", [None, ["reason"]])
def test_a_table_shows_the_problem_that_was_asked_for(group_by, capsys):
    crashing = after_failure("FAILING", "DriverError", EditNotInForce="InvalidSpec")
    application = SparkApplication(
        msgspec.json.encode({"metadata": {"name": "a", "namespace": "b"}, "status": crashing})
    )
    arguments = Namespace(
        group_by=group_by, sort_by=None, output=None, label_columns=None, all_namespaces=False
    )

    print_resources(VIEW, [application], arguments, problems=True, reasons={"DriverError"})
    assert "DriverError" in capsys.readouterr().out
