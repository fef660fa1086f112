"""The one decision function. It decides from the current state, never from the event that woke the actor."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from ray_operator.engine.observed import STABLE_AFTER
from ray_operator.engine.plan import Plan
from ray_operator.kinds.application import deletion, endings
from ray_operator.kinds.application.api import Application
from ray_operator.kinds.application.archive import note_finished_archives
from ray_operator.kinds.application.finalizer import drop_unwanted_finalizer
from ray_operator.kinds.application.gate import note_restore, submit
from ray_operator.kinds.application.history import note_attempt, note_usage
from ray_operator.kinds.application.measured import note_measured
from ray_operator.kinds.application.observed import ObservedApplication
from ray_operator.kinds.application.recovery import reset_retries, will_retry
from ray_operator.kinds.application.remember import remember
from ray_operator.kinds.application.running import follow_driver
from ray_operator.kinds.application.states import BETWEEN_RUNS, FOLLOWING_DRIVER, RUN_ENDED
from ray_operator.kinds.application.step import ApplicationStep
from ray_operator.kinds.application.triggers import acknowledged, fresh_reads
from ray_operator.model.status import conditions
from ray_operator.model.status.fields import State, Status
from ray_operator.run.admit.queue import keep_ticket_for_next_run, tend_ticket
from ray_operator.run.admit.tickets import only_age
from ray_operator.run.check.edits import accept_edit, settle_edit
from ray_operator.run.follow.driver import has_verdict
from ray_operator.run.follow.executors import COMPLETED, FAILED, count_executors, report_executor_trouble
from ray_operator.run.observed import RunPlan
from ray_operator.run.plan import (
    must_read_first,
    next_write_at,
    plan_of,
    recheck,
    set_shared_conditions,
)

_BETWEEN_ATTEMPTS = (State.SUCCEEDING, State.FAILING, State.PENDING_RERUN)
# What the executors count as that are still live in these states.
_EXECUTORS_END_AS = {
    State.SUCCEEDING: COMPLETED,
    State.COMPLETED: COMPLETED,
    State.FAILING: FAILED,
    State.FAILED: FAILED,
}
_HAVE_VERDICT = (State.SUCCEEDING, State.FAILING, State.SUBMISSION_FAILED)


def decide(observed: ObservedApplication, now: float) -> Plan:
    if (application := observed.resource) is None:
        return deletion.gone(observed, now)
    return fresh_reads(observed) or acknowledged(observed, _decide(application, observed, now))


def _decide(application: Application, observed: ObservedApplication, now: float) -> Plan:
    status = application.status
    if status.state is not State.NEW and not (
        status.spec_hash or application.deleting or observed.schema_verified
    ):
        return Plan(effects=(observed.verify_schema(replace(status, spec_hash=application.spec_hash)),))
    step = ApplicationStep(application, observed, now)
    if observed.failures.lasting and not application.status_problem:
        step.wait_for("RequestFailed", observed.failures.cause)
    note_finished_archives(step)
    if application.deleting:
        deletion.being_deleted(step)
        return _plan(step)
    if not application.status_problem:
        _advance(step)
        _update_ticket(step)
        remember(step)
    if not step.status.state.final:
        recheck(step)
    return Plan(effects=(observed.read(),)) if must_read_first(step) else _plan(step)


def _advance(step: ApplicationStep) -> None:
    if not step.status.spec_hash and (driver := step.driver()):
        # Kubeflow's controller or CRD may have dropped the number from a run of ours.
        step.update(run_number=max(step.status.run_number, driver.run_number))
    note_restore(step)
    if not settle_edit(step, partial(_protects, step)):
        return
    if accept_edit(step):
        reset_retries(step, keep_memory=not step.resource.edited)
        if _has_run(step.status):
            step.enter(State.INVALIDATING)
            return
        _zero_attempts(step)
    if step.control.suspend and _can_suspend(step):
        if step.status.state is State.NEW:
            _suspending(step)
        else:
            step.enter(State.SUSPENDING)
            step.warn("Suspending", "Stopping the run")
        return
    drop_unwanted_finalizer(step)
    _HANDLERS[step.status.state](step)


def _protects(step: ApplicationStep, can_go_back: bool) -> bool:
    """Whether an edit or a rerun that cannot start would cost a run, or the result of one (G2, G13)."""
    status, edited = step.status, step.resource.edited
    if step.control.suspend and _can_suspend(step):
        return False
    if status.state in FOLLOWING_DRIVER and status.submission_id:
        return True
    succeeded = status.state in (State.SUCCEEDING, State.COMPLETED)
    if edited and (succeeded or (status.state in RUN_ENDED and status.execution_attempts)):
        # With the result gone, undoing a typo would do the work again.
        return True
    if not status.holds(conditions.EDIT_NOT_IN_FORCE):
        return False
    # The verdict stands. A retry needs the earlier spec, and is itself the rerun that was asked for.
    return status.state in RUN_ENDED or (can_go_back and edited)


def _has_run(status: Status) -> bool:
    waiting_for_first = status.state is State.SUBMITTED and not status.submission_id
    return status.state not in BETWEEN_RUNS and not waiting_for_first


def _can_suspend(step: ApplicationStep) -> bool:
    """A run that has ended for good keeps its verdict: resuming would only do the work again."""
    state = step.status.state
    if state in _HAVE_VERDICT:
        return will_retry(step)
    if state in FOLLOWING_DRIVER:
        return not has_verdict(step)
    return state in (State.NEW, State.PENDING_RERUN, State.RESUMING)


def _zero_attempts(step: ApplicationStep) -> None:
    reset_retries(step)
    step.set_failures(0)
    step.update(submission_attempts=0, execution_attempts=0, last_submission_attempt_time=None)


def _submitted(step: ApplicationStep) -> None:
    (follow_driver if _has_run(step.status) else submit)(step)


def _invalidating(step: ApplicationStep) -> None:
    # Only the record of the run names what a backup brought back, so that goes before the record does.
    if (restored := step.observed.restored_objects()) and not step.tear_down(restored):
        return
    # One that only replaces a driver that never started goes on with the retries that it has left.
    if not any(each.outcome == "Replaced" and each.recovery for each in step.status.attempt_history[-1:]):
        _zero_attempts(step)
    endings.rerun(step)


def _suspending(step: ApplicationStep) -> None:
    step.forget_run()
    step.enter(State.SUSPENDED)
    step.warn("Suspended", "Suspended until spec.suspend is false")


def _suspended(step: ApplicationStep) -> None:
    if not endings.clean_up(step, None):
        return
    if step.control.suspend:
        step.wait_for("Suspended", "waiting for spec.suspend to be false")
    else:
        step.enter(State.RESUMING)
        step.warn("Resuming", "Starting a new run")


_HANDLERS: dict[State, Callable[[ApplicationStep], None]] = {
    State.NEW: submit,
    State.SUBMITTED: _submitted,
    State.RUNNING: follow_driver,
    State.UNKNOWN: follow_driver,
    State.SUBMISSION_FAILED: endings.submission_failed,
    State.SUCCEEDING: endings.succeeding,
    State.FAILING: endings.failing,
    State.PENDING_RERUN: submit,
    State.INVALIDATING: _invalidating,
    State.SUSPENDING: _suspending,
    State.SUSPENDED: _suspended,
    State.RESUMING: submit,
    State.COMPLETED: endings.finished,
    State.FAILED: endings.finished,
}


def _update_ticket(step: ApplicationStep) -> None:
    if (ticket := step.status.queue) is None:
        return
    if (state := step.status.state) in FOLLOWING_DRIVER:
        # A pass makes at most one transition.
        tend_ticket(step, step.driver(), may_stop=state is step.resource.status.state)
    elif state in _BETWEEN_ATTEMPTS or (state is State.INVALIDATING and step.is_permanent):
        keep_ticket_for_next_run(step)
    else:
        step.update(queue=only_age(ticket) if state is State.SUBMISSION_FAILED else None)


def _plan(step: ApplicationStep) -> Plan:
    stored, objects = step.resource.status, step.objects
    if step.status.state is State.NEW and step.waiting:
        # Clients know no state for "queued", and misread an empty one.
        step.enter(State.SUBMITTED)
    says_it_waits = stored.holds(conditions.WAITING) and not step.effects
    has_news = step.waiting or says_it_waits or step.status.archives != stored.archives
    if step.status.state is State.NEW or (step.resource.deleting and not has_news):
        return RunPlan(
            None, (), tuple(step.effects), step.wake_at, step.wake_reason, changes=tuple(step.changes)
        )
    _derive_conditions(step)
    note_attempt(step)

    migrated = step.resource.migrated_version == step.resource.version
    may_write = step.now >= next_write_at(step) or _milestones(step.status) != _milestones(stored)
    outdated = objects.executors_changed or step.status.state is not stored.state
    if may_write and outdated and step.status.driver_info.pod_name and not step.resource.deleting:
        count_executors(step, _EXECUTORS_END_AS.get(step.status.state))
    report_executor_trouble(step)
    note_usage(step)
    if may_write:
        note_measured(step, is_written=step.status != stored)
    return plan_of(step, migrated or step.status != stored, may_write)


def _milestones(status: Status) -> Status:
    """The part of status that is written at once. The rest changes often, so its rate is bounded."""
    cleaned_up = status.condition(conditions.CLEANED_UP)
    return replace(
        status,
        application_state=replace(status.application_state, error_message=""),
        executor_state={},
        conditions=(cleaned_up,) if cleaned_up else (),
    )


def _derive_conditions(step: ApplicationStep) -> None:
    status = step.status
    state = status.state
    reason = state.title().replace("_", "")
    error = status.application_state.error_message if state is State.FAILED else ""
    step.set_condition(conditions.SUBMITTED, status.run is not None, reason)
    step.set_condition(conditions.RUNNING, state is State.RUNNING, reason)
    step.set_condition(conditions.COMPLETED, state is State.COMPLETED, reason)
    step.set_condition(conditions.FAILED, state is State.FAILED, reason, error)
    step.set_condition(conditions.FINISHED, state.final, reason)
    step.set_condition(conditions.SUSPENDED, state is State.SUSPENDED, reason)
    if not state.final and state is not State.SUSPENDED:
        step.set_cleaned_up(False)
    set_shared_conditions(step, reason)
    observed = step.observed
    if status.holds(conditions.ACTOR_UNSTABLE) and (
        not observed.crashes.times or step.due(observed.started_at + STABLE_AFTER, "call the actor stable")
    ):
        step.set_condition(conditions.ACTOR_UNSTABLE, False, "ActorStable")
