"""Finds how a driver ended that was removed while nobody watched.

The API server can list a pod as it was at any version of the last few minutes. So a binary search finds the
first version at which the driver had ended or was gone. Unlike a watch, it outlasts a restart of the server.
"""

from collections.abc import Callable

from ray_operator.engine.effects import Call, Effect, Lane, Outcome, Result, Verb, send
from ray_operator.model.kinds import Kind
from ray_operator.model.pods.records import Record, record_from
from ray_operator.model.wire import decode_page
from ray_operator.run.facts import Finding
from ray_operator.run.observed import ObservedRun

Recorded = Callable[[Record], Record | None]


class Replayed(Finding, frozen=True):
    # Its last state, if the API server remembers that.
    driver: Record | None


def replay_end(observed: ObservedRun, name: str, since: int, recorded: Recorded) -> Effect[Replayed]:
    """The pod existed at the version `since`, or that is 0. `recorded` knows it from a namesake."""
    # Its states on either side of its end, where they are in reach.
    before: Record | None = None
    ended: Record | None = None

    def is_over(version: int) -> Effect[bool]:
        nonlocal before, ended
        exact = {"resourceVersion": str(version), "resourceVersionMatch": "Exact"}
        if (result := (yield from _list(observed, name, exact))).error:
            # That version has been compacted away, and so have all before it.
            before = None
            return False
        pods = (record_from(Kind.POD, each) for each in decode_page(result.body).items or ())
        if (pod := next(filter(recorded, pods), None)) is None:
            # Absent before a version at which it has ended, it had yet to be created.
            return ended is None
        if pod.ending and pod.ending.final:
            ended = pod
            return True
        before = pod
        return False

    run, now = observed.recorded_run, (yield from _list(observed, name, {}))
    if now.error:
        return Replayed(run, None)
    low, high = since, int(decode_page(now.body).metadata.resource_version)
    if 0 < low < high and (yield from is_over(low)):
        return Replayed(run, ended)
    stride = 1
    while not low and stride < high:
        # It was absent before its creation too, so go back by steps that seldom leap over its life.
        if (yield from is_over(high - stride)):
            high, stride = high - stride, stride * 2
        else:
            low = high - stride
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if (yield from is_over(middle)) else (middle, high)
    if ended and before:
        ended.follow(before)
    return Replayed(run, ended or before)


def _list(observed: ObservedRun, name: str, params: dict[str, str]) -> Effect[Result]:
    params = params | {"fieldSelector": f"metadata.name={name}"}
    call = Call(Verb.LIST, Kind.POD, observed.key.namespace, params=params, lane=Lane.CLEANUP)
    if (result := (yield from send(call))).outcome is Outcome.UNKNOWN:
        result.unwrap()
    return result
