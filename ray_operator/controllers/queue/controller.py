"""The declaration of the queue, and its decision.

An application's actor writes a ticket into its status and waits. The queue of its namespace admits it by
a conditional write to that ticket, which is then the reservation. So there is nothing else to store.
"""

from functools import partial
from typing import Any

import msgspec

from ray_operator.controllers.queue.admission import Verdict, verdicts
from ray_operator.controllers.queue.line import Member, entrant_from, may_have_ticket
from ray_operator.controllers.queue.observed import ObservedQueue
from ray_operator.core.controller import Controller, Permission, Source
from ray_operator.core.effects import Call, Effect, Lane, Outcome, Verb, list_each, send
from ray_operator.core.messages import Retry
from ray_operator.core.plan import Plan, Step
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Internal, Kind, Resource
from ray_operator.model.policy import CheckOptions, SparkPolicy, policy_from
from ray_operator.model.quota import limit_range_from, quota_from
from ray_operator.model.wire import Metadata, WireObject, decode_object

# While the queue moves, a word on who is next would be out of date as soon as it was written.
_NOTES_AFTER = 2.0
_SET_ASIDE_FOR = 30.0


def controller(
    default: SparkPolicy | None, check_options: CheckOptions | None, recheck: float, kinds: tuple[Kind, ...]
) -> Controller:
    """`check_options` is None where SparkPolicy is not served. `kinds` are those that draw tickets."""
    sources = [
        *(
            Source(kind, partial(entrant_from, kind=kind), _queue_of, may_move=True, keep=may_have_ticket)
            for kind in kinds
        ),
        Source(Kind.QUOTA, quota_from, _queue_of),
        Source(Kind.LIMIT_RANGE, limit_range_from, _queue_of),
    ]
    if check_options:
        sources.append(Source(Kind.POLICY, partial(policy_from, check_options), _queue_of))
    return Controller(
        Internal.QUEUE,
        lambda wire: None,
        partial(decide, recheck=recheck, kinds=kinds),
        partial(ObservedQueue, default),
        sources=tuple(sources),
        writes=(
            *(Permission(kind, ("patch",), "status") for kind in kinds),
            Permission(Kind.RUNTIME_CLASS, ("get",)),
        ),
        optional="The queue",
        status_fields=("queue",),
    )


def _queue_of(metadata: Metadata) -> Key:
    return Key(metadata.namespace, "", "")


def decide(observed: ObservedQueue, now: float, recheck: float, kinds: tuple[Kind, ...]) -> Plan:
    line = observed.line
    if not line.lanes:
        return Plan(finished=not (line.members or observed.rules or observed.watched))
    if not observed.listed:
        return Plan(effects=(_list(observed, kinds),))
    if observed.unanswered:
        return Plan(effects=(_send(observed, observed.unanswered),))
    step = Step(now)
    lasting, rises_at = observed.lasting(now)
    step.due(min(rises_at, *observed.set_aside.values(), now + recheck), "look again at who could ever fit")
    notes = dict.fromkeys(sorted(line.noted - observed.set_aside.keys()), "")
    for verdict in verdicts(line, lasting, observed.set_aside):
        if verdict.admit:
            return Plan(effects=(_admit(observed, verdict),))
        notes[verdict.member.entrant.uid] = verdict.note
    outdated = next((uid for uid, note in notes.items() if note != line.members[uid].ticket.note), None)
    if outdated and step.due(observed.moved_at + _NOTES_AFTER, "say what is short"):
        step.do(_send(observed, _patch(observed, line.members[outdated], {"note": notes[outdated] or None})))
    elif step.due(max(observed.moved_at, observed.rechecked_at) + recheck, "read the reservations again"):
        step.do(_recheck(observed))
    return Plan(None, (), tuple(step.effects), step.wake_at, step.wake_reason)


def _admit(observed: ObservedQueue, verdict: Verdict) -> Effect[None]:
    changes = {"admitted": True, "executors": verdict.executors or None, "note": verdict.note or None}
    observed.unanswered = _patch(observed, verdict.member, changes)
    yield from _send(observed, observed.unanswered)
    observed.moved_at = observed.now


def _patch(observed: ObservedQueue, member: Member, changes: dict[str, Any]) -> Call:
    entrant = member.entrant
    body = {
        "metadata": {"uid": entrant.uid, "resourceVersion": str(entrant.version)},
        "status": {"queue": changes},
    }
    return Call(
        Verb.PATCH_STATUS, entrant.kind, observed.key.namespace, entrant.name, msgspec.json.encode(body)
    )


def _send(observed: ObservedQueue, call: Call) -> Effect[None]:
    sent = msgspec.json.decode(call.body or b"")["metadata"]
    result = yield from send(call)
    if result.outcome in (Outcome.GONE, Outcome.CONFLICT):
        yield from _read(observed, call.kind, call.name, sent["uid"])
    elif result.outcome is Outcome.UNKNOWN:
        result.unwrap()
    observed.unanswered = None
    member = observed.line.members.get(sent["uid"])
    if member and str(member.entrant.version) == sent["resourceVersion"]:
        # One application, say behind a webhook, must not hold up the rest (G8).
        observed.set_aside[sent["uid"]] = observed.now + _SET_ASIDE_FOR
        observed.report(
            Retry("AdmissionRefused", f"cannot admit {call.name}: {result.error or 'nothing changed'}")
        )


def _read(observed: ObservedQueue, kind: Resource, name: str, uid: str) -> Effect[None]:
    body = (yield from send(Call(Verb.GET, kind, observed.key.namespace, name))).unwrap_if_found()
    if not body or decode_object(body).metadata.uid != uid:
        observed.line.remove(uid)
        observed.revision += 1


def _recheck(observed: ObservedQueue) -> Effect[None]:
    """Makes up for a lost event, which would keep a reservation for ever (G3)."""
    for member in list(observed.line.admitted.values()):
        yield from _read(observed, member.entrant.kind, member.entrant.name, member.entrant.uid)
    observed.rechecked_at = observed.now


def _list(observed: ObservedQueue, kinds: tuple[Kind, ...]) -> Effect[None]:
    """Once, since the watch may not show all that the last leader admitted."""
    for kind in kinds:

        def take(wire: WireObject, kind: Kind = kind) -> None:
            if may_have_ticket(wire) or wire.metadata.uid in observed.line.members:
                observed.learn_entrant(entrant_from(wire, kind))

        yield from list_each(Call(Verb.LIST, kind, observed.key.namespace, lane=Lane.SUBMIT), take)
    observed.listed = True
