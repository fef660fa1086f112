"""The migration of a status that Kubeflow, or a release before verdicts were stored, has written.

Such a status has little but its messages. This is the one place that reads them, and it reads only those of
failed attempts with no verdict. The patterns are of what was written then, so they never change.
"""

import re

from msgspec.structs import replace

from ray_operator.model.reasons import Reason
from ray_operator.model.status import conditions
from ray_operator.model.status.fields import RUN_FAILED, SUBMISSION_FAILED, Attempt, Shortage, State, Status

FAILED_STATES = (State.FAILING, State.SUBMISSION_FAILED, State.FAILED)
# `cause` then told only of the driver's pod. These words of it are no verdict.
_NO_VERDICTS = ("", Reason.ERROR, Reason.STOPPED, Reason.COMPLETED, Reason.OUT_OF_HEAP)
_SUBMISSION = r"failed to (run spark-submit|submit)"
_FULL_HEAP = "driver container failed with ExitCode: 52,"
# The first match counts, so a root cause comes before the deadline or the exit code that it led to.
_BY_MESSAGE = (
    (Reason.QUOTA_EXCEEDED, r"^failed to .*exceeded quota"),
    (Reason.QUEUED, r"^failed to run spark-submit: the run was not admitted "),
    (Reason.OVER_LIMIT, r"^failed to run spark-submit: .* \(limits\.\w+\)"),
    (Reason.INVALID_SPEC, r"^failed to run spark-submit: (spec|metadata)\b"),
    (Reason.SERVICE_ACCOUNT_MISSING, r"^failed to .*error looking up service account"),
    (Reason.SUBMISSION_FAILED, f"^{_SUBMISSION}"),
    (Reason.EXECUTORS_REFUSED, r"^no executor ran [^;]*; the API server refuses"),
    (Reason.EXECUTORS_PENDING, r"^no executor ran [^;]*; executor \S+ cannot start"),
    (Reason.EXECUTOR_TIMEOUT, r"^no executor ran "),
    (Reason.RUN_TIMEOUT, r"^the run did not end "),
    (Reason.IMAGE_PULL_BACK_OFF, r"its image cannot be pulled"),
    (Reason.UNSCHEDULABLE, r"it cannot be scheduled"),
    (Reason.CREATE_CONTAINER_CONFIG_ERROR, r": CreateContainerConfigError"),
    (Reason.FAILED_MOUNT, r"a volume cannot be mounted"),
    (Reason.START_TIMEOUT, r"^driver pod \S+ did not start "),
    (Reason.OUT_OF_MEMORY, rf"^{_FULL_HEAP}|^driver container failed with ExitCode: \d+, Reason: OOMKilled"),
    (Reason.NODE_LOST, r"its node was lost"),
    (Reason.NODE_REJECTED, r"the pod was evicted \(\w+: Pod was rejected"),
    (Reason.EVICTED, r"the pod was evicted"),
    (Reason.DRIVER_DELETED, r"^(?i:driver pod not found)|^driver pod \S+ was deleted|the pod was deleted"),
    (Reason.INIT_CONTAINER_FAILED, r"init container \S+ failed"),
    (Reason.DRIVER_ERROR, r"^driver container "),
)


def with_verdicts(status: Status) -> Status:
    """The same status, unless it is an earlier one."""
    health, trouble = status.executor_health, status.condition(conditions.EXECUTOR_TROUBLE)
    says_refused = trouble and (trouble.status, trouble.reason) == ("True", Reason.EXECUTORS_REFUSED)
    if says_refused and health and health.obstacle and not health.refused:
        status = replace(status, executor_health=replace(health, refused=True))
    history, error = status.attempt_history, status.application_state.error_message
    failed = status.state in FAILED_STATES
    if failed and not history and (began := status.last_submission_attempt_time or status.termination_time):
        # Kubeflow keeps no history.
        refused = status.state is State.SUBMISSION_FAILED or re.match(_SUBMISSION, error)
        only = Attempt(
            number=status.run_number,
            submission_id=status.submission_id,
            start_time=began,
            end_time=status.termination_time or began,
            outcome=SUBMISSION_FAILED if refused else RUN_FAILED,
        )
        history = (only,)
    if not any(map(_lacks_verdict, history)):
        return status
    # An attempt's own message is cut short.
    judged = (
        _judged(each, error if failed and each is history[-1] else each.message)
        if _lacks_verdict(each)
        else each
        for each in history
    )
    return replace(status, attempt_history=tuple(judged))


def _lacks_verdict(attempt: Attempt) -> bool:
    unexplained = attempt.cause == Reason.OUT_OF_MEMORY and attempt.shortage is None
    return attempt.failed and (attempt.cause in _NO_VERDICTS or unexplained)


def _judged(attempt: Attempt, message: str) -> Attempt:
    otherwise = Reason.SUBMISSION_FAILED if attempt.outcome == SUBMISSION_FAILED else Reason.OTHER
    reason = next((reason for reason, pattern in _BY_MESSAGE if re.search(pattern, message)), otherwise)
    if attempt.cause == Reason.OUT_OF_MEMORY and reason is not Reason.OUT_OF_MEMORY:
        # The verdict is ours, and a CRD that is out of date has dropped its shortage.
        return attempt
    shortage = None
    if reason is Reason.OUT_OF_MEMORY:
        heap = message.startswith(_FULL_HEAP)
        shortage = Shortage(role="driver", heap=heap, field=f"spec.driver.memory{'' if heap else 'Overhead'}")
    return replace(attempt, cause=reason.value, shortage=shortage)
