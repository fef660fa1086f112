"""A run's ticket for the queue: its size, when it must be drawn anew, and the words for its wait."""

import hashlib
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from ray_operator.engine.effects import Effect
from ray_operator.model.quota import ONE, RUNNING, charge, group_of, in_words
from ray_operator.model.status.ticket import PodShape, Stage, Ticket
from ray_operator.run.admit import sizes
from ray_operator.run.builder import refusing_invalid
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.sizing import shape_of

# By the name of a quota or a policy.
Caps = dict[str, dict[str, int]]

_SPARKS_MOST_EXECUTORS = 2**31 - 1


def sized(ticket: Ticket, inputs: RunInputs, fewest: int | None, caps: Caps) -> Ticket:
    """By the pods as they are built. `fewest` is the option min-executors."""
    with refusing_invalid():
        sizing = inputs.sizing
        most = executors = sizing.least_executors
        if sizing.maximum_key:
            most = sizing.counts.get(sizing.maximum_key, _SPARKS_MOST_EXECUTORS)
        of_driver, of_executor = sizes.objects_of_driver(inputs), sizes.objects_of_executor(inputs)
    executors = executors if fewest is None else min(executors, max(fewest, 1))
    driver, executor = shape_of(sizing.pods["driver"]), shape_of(sizing.pods["executor"])
    # A reservation stays good for as long as this does. What Spark is told depends on a policy's caps.
    told = [(most, caps[str(each)]) for each in inputs.policies if str(each) in caps]
    return replace(
        ticket,
        size=digest((driver, executor, executors, *told)),
        driver=replace(driver, charges=of_driver),
        executor=replace(executor, charges=of_executor),
        executors=executors,
        least=0 if fewest is None else executors,
        most=most,
        caps=tuple(sorted(caps)),
        group=group_of(inputs.labels, inputs.policies),
    )


def next_ticket(
    stored: Ticket | None, blank: Ticket, inputs: RunInputs, caps: Caps, blocked_by: str
) -> Effect[Ticket | None]:
    """None if the run may create its driver. `blocked_by` is why its last try failed, if it did."""
    if not (stored and stored.size == blank.size and stored.external == blank.external):
        return (yield from sizes.measured(blank, inputs))
    if stored.admitted and is_lent(stored) and blocked_by not in ("", "QuotaExceeded"):
        # Something else blocks it, so it tries first. If that works, the pod goes and the run queues.
        return None
    holds = stored.admitted and not is_lent(stored)
    if holds and stored.measured:
        return None
    # What a full quota has said before still holds.
    ticket = yield from sizes.measured(replace(blank, driver=stored.driver, executor=stored.executor), inputs)
    if holds and not sizes.needs_more(ticket, stored, {name for hard in caps.values() for name in hard}):
        return None
    return replace(
        ticket,
        note="" if stored.admitted else stored.note,
        next_since=stored.next_since,
        passed=stored.passed,
        # A run that has already waited for queue_patience does not wait that long again.
        overtaken=max(stored.overtaken, int(holds and stored.executors < blank.executors)),
        overtaken_at=stored.overtaken_at,
    )


def is_lent(ticket: Ticket | None) -> bool:
    """Whether its room has been lent to others. It must then queue again before it records a driver."""
    return bool(ticket and ticket.lent_above is not None)


def only_age(ticket: Ticket) -> Ticket:
    return Ticket(since=ticket.since, order=ticket.order)


def between_attempts(ticket: Ticket) -> Ticket:
    """A run that is meant to last keeps its room, unless the queue has stopped it to get that."""
    if not (ticket.admitted and ticket.permanent) or ticket.stop:
        return only_age(ticket)
    return replace(ticket, stage=Stage.NO_DRIVER, keep=0, keep_until=None)


def why_queued(ticket: Ticket, caps: Mapping[str, Mapping[str, int]]) -> str:
    """Nothing in these words changes as the queue moves, so nor does the status."""
    needs, of_executor = charge(ticket.driver or PodShape()), charge(ticket.executor or PodShape())
    needs.update({name: each * ticket.executors for name, each in of_executor.items()})
    needs[RUNNING] = ONE
    names = sorted(name for name, hard in caps.items() if hard)
    if not names:
        return "queued: its quota or cap is gone, and it starts shortly unless that is replaced"
    capped = {name: each for name, each in needs.items() if any(name in caps[cap] for cap in names)}
    return "queued: " + (ticket.note or f"it needs {in_words(capped) or 'room'} in {' and '.join(names)}")


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:12]
