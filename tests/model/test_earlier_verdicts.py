"""A failure that Kubeflow or an earlier release stored gets a verdict, and loses nothing."""

import msgspec
import pytest

from ray_operator.model.reasons import CAUSES, FAILURE_REASONS
from ray_operator.model.status.fields import Status
from ray_operator.model.status.migration import with_verdicts

THEN = "2026-03-01T10:00:00Z"
EXIT = "driver container failed with ExitCode: "
SUBMIT = "failed to run spark-submit: "


def status(state, error, **more):
    stored = {
        "applicationState": {"state": state, "errorMessage": error},
        "driverInfo": {},
        "submissionID": "s",
    }
    return msgspec.convert(stored | {"lastSubmissionAttemptTime": THEN} | more, Status)


def attempt(number=1, outcome="Failed", **more):
    return {"number": number, "submissionID": "s", "startTime": THEN, "outcome": outcome, **more}


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (EXIT + "1, Reason: Error", "DriverError"),
        (EXIT + "137, Reason: OOMKilled", "OutOfMemory"),
        (EXIT + "52, Reason: Error", "OutOfMemory"),
        (EXIT + "143, Reason: Error; the pod was evicted (Evicted: low on memory)", "Evicted"),
        (
            "driver container status missing; the pod was evicted (OutOfcpu: Pod was rejected: )",
            "NodeRejected",
        ),
        ("driver container status missing; init container a failed with ExitCode: 2", "InitContainerFailed"),
        ("driver pod a did not stop within 1m (force_delete_after); its node was lost", "NodeLost"),
        ("driver pod not found", "DriverDeleted"),
        (SUBMIT + "spec.image: is required", "InvalidSpec"),
        (SUBMIT + "spec.executor: over the limit of 2 in policy a (limits.maxExecutors)", "OverLimit"),
        (SUBMIT + "the run was not admitted within 1h (capacity_timeout): place 3", "Queued"),
        (SUBMIT + 'pods "a" is forbidden: exceeded quota: team', "QuotaExceeded"),
        (SUBMIT + 'pods "a" is forbidden: error looking up service account a/b', "ServiceAccountMissing"),
        (SUBMIT + "admission webhook denied the request", "SubmissionFailed"),
        ("driver pod a did not start within 15m (driver_start_timeout)", "StartTimeout"),
        ("driver pod a did not start within 15m: its image cannot be pulled", "ImagePullBackOff"),
        ("driver pod a did not start within 15m: it cannot be scheduled", "Unschedulable"),
        ("no executor ran within 5m; executor e cannot start: it cannot be scheduled", "ExecutorsPending"),
        ("no executor ran within 5m; the API server refuses the executors: quota", "ExecutorsRefused"),
        ("no executor ran within 5m (executor_timeout)", "ExecutorTimeout"),
        ("the run did not end within 1h (run_timeout)", "RunTimeout"),
        ("what some other operator wrote", "Other"),
    ],
)
@pytest.mark.parametrize("history", [[], [attempt()], [attempt(cause="Error")]], ids=["Kubeflow", "1", "2"])
def test_g12_an_earlier_failure_gets_its_reason_once_and_keeps_the_rest(message, reason, history):
    stored = status("FAILED", message, attemptHistory=history)
    migrated = with_verdicts(stored)
    assert [each.cause for each in migrated.attempt_history] == [reason]
    assert msgspec.structs.replace(migrated, attempt_history=stored.attempt_history) == stored
    assert with_verdicts(migrated) is migrated


def test_g12_each_attempt_is_judged_by_its_own_message_and_a_stored_verdict_by_none():
    history = [
        attempt(1, cause="OutOfHeap", message=EXIT + "52, Reason: Error", recovery="MoreMemory"),
        attempt(2, cause="OutOfMemory", message=EXIT + "137, Reason: OOMKilled"),
        attempt(3, cause="Preempted", message=EXIT + "143, Reason: Error; the pod was evicted"),
        attempt(4, cause="DriverError", message="driver pod not found"),
        attempt(5, "Replaced", message="the spec was edited"),
    ]
    migrated = with_verdicts(status("RUNNING", "", attemptHistory=history)).attempt_history
    assert [each.cause for each in migrated] == ["OutOfMemory", "OutOfMemory", "Preempted", "DriverError", ""]
    assert [each.shortage.field for each in migrated[:2]] == [
        "spec.driver.memory",
        "spec.driver.memoryOverhead",
    ]
    assert migrated[0].recovery == "MoreMemory"


def test_a_refusal_of_executors_stands_across_the_upgrade():
    trouble = {"type": "ExecutorTrouble", "status": "True", "reason": "ExecutorsRefused", "message": "no"}
    stored = status(
        "RUNNING",
        "no",
        executorHealth={"obstacle": "no"},
        conditions=[trouble | {"lastTransitionTime": THEN}],
    )
    assert with_verdicts(stored).executor_health.refused


def test_every_verdict_has_a_phrase():
    assert set(FAILURE_REASONS) <= CAUSES.keys()
