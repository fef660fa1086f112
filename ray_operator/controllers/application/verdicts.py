"""Decides why an attempt ended. It is done once, and stored with the attempt for everything else to read."""

from msgspec.structs import replace

from ray_operator.controllers.application.disk_evictions import read_eviction
from ray_operator.controllers.application.evidence import has_log_tail, root_cause_of
from ray_operator.controllers.application.history import NO_ATTEMPT_USED
from ray_operator.controllers.application.shortages import describe_shortage, shortage_of
from ray_operator.controllers.application.step import ApplicationStep, Verdict
from ray_operator.core.diagnosis import how_it_ended
from ray_operator.model.causes import cause_of
from ray_operator.model.disruptions import Disruption
from ray_operator.model.reasons import DISRUPTIONS, STABLE_AFTER, Reason
from ray_operator.model.records import Record
from ray_operator.model.root_cause import Fault
from ray_operator.model.status import Shortage, State

# No node runs a driver, goes down and comes back to reject it in less than this.
_TOO_SOON_TO_HAVE_RUN = 30.0


def conclude(step: ApplicationStep, driver: Record) -> None:
    """For a driver that has ended or is gone. Its log is fetched first, where the verdict depends on that."""
    cause, root = cause_of(driver), None
    if cause is Reason.COMPLETED and driver.ending and driver.details.limits_disk:
        uid, eviction = step.observed.evidence.eviction
        if uid != driver.uid:
            step.do(read_eviction(step.observed, driver))
            return
        if eviction:
            cause = Reason.OUT_OF_DISK
            driver = replace(driver, ending=replace(driver.ending, disruption=Disruption(cause, eviction)))
    if cause is Reason.COMPLETED:
        step.enter(
            State.SUCCEEDING, termination_time=step.timestamp, consecutive_failures=0, last_failure=None
        )
        step.announce("SparkDriverCompleted", f"Driver {driver.name} completed")
        return
    if cause is Reason.ERROR and driver.ending and driver.ending.exit_code:
        if not has_log_tail(step):
            return
        root = root_cause_of(step)
    if cause is Reason.ERROR and driver.ending and driver.ending.init_container:
        cause = Reason.INIT_CONTAINER_FAILED
    if shortage := shortage_of(step, cause, root):
        reason = Reason.OUT_OF_MEMORY
    elif cause is Reason.ERROR:
        reason = (
            Reason.DRIVER_FORBIDDEN if root and root.fault is Fault.FORBIDDEN_ACCOUNT else Reason.DRIVER_ERROR
        )
    else:
        reason = Reason.DRIVER_DELETED if cause is Reason.STOPPED else cause
    if driver.ending:
        message = how_it_ended(driver)
    else:
        message = (
            f"driver pod not found; {how_it_ended(driver)}" if driver.disruption else "driver pod not found"
        )
    fail(step, reason, message, shortage)
    message = step.status.application_state.error_message
    step.announce("SparkDriverFailed", f"Driver {driver.name} failed ({reason}): {message}", warning=True)
    if reason in DISRUPTIONS and _never_started(step, driver):
        _give_attempt_back(step)


def fail(step: ApplicationStep, reason: Reason, message: str, shortage: Shortage | None = None) -> None:
    """Ends the recorded run. A driver that still runs is then torn down."""
    submitted = step.status.last_submission_attempt_time
    healthy = submitted is not None and step.now - submitted.timestamp() >= STABLE_AFTER
    failures = 1 if healthy else step.status.consecutive_failures + 1
    message += f"; {describe_shortage(shortage)}" if shortage else ""
    step.verdict = Verdict(reason, shortage)
    step.enter(State.FAILING, message, termination_time=step.timestamp, consecutive_failures=failures)


def _never_started(step: ApplicationStep, driver: Record) -> bool:
    if step.application.status.state is not State.SUBMITTED:
        return False
    if driver.ending is None:
        # A node may start a pod and lose touch before it says so.
        return driver.phase == "Pending" and not driver.node
    submitted = step.status.last_submission_attempt_time
    if driver.ending.started is None:
        return submitted is not None and step.now < submitted.timestamp() + _TOO_SOON_TO_HAVE_RUN
    return not driver.ending.started


def _give_attempt_back(step: ApplicationStep) -> None:
    """Nothing ran, so another driver is safe under any restart policy."""
    assert step.verdict
    step.verdict = step.verdict._replace(never_started=True)
    step.update(
        submission_attempts=max(step.status.submission_attempts - 1, 0),
        execution_attempts=max(step.status.execution_attempts - 1, 0),
    )
    step.announce("SparkApplicationDisrupted", NO_ATTEMPT_USED, warning=True)
