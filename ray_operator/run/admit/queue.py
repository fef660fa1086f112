"""A run's way through the queue: it draws a ticket, waits until that is admitted, and keeps it true."""

import zlib
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from ray_operator.engine.effects import Effect
from ray_operator.engine.messages import Log
from ray_operator.model import labels
from ray_operator.model.errors import ApiError
from ray_operator.model.pods.records import Record, Role
from ray_operator.model.quota import Quota, caps_of, group_of
from ray_operator.model.reasons import Reason
from ray_operator.model.status.ticket import PodShape, Stage, Ticket
from ray_operator.model.workload import Workload
from ray_operator.run.admit import tickets
from ray_operator.run.admit.tickets import Caps
from ray_operator.run.create.refusals import RefusedError, Severity
from ray_operator.run.facts import CREATE, Finding
from ray_operator.run.inputs import inputs_of, policies_of_run
from ray_operator.run.observed import ObservedRun
from ray_operator.run.step import RunStep
from ray_operator.run.teardown import remove
from ray_operator.run.verdict.judge import fail
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.sizing import shape_of

_QUEUED = "Queued"
_OUTAGES = ("RequestFailed", "ApiServerError", "OperatorForbidden")
# None for a pod that was gone.
_Shapes = dict[Role, PodShape | None]


class PodShapes(Finding, frozen=True):
    """What real pods were made like, in the run of the driver whose UID is the basis."""

    by_role: _Shapes


class TicketDrawn(Finding, frozen=True):
    """A ticket to store, for the version of the resource that is the basis."""

    ticket: Ticket


class Unqueued(Finding, frozen=True):
    """The queue need not count the run of this submission id."""


def caps_on(observed: ObservedRun, resource: Workload) -> Caps:
    """With none, the resource draws no ticket."""
    return _caps(observed, external=labels.KUEUE_QUEUE in resource.labels)


def wait_in_queue(step: RunStep) -> bool:
    """Whether the next run has a ticket that is not admitted yet."""
    drawn = step.observed.finding(TicketDrawn, step.resource.version)
    ticket = drawn.ticket if drawn else step.status.queue
    if not (ticket and ticket.driver) or ticket.admitted or not step.settings.queueing:
        return False
    if ticket.basis != _basis(step):
        return False
    message = tickets.why_queued(ticket, _caps(step.observed, ticket.external))
    step.wait_for(_QUEUED, message)
    step.update(queue=ticket)
    step.queued()
    step.explain(message)
    return True


def pass_queue(step: RunStep, inputs: RunInputs) -> Effect[bool]:
    """Whether a run of this size may start. If not, it has a new ticket for the next decision to store."""
    stored, external = step.resource.status.queue, _is_external(inputs)
    caps = _caps(step.observed, external)
    # When a quota goes, the queue says whether its waiters may start.
    in_line = stored and stored.driver and step.settings.queueing and not external
    if not (caps or in_line or tickets.is_lent(stored)):
        return True
    blocked_by = refusal.reason if (refusal := step.observed.refusals.get(CREATE)) else ""
    blank = _ticket_for(step, inputs, caps)
    if ticket := (yield from tickets.next_ticket(stored, blank, inputs, caps, blocked_by)):
        yield TicketDrawn(step.resource.version, ticket)
    return ticket is None


def count_as_admitted(step: RunStep) -> None:
    """For a run that began before its namespace had a queue."""
    if (ticket := step.status.queue) and ticket.admitted:
        return
    step.update(queue=None)
    if step.observed.finding(Unqueued, step.status.submission_id):
        return
    if drawn := step.observed.finding(TicketDrawn, step.resource.version):
        step.update(queue=replace(drawn.ticket, admitted=True, admitted_at=step.timestamp))
    elif caps_on(step.observed, step.resource):
        step.do(_size_running(step))


def tend_ticket(step: RunStep, driver: Record | None, may_stop: bool = True) -> None:
    """For a run that waits or is under way: tells the queue how it fares, and does what the queue asks."""
    if (ticket := step.status.queue) is None:
        return
    if not step.settings.queueing:
        step.update(queue=None)
        return
    caps = _caps(step.observed, ticket.external)
    if ticket.driver and (names := tuple(sorted(caps))) != ticket.caps:
        # Quotas and policies come and go while a run has its ticket.
        step.update(queue=(ticket := replace(ticket, caps=names)))
    if driver and ticket.admitted:
        _follow(step, ticket, driver, caps, may_stop)
    _stay_queued(step, caps)


def keep_ticket_for_next_run(step: RunStep) -> None:
    """What the pods of the last run still hold, the quota counts by itself."""
    tend_ticket(step, None)
    if ticket := step.status.queue:
        step.update(queue=tickets.between_attempts(replace(ticket, permanent=step.is_permanent)))


def _stay_queued(step: RunStep, caps: Caps) -> None:
    """Another reason would restart the clock of the wait, so failing requests are told of under this one."""
    ticket = step.status.queue
    if not (ticket and ticket.driver and _queued_since(step)) or ticket.stage is not Stage.NO_DRIVER:
        return
    if step.waiting is None:
        step.wait_for(_QUEUED, tickets.why_queued(ticket, caps))
    elif step.waiting[0] in _OUTAGES and not ticket.admitted:
        cause, step.waiting = step.waiting[1], None
        step.wait_for(_QUEUED, f"{tickets.why_queued(ticket, caps)}; {cause}")


def _queued_since(step: RunStep) -> datetime | None:
    return wait.last_transition_time if (wait := step.stored_wait) and wait.reason == _QUEUED else None


def _follow(step: RunStep, ticket: Ticket, driver: Record, caps: Caps, may_stop: bool) -> None:
    ticket = _tended(step, ticket, driver)
    ticket = replace(ticket, permanent=step.is_permanent, retryable=step.would_be_retried)
    # With no caps left, it needs no ticket. A quota that comes back counts the run's pods by itself.
    complete = ticket.stage is Stage.WORKING and len(step.objects.executors) >= ticket.executors
    step.update(queue=None if complete and not caps else ticket)
    # A run that has ended keeps its own verdict (G2).
    if ticket.stop and may_stop and not driver.ending and step.has_read_driver():
        step.waiting = None
        fail(step, Reason.PREEMPTED, ticket.stop)
        step.warn("Preempted", ticket.stop)


def _tended(step: RunStep, ticket: Ticket, driver: Record) -> Ticket:
    """For a run with a driver: tells the queue how it fares, and gives up the executors that it must."""
    executors = step.objects.executors.values()
    if ticket.stage is Stage.WORKING or executors:
        ticket = replace(ticket, stage=Stage.WORKING, stop="")
    else:
        ticket = replace(ticket, stage=Stage.PENDING if driver.phase == "Pending" else Stage.RUNNING)
    if driver.deletion or driver.phase != "Running":
        return ticket
    keep = max(ticket.keep, ticket.executors)
    if ticket.keep_until and step.due(ticket.keep_until.timestamp(), "stop taking executors back"):
        message = f"The queue has taken back its executors beyond {keep}, which were not reserved"
        if ticket.keep:
            step.announce("ExecutorsTakenBack", message, warning=True)
        ticket = replace(ticket, keep=0, keep_until=None)
    elif ticket.keep:
        going = step.objects.asked_to_delete
        live = [each for each in executors if not (each.ending or each.deletion)]
        # Those that have done the least work go first, after any whose delete may have failed.
        live.sort(key=lambda each: (each.uid in going, each.phase != "Running", each.executor_id))
        if surplus := live[keep:]:
            remove(step, step.observed, surplus, step.teardown_rules)
    shapes = known.by_role if (known := step.observed.finding(PodShapes, driver.uid)) else {}
    if Role.DRIVER not in shapes:
        step.do(_read_shape(step, driver, driver, shapes))
    elif Role.EXECUTOR not in shapes and (pod := next((e for e in executors if not e.wanted_memory), None)):
        step.do(_read_shape(step, driver, pod, shapes))
    elif ticket.driver and ticket.executor:
        return tickets.with_real_pods(ticket, shapes[Role.DRIVER], shapes.get(Role.EXECUTOR))
    return ticket


def _read_shape(step: RunStep, driver: Record, pod: Record, known: _Shapes) -> Effect[PodShapes]:
    wire = yield from step.observed.read_object(pod.object_name)
    spec = msgspec.json.decode(wire.spec) if wire else None
    return PodShapes(driver.uid, known | {pod.role: shape_of({"spec": spec}) if spec else None})


def _caps(observed: ObservedRun, external: bool) -> Caps:
    if not observed.settings.queueing:
        return {}
    quotas = [] if external else [each for each in observed.rules.values() if isinstance(each, Quota)]
    caps = {f"quota {each.name}": each.hard for each in quotas if not each.deleted}
    caps |= {str(each): caps_of(each) for each in observed.spark_policies}
    # A quota that was just deleted is among them, with no amounts.
    deleted: Caps = {f"quota {each.name}": {} for each in quotas if each.deleted}
    return deleted | {name: hard for name, hard in caps.items() if hard}


def _is_external(inputs: RunInputs) -> bool:
    by_default = inputs.options.enable_batch_scheduler and inputs.options.default_batch_scheduler
    return bool(labels.KUEUE_QUEUE in inputs.labels or inputs.spec.get("batchScheduler") or by_default)


def _basis(step: RunStep) -> str:
    """A waiter draws its ticket anew when this changes, and keeps its age.

    It also changes now and then, in case the queue missed the ticket (G3). Those pauses double, so a long
    queue costs few writes. Jitter from the UID spreads the writes of a burst.
    """
    resource, policies = step.resource, step.observed.spark_policies
    waited = max(0.0, step.observed.now - since.timestamp()) if (since := _queued_since(step)) else 0.0
    jitter = 1 + zlib.crc32(resource.key.uid.encode()) / 2**32
    calls = int(waited / step.settings.recheck_interval / jitter).bit_length()
    fewest = step.options.get("min-executors")
    by_labels = group_of(resource.labels, policies), labels.KUEUE_QUEUE in resource.labels
    return tickets.digest((resource.spec_hash, fewest, [each.digest for each in policies], by_labels, calls))


def _ticket_for(step: RunStep, inputs: RunInputs, caps: Caps) -> Ticket:
    resource = step.resource
    since = datetime.fromtimestamp(int(resource.created_at if resource.is_new else step.observed.now), UTC)
    age = resource.status.queue or Ticket(since=since, order=resource.version)
    blank = replace(tickets.only_age(age), basis=_basis(step), external=_is_external(inputs))
    return tickets.sized(blank, inputs, step.settings.min_executors, caps)


def _size_running(step: RunStep) -> Effect[TicketDrawn | Unqueued]:
    observed, resource, identity = step.observed, step.resource, step.resource.recorded_identity
    try:
        inputs = yield from inputs_of(observed, resource, identity, policies_of_run(observed, resource) or [])
        if caps := _caps(observed, _is_external(inputs)):
            ticket = yield from tickets.measured(_ticket_for(step, inputs, caps), inputs)
            return TicketDrawn(resource.version, ticket)
    except RefusedError as error:
        if error.severity is Severity.PASSING:
            raise ApiError(503, error.message) from None
        yield Log("WARNING", f"The queue counts this run's pods as anyone else's: {error.message}")
    return Unqueued(identity.submission_id)
