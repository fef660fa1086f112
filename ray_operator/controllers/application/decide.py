"""The one decision function. It looks at levels, never at the event that woke the actor."""

from collections.abc import Callable

from msgspec.structs import replace

from ray_operator.controllers.application import endings
from ray_operator.controllers.application.cleanup import rules_of, tear_down
from ray_operator.controllers.application.edits import settle_edit
from ray_operator.controllers.application.evidence import note_finished_archives
from ray_operator.controllers.application.executor_health import report_executor_trouble
from ray_operator.controllers.application.executors import count_executors, write_interval
from ray_operator.controllers.application.finalizer import drop_finalizer, drop_unwanted_finalizer
from ray_operator.controllers.application.following import follow, has_verdict
from ray_operator.controllers.application.history import note_attempt
from ray_operator.controllers.application.observed import ApplicationPlan, ObservedApplication
from ray_operator.controllers.application.recovery import reset_retries
from ray_operator.controllers.application.restores import note_restore
from ray_operator.controllers.application.states import BETWEEN_RUNS, FOLLOWING_DRIVER
from ray_operator.controllers.application.step import ApplicationStep
from ray_operator.controllers.application.submission import submit
from ray_operator.controllers.application.tickets import give_ticket_back
from ray_operator.controllers.application.triggers import acknowledged, fresh_reads
from ray_operator.controllers.application.unwatched import recorded_unwatched
from ray_operator.controllers.application.usage import note_usage
from ray_operator.core.freshness import Freshness
from ray_operator.core.observed import STABLE_AFTER
from ray_operator.core.plan import Plan, Step
from ray_operator.core.teardown import Rules, sweep
from ray_operator.model import conditions
from ray_operator.model.application import Application
from ray_operator.model.status import State, Status, without_fields

_UNWATCHED_DRIVER_INTERVAL = 10.0
_HAVE_VERDICT = (State.SUCCEEDING, State.FAILING, State.SUBMISSION_FAILED)


def decide(observed: ObservedApplication, now: float) -> Plan:
    if (application := observed.resource) is None:
        return _decide_without_application(observed, now)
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
        if sweep(step, observed, rules_of(step)):
            drop_finalizer(step)
    elif application.status_problem:
        _recheck(step)
    else:
        _advance(step)
        give_ticket_back(step)
        _recheck(step)
    # What looks like a leftover may be a run that was recorded since. Unrecorded pods share a number.
    may_be_behind = (
        step.objects.highest_run > status.run_number and observed.freshness is not Freshness.CONFIRMED
    )
    if step.deletes and may_be_behind and not application.deleting:
        return Plan(effects=(observed.read(),))
    return _plan(step)


def _decide_without_application(observed: ObservedApplication, now: float) -> Plan:
    step = Step(now)
    finished = sweep(step, observed, Rules(force_after=observed.policy.force_delete_after))
    finished = finished and not observed.objects
    return ApplicationPlan(
        None, (), tuple(step.effects), step.wake_at, step.wake_reason, finished, executors_counted=True
    )


def _advance(step: ApplicationStep) -> None:
    if not step.status.spec_hash and (driver := step.driver()):
        # Kubeflow's controller or CRD may have dropped the number from a run of ours.
        step.update(run_number=max(step.status.run_number, driver.run_number))
    note_restore(step)
    if not settle_edit(step, stopping=step.control.suspend and _can_suspend(step)):
        return
    if not step.status.held_edit and _take_request(step):
        return
    if step.control.suspend and _can_suspend(step):
        if step.status.state is State.NEW:
            _suspending(step)
        else:
            step.enter(State.SUSPENDING)
            step.announce("SparkApplicationSuspending", "Stopping the run", warning=True)
        return
    drop_unwanted_finalizer(step)
    _HANDLERS[step.status.state](step)


def _take_request(step: ApplicationStep) -> bool:
    """Puts the spec and the rerun token in force. True if that ends a run."""
    application = step.application
    step.update(spec_hash=application.spec_hash, observed_generation=application.generation)
    if not application.superseded:
        return False
    # In the same write as its effect, so that no crash can lose a token or count it twice.
    step.update(rerun_token=application.rerun_pending or step.status.rerun_token)
    reset_retries(step, keep_memory=not application.edited)
    if _has_run(step.status):
        step.enter(State.INVALIDATING)
        return True
    _zero_attempts(step)
    return False


def _has_run(status: Status) -> bool:
    waiting_for_first = status.state is State.SUBMITTED and not status.submission_id
    return status.state not in BETWEEN_RUNS and not waiting_for_first


def _can_suspend(step: ApplicationStep) -> bool:
    """A run that has ended for good keeps its verdict: resuming would only do the work again."""
    state = step.status.state
    if state in _HAVE_VERDICT:
        return endings.will_retry(step)
    if state in FOLLOWING_DRIVER:
        return not has_verdict(step)
    return state in (State.NEW, State.PENDING_RERUN, State.RESUMING)


def _zero_attempts(step: ApplicationStep) -> None:
    reset_retries(step)
    step.update(
        submission_attempts=0, execution_attempts=0, consecutive_failures=0, last_submission_attempt_time=None
    )


def _submitted(step: ApplicationStep) -> None:
    (follow if _has_run(step.status) else submit)(step)


def _invalidating(step: ApplicationStep) -> None:
    # Only the record of the run names what a backup brought back, so that goes before the record does.
    if (restored := step.observed.restored_objects()) and not tear_down(step, restored):
        return
    _zero_attempts(step)
    endings.rerun(step)


def _suspending(step: ApplicationStep) -> None:
    step.forget_run()
    step.enter(State.SUSPENDED)
    step.announce("SparkApplicationSuspended", "Suspended until spec.suspend is false", warning=True)


def _suspended(step: ApplicationStep) -> None:
    if not endings.clean_up(step, None):
        return
    if step.control.suspend:
        step.wait_for("Suspended", "waiting for spec.suspend to be false")
    else:
        step.enter(State.RESUMING)
        step.announce("SparkApplicationResuming", "Starting a new run", warning=True)


_HANDLERS: dict[State, Callable[[ApplicationStep], None]] = {
    State.NEW: submit,
    State.SUBMITTED: _submitted,
    State.RUNNING: follow,
    State.UNKNOWN: follow,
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


def _recheck(step: ApplicationStep) -> None:
    if step.status.state.final:
        return
    interval = step.observed.jittered(step.policy.recheck_interval)
    driver = step.driver()
    if driver and not driver.watched:
        interval = min(interval, _UNWATCHED_DRIVER_INTERVAL)
    if step.due(step.observed.rechecked_at + interval, "read again"):
        unwatched = sorted(recorded_unwatched(step.status, step.policy.build))
        step.do(step.observed.read_again([driver.object_name, *unwatched] if driver else []))


def _plan(step: ApplicationStep) -> Plan:
    stored, objects = step.application.status, step.objects
    if step.status.state is State.NEW and step.waiting:
        # Clients know no state for "queued", and misread an empty one.
        step.enter(State.SUBMITTED)
    effects, changes = tuple(step.effects), tuple(step.changes)
    says_it_waits = stored.holds(conditions.WAITING) and not step.effects
    has_news = step.waiting or says_it_waits or step.status.archives != stored.archives
    if step.status.state is State.NEW or (step.application.deleting and not has_news):
        return ApplicationPlan(None, (), effects, step.wake_at, step.wake_reason, changes=changes)
    _derive_conditions(step)
    note_attempt(step)

    _drop_unstored(step)
    urgent = _milestones(step.status) != _milestones(stored)
    write_at = step.observed.status_written_at + write_interval(objects)
    counted = urgent or step.now >= write_at
    outdated = objects.executors_changed or step.status.state is not stored.state
    if counted and outdated and step.status.driver_info.pod_name and not step.application.deleting:
        count_executors(step)
    report_executor_trouble(step)
    note_usage(step)
    _drop_unstored(step)
    changed = step.status != stored
    if not counted and (changed or objects.executors_changed):
        step.due(write_at, "write status")
    status, events = (step.status, tuple(step.events)) if changed and counted else (None, ())
    return ApplicationPlan(status, events, effects, step.wake_at, step.wake_reason, False, changes, counted)


def _drop_unstored(step: ApplicationStep) -> None:
    if step.policy.unstored_fields:
        step.status = without_fields(step.status, step.policy.unstored_fields)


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
    # A pass that only reads has learnt nothing yet, so what status says it waits for still stands.
    if step.waiting or step.changes or not step.effects:
        step.set_condition(conditions.WAITING, step.waiting is not None, *(step.waiting or (reason, "")))
    observed = step.observed
    if status.holds(conditions.ACTOR_UNSTABLE) and (
        not observed.crashes.times or step.due(observed.started_at + STABLE_AFTER, "call the actor stable")
    ):
        step.set_condition(conditions.ACTOR_UNSTABLE, False, "ActorStable")
    problems = "; ".join(step.option_problems[:10])
    if problems and not status.holds(conditions.INVALID_OPTIONS):
        step.announce("InvalidOptions", problems, warning=True)
    step.set_condition(conditions.INVALID_OPTIONS, bool(problems), "Annotations", problems)
