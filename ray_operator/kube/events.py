"""Kubernetes events, written in the background. Under overload the busiest namespace loses its oldest."""

import asyncio
import time
from collections.abc import Callable
from datetime import UTC, datetime

import msgspec
from loguru import logger

from ray_operator.engine.effects import Call, Lane, Verb
from ray_operator.engine.fair_queue import FairWorkers, Turn
from ray_operator.engine.interfaces import Api
from ray_operator.engine.messages import Event
from ray_operator.model.errors import ApiError
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Kind, Resource

_MOST_QUEUED = 10_000
_WRITERS = 4
_LONGEST_MESSAGE = 1024
_BURST_POLL = 0.25


class EventRecorder:
    def __init__(self, api: Api, is_in_burst: Callable[[str], bool] = lambda _: False) -> None:
        self.dropped = 0
        self._is_in_burst = is_in_burst
        self._api = api
        self._writers = FairWorkers(_WRITERS, self._write)
        self._last_stamp = 0

    @property
    def backlog(self) -> int:
        return len(self._writers.queue)

    def record(self, kind: Resource, key: Key, event: Event) -> None:
        if self.backlog >= _MOST_QUEUED:
            self._writers.queue.shed()
            self.dropped += 1
        # The stamp makes the event's name unique, and keeps events of the same second in order.
        self._last_stamp = max(time.time_ns(), self._last_stamp + 1)
        self._writers.put(key.namespace, "", [(kind, key, event, self._last_stamp)])

    async def flush(self, timeout: float) -> None:
        if self._writers.tasks:
            await asyncio.wait(self._writers.tasks, timeout=timeout)

    async def _write(self, turn: Turn[tuple[Resource, Key, Event, int]]) -> None:
        kind, key, event, stamp = turn.item
        # Events are a third of a burst's writes, and no driver waits for them. None is lost to this delay.
        while self._is_in_burst(key.namespace) and self.backlog < _MOST_QUEUED / 2:
            await asyncio.sleep(_BURST_POLL)
        at = datetime.fromtimestamp(stamp // 10**9, UTC)
        manifest = {
            "apiVersion": "v1",
            "kind": Kind.EVENT,
            "metadata": {"name": f"{key.name[:200].rstrip('.-')}.{stamp:x}"},
            "involvedObject": {"apiVersion": kind.api_version, "kind": kind, **key._asdict()},
            "type": "Warning" if event.warning else "Normal",
            "reason": event.reason,
            "message": event.message[:_LONGEST_MESSAGE],
            "source": {"component": "ray-operator"},
            "firstTimestamp": at,
            "lastTimestamp": at,
            "count": 1,
        }
        body = msgspec.json.encode(manifest)
        try:
            await self._api.call(
                Call(Verb.CREATE, Kind.EVENT, key.namespace, "", body, {}, Lane.EVENTS, True)
            )
        except ApiError as error:
            self.dropped += 1
            logger.bind(application=str(key)).debug("Dropped event {}: {}", event.reason, error)
