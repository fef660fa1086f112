"""An application's side of the queue: it draws a ticket, waits until that is admitted, and gives it back."""

import hashlib
import re
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from ray_operator.controllers.application.inputs import inputs_of, invalid, options_of, policies_of_run
from ray_operator.controllers.application.observed import ObservedApplication
from ray_operator.controllers.application.states import FOLLOWING_DRIVER
from ray_operator.controllers.application.step import ApplicationStep
from ray_operator.core.effects import Call, Effect, Lane, Outcome, Verb, send
from ray_operator.core.messages import Event
from ray_operator.core.refusals import RefusedError, refused
from ray_operator.model import labels
from ray_operator.model.application import Application, control_from
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Internal, Kind, Manifest
from ray_operator.model.quota import ONE, RUNNING, Quota, caps_of, charge, in_words
from ray_operator.model.run import RunIdentity
from ray_operator.model.status import PodShape, State, Ticket
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.sizing import shape_of

_KEEP_THEIR_AGE = (State.SUCCEEDING, State.FAILING, State.SUBMISSION_FAILED, State.PENDING_RERUN)
_COMPUTED_PRIORITY = re.compile(r"priority admission controller computed (-?\d+)")


def caps_on(observed: ObservedApplication, application: Application) -> dict[str, dict[str, int]]:
    """By name. With none, the application does not pass through the queue."""
    if Internal.QUEUE in observed.policy.disabled or labels.KUEUE_QUEUE in application.labels:
        return {}
    caps = {f"quota {each.name}": each.hard for each in observed.rules.values() if isinstance(each, Quota)}
    caps |= {str(each): caps_of(each) for each in observed.spark_policies}
    return {name: hard for name, hard in caps.items() if hard}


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
    needs = charge(ticket.driver)
    needs.update(
        {name: each * ticket.executors for name, each in charge(ticket.executor or PodShape()).items()}
    )
    needs[RUNNING] = ONE
    capped = {name: amount for name, amount in needs.items() if any(name in hard for hard in caps.values())}
    # Nothing in these words changes as the queue moves, so nor does the status.
    words = ticket.note or f"it needs {in_words(capped) or 'room'} in {' and '.join(sorted(caps))}"
    step.wait_for("Queued", f"queued: {words}")
    step.forget_run()
    step.enter(State.SUBMITTED, f"queued: {words}", queue=ticket, submission_id="")
    return True


def pass_queue(observed: ObservedApplication, application: Application, inputs: RunInputs) -> Effect[bool]:
    """Whether a run of this size may start. If not, it has a new ticket for the next decision to store."""
    if not caps_on(observed, application) or _has_batch_scheduler(inputs):
        return True
    ticket, stored = _ticket_for(observed, application, inputs), application.status.queue
    if stored and stored.admitted and stored.size == ticket.size:
        return True
    ticket = yield from _with_overhead(observed, ticket, inputs)
    priority = yield from _priority(inputs.identity.namespace, inputs.sizing.pods["driver"])
    observed.submission.ticket = application.version, replace(ticket, priority=priority)
    return False


def count_as_admitted(step: ApplicationStep) -> None:
    """For a run that began before its namespace had a queue."""
    ticket, status = step.status.queue, step.status
    if (ticket and ticket.admitted) or step.observed.submission.unqueued == status.submission_id:
        return
    if drawn := _drawn(step):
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
    return _digest((application.spec_hash, options_of(observed, application).get("min-executors")))


def _ticket_for(observed: ObservedApplication, application: Application, inputs: RunInputs) -> Ticket:
    try:
        sizing = inputs.sizing
        executors = sizing.least_executors
    except InvalidApplicationError as error:
        raise invalid(inputs.blamed(error)) from None
    fewer = observed.policy.overridden(options_of(observed, application))[0].min_executors
    executors = executors if fewer is None else min(executors, fewer)
    driver, executor = shape_of(sizing.pods["driver"]), shape_of(sizing.pods["executor"])
    status = application.status
    since = application.created_at if status.state in (State.NEW, State.SUBMITTED) else observed.now
    age = status.queue or Ticket(since=datetime.fromtimestamp(int(since), UTC), order=application.version)
    return Ticket(
        since=age.since,
        order=age.order,
        basis=_basis(observed, application),
        size=_digest((driver, executor, executors)),
        driver=driver,
        executor=executor,
        executors=executors,
        permanent=control_from(inputs.spec).restart_policy.type == "Always",
    )


def _size_running(observed: ObservedApplication, application: Application) -> Effect[None]:
    status = application.status
    identity = RunIdentity(*application.key, status.run_number, status.submission_id, application.spec_hash)
    try:
        inputs = yield from inputs_of(
            observed, application, identity, policies_of_run(observed, application) or []
        )
        if not _has_batch_scheduler(inputs):
            ticket = yield from _with_overhead(observed, _ticket_for(observed, application, inputs), inputs)
            observed.submission.ticket = application.version, ticket
            return
    except RefusedError as error:
        observed.log(f"The queue counts this run's pods as anyone else's: {error.message}", "WARNING")
    observed.submission.unqueued = status.submission_id


def _priority(namespace: str, driver: Manifest) -> Effect[int]:
    """Reading a PriorityClass takes a cluster role, but a pod that misstates its value is told it."""
    if not driver["spec"].get("priorityClassName"):
        return 0
    body = msgspec.json.encode({**driver, "spec": {**driver["spec"], "priority": -(2**31)}})
    params = {"dryRun": "All", "fieldValidation": "Ignore"}
    error = (
        yield from send(Call(Verb.CREATE, Kind.POD, namespace, "", body, params, Lane.SUBMIT, True))
    ).error
    if error and (found := _COMPUTED_PRIORITY.search(error.message)):
        return int(found[1])
    # Any other refusal is one that the real pod will meet, and is told of then.
    if error and (failure := refused(error, "cannot learn the driver's priority")).reason not in (
        "Rejected",
        "QuotaExceeded",
    ):
        raise failure
    return 0


def _with_overhead(observed: ObservedApplication, ticket: Ticket, inputs: RunInputs) -> Effect[Ticket]:
    for role, pod in inputs.sizing.pods.items():
        if name := pod["spec"].get("runtimeClassName"):
            result = yield from send(Call(Verb.GET, Kind.RUNTIME_CLASS, "", str(name), lane=Lane.SUBMIT))
            if result.outcome is Outcome.REFUSED:
                message = f"The queue cannot count the overhead of RuntimeClass {name}: {result.error}"
                observed.report(Event("OverheadUnknown", message, warning=True))
            elif body := result.unwrap_if_found():
                overhead = msgspec.json.decode(body).get("overhead", {}).get("podFixed", {})
                ticket = replace(ticket, **{role: replace(getattr(ticket, role), overhead=overhead)})
    return ticket


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:12]
