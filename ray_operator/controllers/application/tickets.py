"""An application's side of the queue: it draws a ticket, waits until that is admitted, and gives it back."""

from datetime import UTC, datetime

from msgspec.structs import replace

from ray_operator.controllers.application.cleanup import rules_of
from ray_operator.controllers.application.inputs import inputs_of, options_of, policies_of_run
from ray_operator.controllers.application.observed import ObservedApplication
from ray_operator.controllers.application.progress import TicketDrawn, Unqueued
from ray_operator.controllers.application.states import FOLLOWING_DRIVER
from ray_operator.controllers.application.step import ApplicationStep
from ray_operator.controllers.application.verdicts import fail
from ray_operator.core import sizes, tickets
from ray_operator.core.effects import Effect
from ray_operator.core.messages import Log
from ray_operator.core.refusals import RefusedError, Severity
from ray_operator.core.tickets import Caps
from ray_operator.model import labels
from ray_operator.model.application import Application
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Internal
from ray_operator.model.quota import group_of
from ray_operator.model.reasons import Reason
from ray_operator.model.records import Record
from ray_operator.model.run import RunIdentity
from ray_operator.model.status import Recovery, State
from ray_operator.model.ticket import Ticket
from ray_operator.spark.inputs import RunInputs

_BETWEEN_ATTEMPTS = (State.SUCCEEDING, State.FAILING, State.PENDING_RERUN)
# How old a direct read of the driver may be when it is stopped.
_FRESH = 1.0


def caps_on(observed: ObservedApplication, application: Application) -> Caps:
    """With none, the application draws no ticket."""
    return _caps(observed, external=labels.KUEUE_QUEUE in application.labels)


def wait_in_queue(step: ApplicationStep) -> bool:
    """Whether the next run has a ticket that is not admitted yet."""
    ticket = _drawn(step) or step.status.queue
    if not (ticket and tickets.is_waiting(ticket)) or Internal.QUEUE in step.policy.disabled:
        return False
    if ticket.basis != _basis(step.observed, step.application):
        return False
    message = tickets.why_queued(ticket, _caps(step.observed, ticket.external))
    step.wait_for(tickets.QUEUED, message)
    step.forget_run()
    step.enter(State.SUBMITTED, message, queue=ticket, submission_id="")
    return True


def pass_queue(observed: ObservedApplication, application: Application, inputs: RunInputs) -> Effect[bool]:
    """Whether a run of this size may start. If not, it has a new ticket for the next decision to store."""
    stored, external = application.status.queue, _is_external(inputs)
    caps = _caps(observed, external)
    # When a quota goes, the queue says whether its waiters may start.
    in_line = stored and stored.driver and not (external or Internal.QUEUE in observed.policy.disabled)
    if not (caps or in_line or tickets.is_lent(stored)):
        return True
    refusal = observed.submission.refusal
    blank = _ticket_for(observed, application, inputs, caps)
    if ticket := (
        yield from tickets.next_ticket(stored, blank, inputs, caps, refusal.reason if refusal else "")
    ):
        yield TicketDrawn(application.version, ticket)
    return ticket is None


def count_as_admitted(step: ApplicationStep) -> None:
    """For a run that began before its namespace had a queue."""
    ticket, status = step.status.queue, step.status
    if ticket and ticket.admitted:
        return
    step.update(queue=None)
    if step.observed.submission.unqueued == status.submission_id:
        return
    if drawn := _drawn(step):
        step.update(queue=replace(drawn, admitted=True, admitted_at=step.timestamp))
    elif caps_on(step.observed, step.application):
        step.do(_size_running(step.observed, step.application))


def give_ticket_back(step: ApplicationStep) -> None:
    """Keeps the ticket in step with the run. What its pods hold after its end, the quota counts by itself."""
    if step.status.queue is None:
        return
    if Internal.QUEUE in step.policy.disabled:
        step.update(queue=None)
        return
    caps = _caps(step.observed, step.status.queue.external)
    step.update(queue=tickets.under(step.status.queue, caps))
    if step.status.state in FOLLOWING_DRIVER and (driver := step.driver()) and step.status.queue.admitted:
        _follow(step, step.status.queue, driver, caps)
    ticket, state = step.status.queue, step.status.state
    if ticket is None or state in FOLLOWING_DRIVER:
        tickets.stay_queued(step, step.application.status.conditions, ticket, caps)
        return
    ticket = replace(ticket, permanent=step.control.restart_policy.type == "Always")
    if state in _BETWEEN_ATTEMPTS or (state is State.INVALIDATING and ticket.permanent):
        step.update(queue=tickets.between_attempts(ticket))
    elif state is State.SUBMISSION_FAILED:
        step.update(queue=tickets.only_age(ticket))
    else:
        step.update(queue=None)


def _follow(step: ApplicationStep, ticket: Ticket, driver: Record, caps: Caps) -> None:
    ticket = tickets.tended(step, step.observed, ticket, driver, rules_of(step))
    ticket = replace(
        ticket, permanent=step.control.restart_policy.type == "Always", retryable=_would_be_retried(step)
    )
    step.update(queue=None if tickets.is_needless(ticket, caps, len(step.objects.executors)) else ticket)
    if not ticket.stop or driver.ending or step.status.state is not step.application.status.state:
        return
    if step.now > step.objects.driver_read_at + _FRESH:
        # The cache may be behind, and a run that has ended keeps its own verdict (G2).
        step.do(step.observed.read_object(step.driver_name))
    else:
        step.waiting = None
        fail(step, Reason.PREEMPTED, ticket.stop)
        step.announce("SparkApplicationPreempted", ticket.stop, warning=True)


def _would_be_retried(step: ApplicationStep) -> bool:
    policy, recovery = step.control.restart_policy, step.status.recovery or Recovery()
    failures = step.status.execution_attempts - recovery.oom_retries - recovery.disruption_retries
    if policy.type == "Always" or recovery.disruption_retries < step.policy.disruption_retries:
        return True
    return policy.type == "OnFailure" and failures <= policy.on_failure_retries


def _caps(observed: ObservedApplication, external: bool) -> Caps:
    if Internal.QUEUE in observed.policy.disabled:
        return {}
    return tickets.caps_among(() if external else observed.rules.values(), observed.spark_policies)


def _drawn(step: ApplicationStep) -> Ticket | None:
    drawn = step.observed.submission.ticket
    return drawn[1] if drawn and drawn[0] == step.application.version else None


def _is_external(inputs: RunInputs) -> bool:
    by_default = inputs.options.enable_batch_scheduler and inputs.options.default_batch_scheduler
    return bool(labels.KUEUE_QUEUE in inputs.labels or inputs.spec.get("batchScheduler") or by_default)


def _basis(observed: ObservedApplication, application: Application) -> str:
    """A waiter draws its ticket anew when this changes, and keeps its age."""
    fewest, policies = options_of(observed, application).get("min-executors"), observed.spark_policies
    interval = observed.policy.recheck_interval
    calls = tickets.reminders(application.status.conditions, application.key.uid, observed.now, interval)
    by_labels = group_of(application.labels, policies), labels.KUEUE_QUEUE in application.labels
    return tickets.digest(
        (application.spec_hash, fewest, [each.digest for each in policies], by_labels, calls)
    )


def _ticket_for(
    observed: ObservedApplication, application: Application, inputs: RunInputs, caps: Caps
) -> Ticket:
    status = application.status
    since = application.created_at if status.state in (State.NEW, State.SUBMITTED) else observed.now
    age = status.queue or Ticket(since=datetime.fromtimestamp(int(since), UTC), order=application.version)
    blank = replace(tickets.only_age(age), basis=_basis(observed, application), external=_is_external(inputs))
    fewest = observed.policy.overridden(options_of(observed, application))[0].min_executors
    return tickets.sized(blank, inputs, fewest, caps)


def _size_running(observed: ObservedApplication, application: Application) -> Effect[TicketDrawn | Unqueued]:
    status = application.status
    identity = RunIdentity(*application.key, status.run_number, status.submission_id, application.spec_hash)
    try:
        inputs = yield from inputs_of(
            observed, application, identity, policies_of_run(observed, application) or []
        )
        if caps := _caps(observed, _is_external(inputs)):
            ticket = yield from sizes.measured(_ticket_for(observed, application, inputs, caps), inputs)
            return TicketDrawn(application.version, ticket)
    except RefusedError as error:
        if error.severity is Severity.PASSING:
            raise ApiError(503, error.message) from None
        yield Log("WARNING", f"The queue counts this run's pods as anyone else's: {error.message}")
    return Unqueued(status.submission_id)
