"""A server's side of the queue. It keeps its room from one pod to the next, until it is stopped."""

from dataclasses import replace as with_fields

from msgspec.structs import replace

from ray_operator.controllers.connect import creation
from ray_operator.controllers.connect.observed import Prepared
from ray_operator.controllers.connect.step import ServerStep
from ray_operator.core import tickets
from ray_operator.core.effects import Effect
from ray_operator.model import conditions
from ray_operator.model.kinds import Internal
from ray_operator.model.ticket import Stage


def start_in_turn(step: ServerStep, prepared: Prepared) -> None:
    drawn = step.observed.drawn
    ticket = drawn[1] if drawn and drawn[0] == step.resource.version else step.status.queue
    if prepared.ticket and ticket and tickets.is_waiting(ticket) and ticket.basis == _basis(step, prepared):
        step.update(queue=ticket)
        step.wait_for(tickets.QUEUED, tickets.why_queued(ticket, step.caps))
    else:
        step.attempt("start", _start(step, prepared))


def tend_ticket(step: ServerStep) -> None:
    if step.status.queue:
        step.update(queue=tickets.under(step.status.queue, step.caps))
    ticket, pod, status = step.status.queue, step.server, step.status
    stopped = step.resource.suspended or status.holds(conditions.IDLE)
    if Internal.QUEUE in step.policy.disabled or (not status.run and (stopped or step.prepared is None)):
        step.update(queue=None)
    elif ticket and not status.run:
        if ticket.stage is not Stage.NO_DRIVER or ticket.stop:
            step.update(queue=tickets.between_attempts(ticket))
        tickets.stay_queued(step, step.resource.status.conditions, step.status.queue, step.caps)
    elif pod and ticket and ticket.admitted:
        ticket = replace(tickets.tended(step, step.observed, ticket, pod, step.rules), retryable=True)
        needless = tickets.is_needless(ticket, step.caps, len(step.objects.executors))
        step.update(queue=None if needless else ticket)
    elif pod and step.caps and step.prepared and step.prepared.ticket:
        # It began before its namespace had a queue.
        step.update(queue=replace(step.prepared.ticket, admitted=True, admitted_at=step.timestamp))


def _basis(step: ServerStep, prepared: Prepared) -> str:
    assert prepared.ticket
    interval = step.policy.recheck_interval
    calls = tickets.reminders(step.resource.status.conditions, step.resource.key.uid, step.now, interval)
    return tickets.digest((prepared.ticket.size, prepared.ticket.least, prepared.ticket.group, calls))


def _start(step: ServerStep, prepared: Prepared) -> Effect[None]:
    observed, stored, refusal = step.observed, step.status.queue, step.refusal("start")
    if (resource := observed.resource) is None:
        return
    number = step.status.run_number + 1
    # When a quota goes, the queue says whether its waiters may start.
    if prepared.ticket and (step.caps or (stored and stored.driver)):
        since, order = (stored.since, stored.order) if stored else (step.timestamp, resource.version)
        blank = replace(prepared.ticket, since=since, order=order, basis=_basis(step, prepared))
        # A dry run needs labels and a name that a real pod could have.
        inputs = with_fields(
            prepared.inputs, identity=creation.identity_of(resource, number, resource.key.uid)
        )
        ticket = yield from tickets.next_ticket(
            stored, blank, inputs, step.caps, refusal.reason if refusal else ""
        )
        if ticket:
            observed.drawn = resource.version, ticket
            return
    yield from creation.create_server(observed, step.resource, prepared.inputs.within(stored), number)
