"""What goes on a ticket for the queue, whichever kind draws it."""

import hashlib
import re
import zlib
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from ray_operator.core.creation import invalid
from ray_operator.core.effects import Call, Effect, Lane, Outcome, Verb, send
from ray_operator.core.messages import Event
from ray_operator.core.observed import Observed
from ray_operator.core.refusals import refused
from ray_operator.model.conditions import WAITING
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.policy import SparkPolicy
from ray_operator.model.quota import ONE, RUNNING, Quota, caps_of, charge, in_words
from ray_operator.model.status import Condition, PodShape, Ticket, find_condition
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.sizing import shape_of

# By the name of a quota or a policy.
Caps = dict[str, dict[str, int]]

_COMPUTED_PRIORITY = re.compile(r"priority admission controller computed (-?\d+)")


def caps_among(rules: Iterable[object], policies: Iterable[SparkPolicy]) -> Caps:
    caps = {f"quota {each.name}": each.hard for each in rules if isinstance(each, Quota)}
    caps |= {str(each): caps_of(each) for each in policies}
    return {name: hard for name, hard in caps.items() if hard}


def sized(ticket: Ticket, inputs: RunInputs, fewer: int | None) -> Ticket:
    try:
        sizing = inputs.sizing
        executors = sizing.least_executors
    except InvalidApplicationError as error:
        raise invalid(inputs.blamed(error)) from None
    executors = executors if fewer is None else min(executors, fewer)
    driver, executor = shape_of(sizing.pods["driver"]), shape_of(sizing.pods["executor"])
    size = digest((driver, executor, executors))
    return replace(ticket, size=size, driver=driver, executor=executor, executors=executors)


def reminders(conditions: tuple[Condition, ...], uid: str, now: float, interval: float) -> int:
    """How often a waiter should have rewritten its ticket by now, in case the queue missed it (G3).

    The pauses double, so a long queue costs few writes. Jitter from the UID spreads those of a burst.
    """
    wait = find_condition(conditions, WAITING)
    if not (wait and wait.status == "True" and wait.reason == "Queued"):
        return 0
    waited = max(0.0, now - wait.last_transition_time.timestamp())
    return int(waited / interval / (1 + zlib.crc32(uid.encode()) / 2**32)).bit_length()


def why_queued(ticket: Ticket, caps: Caps) -> str:
    """Nothing in these words changes as the queue moves, so nor does the status."""
    needs = charge(ticket.driver or PodShape())
    needs.update(
        {name: each * ticket.executors for name, each in charge(ticket.executor or PodShape()).items()}
    )
    needs[RUNNING] = ONE
    capped = {name: amount for name, amount in needs.items() if any(name in hard for hard in caps.values())}
    return "queued: " + (
        ticket.note or f"it needs {in_words(capped) or 'room'} in {' and '.join(sorted(caps))}"
    )


def priority_of(namespace: str, driver: Manifest) -> Effect[int]:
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


def with_overhead(observed: Observed[Any], ticket: Ticket, inputs: RunInputs) -> Effect[Ticket]:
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


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:12]
