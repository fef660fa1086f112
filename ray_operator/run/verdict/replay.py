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
    search = _Search(observed.key.namespace, name, recorded)
    return Replayed(observed.recorded_run, (yield from search.last_state(since)))


class _Search:
    def __init__(self, namespace: str, name: str, recorded: Recorded) -> None:
        self._namespace, self._name, self._recorded = namespace, name, recorded
        # Its states on either side of its end, where they are in reach.
        self._before: Record | None = None
        self._ended: Record | None = None

    def last_state(self, since: int) -> Effect[Record | None]:
        now = yield from self._list({})
        if now.error:
            return None
        low, high = since, int(decode_page(now.body).metadata.resource_version)
        if 0 < low < high and (yield from self._is_over(low)):
            return self._ended
        stride = 1
        while not low and stride < high:
            # It was absent before its creation too, so go back by steps that seldom leap over its life.
            if (yield from self._is_over(high - stride)):
                high, stride = high - stride, stride * 2
            else:
                low = high - stride
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if (yield from self._is_over(middle)) else (middle, high)
        if self._ended and self._before:
            self._ended.follow(self._before)
        return self._ended or self._before

    def _is_over(self, version: int) -> Effect[bool]:
        result = yield from self._list({"resourceVersion": str(version), "resourceVersionMatch": "Exact"})
        if result.error:
            # That version has been compacted away, and so have all before it.
            self._before = None
            return False
        pods = (record_from(Kind.POD, each) for each in decode_page(result.body).items or ())
        if (pod := next(filter(self._recorded, pods), None)) is None:
            # Absent before a version at which it has ended, it had yet to be created.
            return self._ended is None
        if pod.ending and pod.ending.final:
            self._ended = pod
            return True
        self._before = pod
        return False

    def _list(self, params: dict[str, str]) -> Effect[Result]:
        params = params | {"fieldSelector": f"metadata.name={self._name}"}
        result = yield from send(Call(Verb.LIST, Kind.POD, self._namespace, params=params, lane=Lane.CLEANUP))
        if result.outcome is Outcome.UNKNOWN:
            result.unwrap()
        return result
