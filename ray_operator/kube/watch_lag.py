"""How far a watch is behind: the age of the oldest write of ours that it has not delivered."""

import time
from collections import deque
from typing import Any, NamedTuple

from ray_operator.kube.watch import Phase, Watch
from ray_operator.model.wire import decode_object

_SAMPLE_INTERVAL = 0.25
_MOST_AWAITED = 4096


class _Write(NamedTuple):
    version: int
    at: float
    lists: int


class WatchLag:
    """Samples our own writes, so it compares no clocks and adds no work for each watch event."""

    def __init__(self, watch: Watch[Any]) -> None:
        self._watch = watch
        self._awaited: deque[_Write] = deque()

    def written(self, response: bytes) -> None:
        now = time.monotonic()
        self._forget_delivered()
        awaited = self._awaited
        if awaited and (now < awaited[-1].at + _SAMPLE_INTERVAL or len(awaited) == _MOST_AWAITED):
            return
        version = decode_object(response).metadata.resource_version
        if version.isdecimal():
            awaited.append(_Write(int(version), now, self._watch.lists))

    def seconds(self) -> float:
        self._forget_delivered()
        return time.monotonic() - self._awaited[0].at if self._awaited else 0.0

    def _forget_delivered(self) -> None:
        watch, awaited = self._watch, self._awaited
        if watch.phase is not Phase.LISTING and watch.version.isdecimal():
            # A later list covers a write too, even if a restore of etcd has set the versions back.
            while awaited and (awaited[0].version <= int(watch.version) or awaited[0].lists < watch.lists):
                awaited.popleft()
