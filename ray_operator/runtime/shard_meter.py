"""Reads the metrics of one shard, as plain numbers."""

import asyncio
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ray_operator.core.effects import Call, Verb
from ray_operator.core.placement import DEDICATED, PACKED
from ray_operator.engine.manager import Manager
from ray_operator.engine.router import Entry
from ray_operator.kube.events import EventRecorder
from ray_operator.kube.gateway import Gateway
from ray_operator.kube.watch import Watch
from ray_operator.kube.watch_lag import WatchLag
from ray_operator.metrics import measures
from ray_operator.metrics.applications import ApplicationMetrics
from ray_operator.metrics.measures import Samples
from ray_operator.metrics.schedules import ScheduleMetrics
from ray_operator.metrics.servers import ServerMetrics
from ray_operator.model.kinds import Kind, Resource


@dataclass(frozen=True, slots=True)
class Reading:
    # Totals count from the start of this process.
    process: str
    ready: bool
    totals: Samples
    shard_gauges: Samples | None = None
    # None unless the shard runs its applications.
    application_gauges: Samples | None = None


class ShardMeter:
    def __init__(
        self,
        index: int,
        labels: tuple[str, ...],
        local_zone: str,
        manager: Manager,
        gateway: Gateway,
        events: EventRecorder,
        watches: Mapping[str | None, Mapping[Resource, Watch[Any]]],
    ) -> None:
        self._process = uuid.uuid4().hex
        self._shard = str(index)
        self._manager = manager
        self._gateway = gateway
        self._events = events
        self._watches = {
            (namespace, kind): watch for namespace, group in watches.items() for kind, watch in group.items()
        }
        self._lags = {key: WatchLag(watch) for key, watch in self._watches.items()}
        self._applications = ApplicationMetrics(labels, manager.serves)
        self._router = manager.routers[Kind.APPLICATION]
        self._router.before_change = self._applications.application_changed
        self._schedules = ScheduleMetrics(local_zone, manager.serves)
        manager.routers[Kind.SCHEDULE].before_change = self._schedules.schedule_changed
        self._servers = ServerMetrics(manager.serves)
        self._server_router = manager.routers.get(Kind.CONNECT)
        if self._server_router is not None:
            self._server_router.before_change = self._servers.server_changed
        gateway.on_answer = self._answered

    def read(self, ready: bool, with_gauges: bool) -> Reading:
        if not with_gauges:
            return Reading(self._process, ready, self._totals())
        manager = self._manager
        served = [each for key, each in self._router.entries.items() if manager.serves(key.namespace)]
        of_applications = self._applications.gauges(served) if manager.running else None
        if of_applications:
            self._schedules.add_gauges(manager.routers[Kind.SCHEDULE].entries.values(), of_applications)
            if self._server_router is not None:
                self._servers.add_gauges(self._server_router.entries.values(), of_applications, time.time())
        return Reading(self._process, ready, self._totals(), self._gauges(served), of_applications)

    def _answered(self, call: Call, response: bytes) -> None:
        # Other writes may be to objects that no watch selects.
        if call.verb in (Verb.CREATE, Verb.UPDATE_STATUS) and (
            lag := self._lags.get((None, call.kind)) or self._lags.get((call.namespace, call.kind))
        ):
            lag.written(response)

    def _totals(self) -> Samples:
        totals = Samples()
        totals.values.update(self._applications.totals.values)
        totals.values.update(self._schedules.totals.values)
        totals.values.update(self._servers.totals.values)
        totals.add(measures.EVENTS_DROPPED, (), self._events.dropped)
        for (verb, resource, code), count in self._gateway.requests.items():
            totals.add(measures.API_REQUESTS, (str(verb), resource, str(code)), count)
        for (kind, reason), count in self._manager.retries.items():
            totals.add(measures.RETRIES, (kind.plural, reason), count)
        for (_, kind), watch in self._watches.items():
            totals.add(measures.WATCH_EVENTS, (self._shard, kind.plural), watch.events)
            totals.add(measures.WATCH_LISTS, (self._shard, kind.plural), watch.lists)
        return totals

    def _gauges(self, served: list[Entry]) -> Samples:
        gauges, manager, shard = Samples(), self._manager, (self._shard,)
        placements = manager.placements(Kind.APPLICATION)
        for placement in (PACKED, DEDICATED):
            gauges.add(measures.ACTORS, (*shard, placement), placements[placement])
        gauges.add(measures.TASKS, shard, len(asyncio.all_tasks()))
        gauges.add(measures.CLEANUP_BACKLOG, shard, manager.deleter.backlog)
        gauges.add(measures.MAILBOX_DEPTH, shard, sum(entry.mailbox.depth for entry in served))
        for key, watch in self._watches.items():
            labels = (*shard, key[1].plural)
            gauges.raise_to(measures.WATCH_LAG, labels, self._lags[key].seconds())
            gauges.raise_to(measures.WATCH_SILENCE, labels, time.monotonic() - watch.heard_at)
        return gauges
