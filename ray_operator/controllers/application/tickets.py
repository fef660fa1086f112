"""An application's side of the queue: it draws a ticket, waits until that is admitted, and gives it back."""

from datetime import UTC, datetime

from msgspec.structs import replace

from ray_operator.controllers.application.inputs import inputs_of, options_of, policies_of_run
from ray_operator.controllers.application.observed import ObservedApplication
from ray_operator.controllers.application.states import FOLLOWING_DRIVER
from ray_operator.controllers.application.step import ApplicationStep
from ray_operator.core.effects import Effect
from ray_operator.core.refusals import RefusedError
from ray_operator.core.tickets import (
    Caps,
    caps_among,
    digest,
    priority_of,
    reminders,
    sized,
    why_queued,
    with_overhead,
)
from ray_operator.model import labels
from ray_operator.model.application import Application, control_from
from ray_operator.model.kinds import Internal
from ray_operator.model.run import RunIdentity
from ray_operator.model.status import State, Ticket
from ray_operator.spark.inputs import RunInputs

_KEEP_THEIR_AGE = (State.SUCCEEDING, State.FAILING, State.SUBMISSION_FAILED, State.PENDING_RERUN)


def caps_on(observed: ObservedApplication, application: Application) -> Caps:
    """With none, the application does not pass through the queue."""
    if Internal.QUEUE in observed.policy.disabled or labels.KUEUE_QUEUE in application.labels:
        return {}
    return caps_among(observed.rules.values(), observed.spark_policies)


def wait_in_queue(step: ApplicationStep) -> bool:
    """Whether the next run has a ticket that is not admitted yet."""
    ticket = _drawn(step) or step.status.queue
    if (
        not (ticket and ticket.driver)
        or ticket.admitted
        or ticket.basis != _basis(step.observed, step.application)
    ):
        return False
    if not (caps := caps_on(step.observed, step.application)):
        return False
    step.wait_for("Queued", why_queued(ticket, caps))
    step.forget_run()
    step.enter(State.SUBMITTED, why_queued(ticket, caps), queue=ticket, submission_id="")
    return True


def pass_queue(observed: ObservedApplication, application: Application, inputs: RunInputs) -> Effect[bool]:
    """Whether a run of this size may start. If not, it has a new ticket for the next decision to store."""
    if not caps_on(observed, application) or _has_batch_scheduler(inputs):
        return True
    ticket, stored = _ticket_for(observed, application, inputs), application.status.queue
    if stored and stored.admitted and stored.size == ticket.size:
        return True
    ticket = yield from with_overhead(observed, ticket, inputs)
    priority = yield from priority_of(inputs.identity.namespace, inputs.sizing.pods["driver"])
    observed.submission.ticket = application.version, replace(ticket, priority=priority)
    return False


def count_as_admitted(step: ApplicationStep) -> None:
    """For a run that began before its namespace had a queue."""
    ticket, status = step.status.queue, step.status
    if ticket and ticket.admitted:
        return
    if step.observed.submission.unqueued == status.submission_id:
        step.update(queue=None)
    elif drawn := _drawn(step):
        step.update(queue=replace(drawn, admitted=True))
    elif caps_on(step.observed, step.application):
        step.do(_size_running(step.observed, step.application))


def give_ticket_back(step: ApplicationStep) -> None:
    """A run's reservation ends with its verdict. What its pods still hold, the quota counts by itself."""
    ticket, state = step.status.queue, step.status.state
    if ticket is None:
        return
    if not caps_on(step.observed, step.application):
        step.update(queue=None)
    elif state not in FOLLOWING_DRIVER:
        step.update(
            queue=Ticket(since=ticket.since, order=ticket.order) if state in _KEEP_THEIR_AGE else None
        )


def _drawn(step: ApplicationStep) -> Ticket | None:
    drawn = step.observed.submission.ticket
    return drawn[1] if drawn and drawn[0] == step.application.version else None


def _has_batch_scheduler(inputs: RunInputs) -> bool:
    by_default = inputs.options.enable_batch_scheduler and inputs.options.default_batch_scheduler
    return bool(inputs.spec.get("batchScheduler") or by_default)


def _basis(observed: ObservedApplication, application: Application) -> str:
    """A waiter draws its ticket anew when this changes, and keeps its age."""
    fewer, policies = options_of(observed, application).get("min-executors"), observed.spark_policies
    interval = observed.policy.recheck_interval
    calls = reminders(application.status.conditions, application.key.uid, observed.now, interval)
    return digest((application.spec_hash, fewer, [each.digest for each in policies], calls))


def _ticket_for(observed: ObservedApplication, application: Application, inputs: RunInputs) -> Ticket:
    status = application.status
    since = application.created_at if status.state in (State.NEW, State.SUBMITTED) else observed.now
    age = status.queue or Ticket(since=datetime.fromtimestamp(int(since), UTC), order=application.version)
    permanent = control_from(inputs.spec).restart_policy.type == "Always"
    blank = Ticket(since=age.since, order=age.order, basis=_basis(observed, application), permanent=permanent)
    return sized(
        blank, inputs, observed.policy.overridden(options_of(observed, application))[0].min_executors
    )


def _size_running(observed: ObservedApplication, application: Application) -> Effect[None]:
    status = application.status
    identity = RunIdentity(*application.key, status.run_number, status.submission_id, application.spec_hash)
    try:
        inputs = yield from inputs_of(
            observed, application, identity, policies_of_run(observed, application) or []
        )
        if not _has_batch_scheduler(inputs):
            ticket = yield from with_overhead(observed, _ticket_for(observed, application, inputs), inputs)
            observed.submission.ticket = application.version, ticket
            return
    except RefusedError as error:
        observed.log(f"The queue counts this run's pods as anyone else's: {error.message}", "WARNING")
    observed.submission.unqueued = status.submission_id
