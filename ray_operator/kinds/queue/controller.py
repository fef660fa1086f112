"""The declaration of the queue, and its decision.

A run's actor writes a ticket into its status and waits. The queue of its namespace admits it by a
conditional write to that ticket, which is then the reservation. So there is nothing else to store.
"""

from datetime import datetime
from functools import partial
from typing import Any

import msgspec

from ray_operator.engine.controller import Controller, Permission, Source
from ray_operator.engine.effects import Call, Effect, Lane, Outcome, Verb, list_each, send
from ray_operator.engine.observed import Rechecked
from ray_operator.engine.plan import Plan
from ray_operator.kinds.queue.admission import review_line
from ray_operator.kinds.queue.cycle import Change, Cycle
from ray_operator.kinds.queue.members import QueueEntry, entry_from, may_have_ticket
from ray_operator.kinds.queue.observed import (
    EntrySeen,
    ListEnded,
    ObservedQueue,
    QueuePlan,
    RuleName,
    WriteRefused,
)
from ray_operator.kinds.queue.reservations import review_reservations
from ray_operator.kinds.queue.state import RULES
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Resource
from ray_operator.model.quota import replacement_grace
from ray_operator.model.run import LABEL_SCHEMES
from ray_operator.model.status.ticket import Ticket
from ray_operator.model.wire import Metadata, WireObject, decode_object
from ray_operator.run.settings import RunSettings

# Every kind that keeps a run draws tickets.
_KINDS = tuple(LABEL_SCHEMES)
# How old direct reads may be when they are the grounds for stopping a driver.
_MAX_READ_AGE = 5.0
_STORED_NAMES = {each.name: each.encode_name for each in msgspec.structs.fields(Ticket)}


class Internal(Resource):
    """The queue has a controller, but no resource in the API server."""

    QUEUE = "Queue", "", "queues"


def controller(settings: RunSettings) -> Controller | None:
    if not settings.queueing:
        return None
    runs = (
        Source(
            kind, partial(entry_from, kind=kind), _queue_of, _is_urgent, may_move=True, keep=may_have_ticket
        )
        for kind in _KINDS
    )
    rules = (Source(kind, parse, _queue_of, lambda *_: False) for kind, parse in RULES.items())
    return Controller(
        Internal.QUEUE,
        lambda wire: None,
        partial(decide, settings=settings),
        partial(ObservedQueue, settings.default_policy),
        sources=(*runs, *rules),
        writes=tuple(Permission(kind, ("patch",), "status") for kind in _KINDS),
    )


def _queue_of(metadata: Metadata) -> Key:
    return Key(metadata.namespace, "", "")


def _is_urgent(entry: QueueEntry, _last: QueueEntry | None) -> bool:
    """An admitted run's status changes with every pod, so those events are batched."""
    return not (entry.ticket and entry.ticket.admitted)


def decide(observed: ObservedQueue, now: float, settings: RunSettings) -> Plan:
    line = observed.line
    if observed.missing:
        until = max(observed.missing.values()) + replacement_grace(settings.queue_patience)
        if now < until:
            return Plan(wake_at=until, wake_reason="give up on a deleted quota")
    if not line.members:
        return QueuePlan(finished=not (observed.rules or observed.watched))
    cycle = Cycle(line, observed.skipped, observed.memory, now, settings.queue_patience)
    # Clearing `offered` changes the version, so an admission that is still in flight will conflict.
    for uid in sorted(line.offered - observed.skipped.keys()):
        cycle.change(line.members[uid], offered=False)
    review_reservations(cycle)
    review_line(cycle)
    changes = cycle.changes_due or _outdated_notes(cycle)
    if observed.skipped:
        cycle.due(min(observed.skipped.values()), "write a refused ticket again")
    if (changes or line.sections) and not observed.listed:
        return Plan(effects=(_list(observed),))
    if any("stop" in each.fields for each in changes) and now > observed.rechecked_at + _MAX_READ_AGE:
        return Plan(effects=(_recheck(observed),))
    if changes and changes[0].gives_room and (unknown := observed.unknown_caps(changes[0].member.ticket)):
        return Plan(effects=(_read_rules(observed, unknown),))
    waits = line.sections or any(each.grows for each in cycle.unsettled)
    recheck_at = max(observed.moved_at, observed.rechecked_at) + settings.recheck_interval
    if changes:
        cycle.do(_apply(observed, changes))
    elif waits and cycle.due(recheck_at, "read the reservations and caps again"):
        cycle.do(_recheck(observed))
    return QueuePlan(None, (), tuple(cycle.effects), cycle.wake_at, cycle.wake_reason, False, cycle.memory)


def _outdated_notes(cycle: Cycle) -> list[Change]:
    """At most one write, so that notes never delay an admission."""
    for uid, notes in sorted(cycle.notes.items()):
        member = cycle.line.members[uid]
        differs = any(
            _compared(getattr(member.ticket, name)) != _compared(each) for name, each in notes.items()
        )
        if differs and uid not in cycle.skipped:
            return [Change(member, notes)]
    return []


def _compared(value: object) -> object:
    """All times compare equal, so that a timer is stored once even if a new actor restarts it."""
    return isinstance(value, datetime) or value or None


def _apply(observed: ObservedQueue, changes: list[Change]) -> Effect[None]:
    for change in changes:
        entry: QueueEntry | None = change.member.entry
        fields = change.fields
        if entry and change.gives_room:
            # Flag the ticket first, so that a successor can find and cancel a grant that is in flight.
            entry = yield from _write(observed, entry, {"offered": True})
            fields = fields | {"offered": False}
        if not (entry and (yield from _write(observed, entry, fields))):
            return


def _write(observed: ObservedQueue, entry: QueueEntry, fields: dict[str, Any]) -> Effect[QueueEntry | None]:
    """Patches a ticket. Returns the run as it is now stored, or None if the write failed."""
    body = {
        "metadata": {"uid": entry.uid, "resourceVersion": str(entry.version)},
        "status": {"queue": {_STORED_NAMES[name]: _stored(name, each) for name, each in fields.items()}},
    }
    result = yield from send(
        Call(Verb.PATCH_STATUS, entry.kind, observed.key.namespace, entry.name, msgspec.json.encode(body))
    )
    if result.outcome in (Outcome.GONE, Outcome.CONFLICT):
        yield from _read(observed, entry)
    elif result.outcome is Outcome.UNKNOWN:
        result.unwrap()
    member = observed.line.members.get(entry.uid)
    if member and member.entry.version == entry.version:
        yield WriteRefused(entry, str(result.error or "nothing changed"))
        return None
    return member.entry if member and not result.error else None


def _stored(name: str, value: object) -> object:
    """Writes a default as null, which removes the field, since the run's actor omits defaults too."""
    return value if name in ("limit", "lent_above") else value or None


def _read(observed: ObservedQueue, entry: QueueEntry) -> Effect[None]:
    call = Call(Verb.GET, entry.kind, observed.key.namespace, entry.name)
    body = (yield from send(call)).unwrap_if_found()
    if not body or decode_object(body).metadata.uid != entry.uid:
        yield EntrySeen(msgspec.structs.replace(entry, ticket=None))


def _recheck(observed: ObservedQueue) -> Effect[Rechecked]:
    """Makes up for a lost event, which would keep a reservation or a cap for ever (G3)."""
    for member in list(observed.line.admitted.values()):
        yield from _read(observed, member.entry)
    yield from _read_rules(observed, list(observed.rules))
    return Rechecked()


def _read_rules(observed: ObservedQueue, names: list[RuleName]) -> Effect[None]:
    for kind, name in names:
        (yield from send(Call(Verb.GET, kind, observed.key.namespace, name))).unwrap_if_found()


def _list(observed: ObservedQueue) -> Effect[ListEnded]:
    """Lists the runs once, since the watch may not yet show all that the last leader admitted."""
    for kind in _KINDS:

        def take(wire: WireObject, kind: Resource = kind) -> EntrySeen | None:
            matters = may_have_ticket(wire) or wire.metadata.uid in observed.line.members
            return EntrySeen(entry_from(wire, kind)) if matters else None

        yield from list_each(Call(Verb.LIST, kind, observed.key.namespace, lane=Lane.SUBMIT), take)
    return ListEnded()
