"""Finds the one eviction that a pod's status hides.

A pod that is over its own limit of disk gets no DisruptionTarget, and the kubelet drops its reason if the
containers answer the signal by exiting with 0. Only the event, which comes before the signal, is left.
"""

from datetime import datetime

import msgspec

from ray_operator.core.effects import Call, Effect, Lane, Outcome, Verb, send
from ray_operator.model.kinds import Kind
from ray_operator.model.records import Record
from ray_operator.model.wire import Wire
from ray_operator.run.facts import EvictionRead
from ray_operator.run.observed import ObservedRun

_LONGEST_MESSAGE = 600


class _Event(Wire):
    reason: str = ""
    message: str = ""
    last_timestamp: datetime | None = None


class _Events(Wire):
    items: list[_Event] | None = None


def read_eviction(observed: ObservedRun, driver: Record) -> Effect[EvictionRead]:
    params = {"fieldSelector": f"involvedObject.uid={driver.uid}"}
    call = Call(Verb.LIST, Kind.EVENT, observed.key.namespace, params=params, lane=Lane.CLEANUP)
    result = yield from send(call)
    if result.outcome is Outcome.UNKNOWN:
        result.unwrap()
    events = () if result.error else msgspec.json.decode(result.body, type=_Events).items or ()
    ended_at = driver.ending.at if driver.ending else None
    # Both times are the node's. A later eviction stopped only sidecars.
    evictions = (
        f"Evicted: {each.message.strip()}"[:_LONGEST_MESSAGE]
        for each in events
        if each.reason == "Evicted" and ended_at and each.last_timestamp
        if each.last_timestamp.timestamp() <= ended_at
    )
    return EvictionRead(driver.uid, next(evictions, ""))
