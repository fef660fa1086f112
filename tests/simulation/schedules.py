"""Schedules in virtual time: real managers, feeds and actors in two shards, over a network that misbehaves.

Applications get no actor here. A run counts as started when a shard's feed passes it on to one.
"""

import asyncio
import logging
import random
from collections.abc import Iterator
from contextlib import contextmanager

from ray_operator.engine.feeds import feeds_of
from ray_operator.engine.manager import Manager
from ray_operator.engine.router import Router
from ray_operator.kinds.registry import declared
from ray_operator.kube.feeds import Share
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.run.settings import RunSettings
from tests.simulation.api_server import CLUSTER, USER, ApiServer, Stored
from tests.simulation.logs import logging_to
from tests.simulation.network import Network
from tests.support.applications import merged, scheduled_application
from tests.support.virtual_time import VirtualLoop

NAME = "report"
_SHARDS = 2
_POLL = 0.1


class Shard:
    def __init__(self, world: "ScheduleWorld", index: int) -> None:
        self.stalled: set[Kind] = set()
        applications, schedules = declared(RunSettings())[:2]
        self.manager = Manager([schedules], self, world, clock=world.loop.wall_time)
        self._world = world
        self._cursors: dict[Kind, int] = {}
        routers = [Router(applications, self._start_run), *self.manager.routers.values()]
        feeds = feeds_of(routers, Share(index, _SHARDS).holds, None)
        self._feeds = {kind: feeds[kind].feed for kind in (Kind.SCHEDULE, Kind.APPLICATION)}
        for kind in self._feeds:
            self.relist(kind)
        self.manager.start()

    async def call(self, call, requester=""):
        return await self._world.network.send(call)

    def _start_run(self, router, entry):
        if entry.key.name not in self._world.started:
            self._world.started.append(entry.key.name)

    def relist(self, kind: Kind) -> None:
        feed, server = self._feeds[kind], self._world.server
        self._cursors[kind] = len(server.changes)
        feed.replace([item for each in server.all(kind) if (item := feed.slim(each.wire))])

    def deliver(self) -> None:
        changes = self._world.server.changes
        for kind, feed in self._feeds.items():
            if kind not in self.stalled:
                pending, self._cursors[kind] = changes[self._cursors[kind] :], len(changes)
                for change in pending:
                    if change.new.kind is kind and (item := feed.slim(change.new.wire)):
                        feed.apply(item, change.removed)


class ScheduleWorld:
    def __init__(self, loop: VirtualLoop) -> None:
        self.loop = loop
        self.server = ApiServer(loop.wall_time)
        self.network = Network(loop, self.server)
        self.shards: list[Shard] = []
        self.started: list[str] = []
        self.notices: list[str] = []
        self.errors: list[str] = []
        self.server.listeners.append(lambda _: loop.call_later(_POLL, self.deliver))

    def record(self, kind, key, notice) -> None:
        self.notices.append(notice.reason)

    def deliver(self) -> None:
        for shard in self.shards:
            shard.deliver()

    def act(self, action, *arguments) -> None:
        async def on_the_loop():
            action(*arguments)

        self.loop.run_until_complete(on_the_loop())

    def run(self, seconds: float = 1.0) -> None:
        self.loop.run_until_complete(asyncio.sleep(seconds))
        assert not self.errors, self.errors[0]

    def start(self) -> None:
        """Any operator that runs already stays, as a deposed leader that does not know it."""
        self.act(lambda: self.shards.extend([Shard(self, index) for index in range(_SHARDS)]))

    def crash(self) -> None:
        """May be called on the loop or off it."""
        shards, self.shards = self.shards, []
        for shard in shards:
            shard.manager.halt()

    def create(self, schedule="* * * * *", name=NAME, metadata=None, **spec) -> Stored:
        manifest = merged(scheduled_application(name, schedule, **spec), {"metadata": metadata or {}})
        created = self.server.create(manifest, USER)
        self.run()
        return created

    def edit(self, **spec) -> None:
        self.server.patch(self.schedule, {"spec": spec}, USER)

    def run_now(self, token: str) -> None:
        self.server.patch(
            self.schedule, {"metadata": {"annotations": {labels.OURS + "run-now": token}}}, USER
        )

    def finish(self, name: str, state="COMPLETED") -> None:
        if run := self.server.get(Kind.APPLICATION, name):
            self.server.patch(run, {"status": {"applicationState": {"state": state}}}, CLUSTER)

    @property
    def schedule(self) -> Stored:
        return self.server.get(Kind.SCHEDULE, NAME)

    @property
    def status(self):
        return self.schedule.status

    @property
    def runs(self) -> list[str]:
        return [each.name for each in self.server.all(Kind.APPLICATION)]


@contextmanager
def schedule_world() -> Iterator[ScheduleWorld]:
    """Its clock starts on a full hour, at 2027-01-15T08:00Z."""
    random.seed(0)

    def logged(line):
        if line.record["level"].no >= logging.ERROR:
            world.errors.append(line)

    with logging_to(logged), asyncio.Runner(loop_factory=VirtualLoop) as runner:
        world = ScheduleWorld(runner.get_loop())
        try:
            world.start()
            yield world
        finally:
            world.crash()
