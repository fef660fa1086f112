"""Starting a run. The driver pod comes first, but cannot start until status has recorded it."""

import hashlib
import uuid

from ray_operator.controllers.application.admission import drop_memory
from ray_operator.controllers.application.adoption import adopt_unrecorded
from ray_operator.controllers.application.cleanup import tear_down
from ray_operator.controllers.application.creation import (
    create_driver,
    create_missing,
    identity_of,
    manifests_of,
)
from ray_operator.controllers.application.deadlines import missed_deadline_to_create
from ray_operator.controllers.application.finalizer import add_finalizer
from ray_operator.controllers.application.inputs import applied, learnt_memory
from ray_operator.controllers.application.restores import wait_after_restore
from ray_operator.controllers.application.step import ApplicationStep, Verdict
from ray_operator.controllers.application.tickets import wait_in_queue
from ray_operator.controllers.application.unwatched import recorded_names
from ray_operator.core.creation import invalid
from ray_operator.core.observed import QUIET_FAILURES
from ray_operator.core.plan import some
from ray_operator.core.refusals import WAITS, Refusal, Severity, Wait
from ray_operator.core.teardown import leftovers
from ray_operator.core.tickets import is_lent, pause_to_create
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import POD_GROUPS
from ray_operator.model.reasons import Reason, as_failure
from ray_operator.model.records import Record, name_of
from ray_operator.model.status import Recovery, Run, State

_MOST_WARNINGS = 10


def submit(step: ApplicationStep) -> None:
    """The gate that every run passes."""
    application, number = step.application, step.status.run_number + 1
    if wait_after_restore(step) or drop_memory(step):
        return
    if adopt_unrecorded(step):
        return
    refusal = step.refusal(number)
    if refusal and refusal.reason == "PodRewritten":
        # Deleting each such pod is part of this wait, and must not restart its clock.
        step.wait_for(refusal.reason, refusal.message)
    unrecorded = next((pod for pod in step.objects.drivers() if _is_wanted(step, pod, number)), None)
    old = [
        record
        for record in leftovers(step.objects, unrecorded)
        if not (unrecorded and record.kind in POD_GROUPS and record.submission_id == unrecorded.submission_id)
    ]
    if not tear_down(step, old) or add_finalizer(step):
        return
    if unrecorded:
        _record(step, unrecorded)
    elif refusal and refusal.severity in (Severity.INVALID, Severity.REJECTED):
        _refuse(step, refusal.reason, refusal.message, final=refusal.severity is Severity.INVALID)
    elif wait_in_queue(step):
        if step.waiting and (missed := missed_deadline_to_create(step, *step.waiting)):
            reason, step.waiting = step.waiting[0], None
            _refuse(step, reason, f"the run was not admitted {missed}", final=False)
    elif refusal and (missed := missed_deadline_to_create(step, refusal.reason, refusal.message)):
        _refuse(step, refusal.reason, f"the driver was not created {missed}", final=False)
    else:
        if _may_create(step, refusal):
            step.do(create_driver(step.observed, application, number), f"submit the driver of run {number}")
        if step.waiting and step.status.state in (State.NEW, State.SUBMITTED):
            step.enter(State.SUBMITTED, step.waiting[1])


def provision(step: ApplicationStep, driver: Record) -> None:
    """Completes or repairs the recorded run."""
    status = step.status
    names = recorded_names(status) - step.observed.submission.not_to_repair
    missing = frozenset(name for name in names if step.objects.get(name) is None)
    if not (missing or driver.details.gated) or driver.deletion:
        return
    refusal = step.refusal(status.run_number)
    if refusal and refusal.severity is Severity.OUTDATED and status.state is State.SUBMITTED:
        step.announce("SparkConfigMapChanged", refusal.message, warning=True)
        step.enter(State.INVALIDATING)
    elif refusal and refusal.severity in (Severity.INVALID, Severity.REJECTED):
        if status.state is State.SUBMITTED:
            # The driver never started, so this was no execution.
            step.update(execution_attempts=status.execution_attempts - 1)
            _fail_submission(step, refusal.reason, refusal.message, final=False)
    elif _may_create(step, refusal):
        what = sorted(f"{kind.lower()} {name}" for kind, name in missing)
        change = f"create {some(what)}" if what else "lift the driver's scheduling gate"
        step.do(create_missing(step.observed, step.application, driver, missing), change)


def _is_wanted(step: ApplicationStep, pod: Record, number: int) -> bool:
    """Run numbers only grow, so a pod with the next one was never recorded and never ran."""
    built = step.observed.submission.built
    if pod.details.gated and not (built and built[0].submission_id == pod.submission_id):
        # We did not see its spark-submit end well, so it may lack objects that only Spark can make.
        return False
    # The defaults and policies that another actor used are lost with it.
    plain = not (pod.details.defaults_hash or step.observed.spark_policies)
    can_rebuild = plain or (built is not None and built[0].submission_id == pod.submission_id)
    return (
        can_rebuild
        and not is_lent(step.status.queue)
        and pod.run_number == number
        and pod.details.spec_hash == step.application.spec_hash
        and pod.owner == step.application.key.uid
        and not (pod.deletion or pod.ending or pod.uid in step.objects.asked_to_delete)
    )


def _may_create(step: ApplicationStep, refusal: Refusal | None) -> bool:
    stored = step.stored_wait
    if refusal is None:
        # A new actor has forgotten the refusal. The wait stands until its own try says otherwise.
        if stored and stored.reason in WAITS and not step.application.superseded:
            step.wait_for(stored.reason, stored.message)
        return True
    shown = stored and stored.reason == refusal.reason
    if shown or refusal.severity is Severity.BLOCKED or refusal.times > QUIET_FAILURES:
        step.wait_for(refusal.reason, refusal.message)
    pause = WAITS.get(refusal.reason, Wait()).backoff.doubled(refusal.times)
    return step.due(refusal.at + pause_to_create(step.status.queue, step.now, pause), "try the create again")


def _begin_attempt(step: ApplicationStep, submission_id: str) -> None:
    if step.application.status.run_number == 0:
        step.announce("SparkApplicationAdded", f"SparkApplication {step.application.key.name} was added")
    step.forget_run()
    if not step.status.recovery and (learnt := learnt_memory(step.application)):
        step.update(recovery=Recovery(memory=learnt))
    submission = step.observed.submission
    built = submission.built and submission.built[0].submission_id == submission_id
    step.update(
        policies=submission.policies if built else applied(step.application, step.observed.spark_policies),
        run_number=step.status.run_number + 1,
        submission_id=submission_id,
        submission_attempts=step.status.submission_attempts + 1,
        last_submission_attempt_time=step.timestamp,
    )


def _record(step: ApplicationStep, driver: Record) -> None:
    identity = identity_of(step.application, driver.run_number, driver.submission_id)
    try:
        run = manifests_of(step.observed, step.application, identity)
    except InvalidApplicationError as error:
        # The pod was made under other settings or labels.
        _refuse(step, invalid(error).reason, str(error), final=True)
        return
    manifests = [attachment.manifest for attachment in run.attachments]
    if not driver.details.gated or (run.invocation and run.invocation.needs_our_config_map):
        manifests.append(run.config_map)
    _begin_attempt(step, driver.submission_id)
    step.enter(
        State.SUBMITTED,
        execution_attempts=step.status.execution_attempts + 1,
        spark_application_id=run.spark_application_id,
        driver_info=run.driver_info,
        history_url=_history_url(step.policy.build.history_server_url, run.spark_application_id),
        run=Run(
            driver_uid=driver.uid,
            driver_version=str(driver.version),
            objects=tuple("/".join(name_of(each)) for each in manifests),
            requests=run.requests,
        ),
    )
    wait_for_start(step)
    step.announce("SparkApplicationSubmitted", f"Attempt {step.status.run_number} created {driver.name}")
    if (ticket := step.status.queue) and ticket.admitted and ticket.note:
        step.announce("SparkApplicationShortOfQuota", ticket.note, warning=True)
    for warning in run.warnings[:_MOST_WARNINGS]:
        step.announce("SparkApplicationSpecAdjusted", warning, warning=True)


def _history_url(server: str, application_id: str) -> str:
    return server and f"{server.rstrip('/')}/history/{application_id}"


def wait_for_start(step: ApplicationStep) -> None:
    step.wait_for("DriverPending", f"waiting for pod {step.status.driver_info.pod_name} to start")


def _refuse(step: ApplicationStep, refusal: str, message: str, final: bool) -> None:
    seed = hashlib.sha256(f"{step.application.key.uid}/{step.status.run_number}".encode()).digest()
    _begin_attempt(step, str(uuid.UUID(bytes=seed[:16], version=4)))
    _fail_submission(step, refusal, message, final)


def _fail_submission(step: ApplicationStep, refusal: str, message: str, final: bool) -> None:
    """`refusal` is the reason of the refusal or the wait that it comes to."""
    reason = Reason.INVALID_SPEC if refusal == "Invalid" else as_failure(refusal, Reason.SUBMISSION_FAILED)
    step.verdict = Verdict(reason)
    step.announce("SparkApplicationSubmissionFailed", f"{reason}: {message}", warning=True)
    if final:
        step.enter(State.FAILED, message, termination_time=step.timestamp)
        step.announce("SparkApplicationFailed", f"{reason}: {message}", warning=True)
    else:
        step.enter(
            State.SUBMISSION_FAILED, message, consecutive_failures=step.status.consecutive_failures + 1
        )
