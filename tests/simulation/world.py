"""The operator in a model cluster, in virtual time. Tests act, call `run`, and look at the API server."""

import asyncio
import itertools
import math
import random
import traceback
import uuid
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

from ray_operator.engine import actor
from ray_operator.engine.effects import Call, Verb
from ray_operator.engine.messages import Event
from ray_operator.kinds.application import controller
from ray_operator.kinds.application.decide import decide
from ray_operator.kinds.profile.api import PROFILE
from ray_operator.model.errors import ApiError
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.run.settings import RunSettings
from tests.simulation.api_server import NAMESPACE, OPERATOR, USER, ApiServer, Change, Stored
from tests.simulation.cluster import Cluster, is_driver, is_executor
from tests.simulation.guarantees import Guarantees
from tests.simulation.logs import logging_to
from tests.simulation.network import Network, Request
from tests.simulation.process import Process, Watch
from tests.simulation.spark import Spark
from tests.simulation.store import Store
from tests.support.applications import spark_application
from tests.support.virtual_time import EPOCH, VirtualLoop

NAME = "job"
HOLD = "example.com/hold"
_MOST_WRITES_IN_5S = 60


class World:
    """Holds one application name, which may be used again. `run` fails if a guarantee was broken."""

    def __init__(
        self, loop: VirtualLoop, settings: RunSettings, dedicated: bool, lags: dict[Kind, float]
    ) -> None:
        self.loop = loop
        self.settings = settings
        self.server = ApiServer(loop.wall_time)
        self.cluster = Cluster(loop, self.server)
        self.network = Network(loop, self.server)
        self.spark = Spark(loop, self.server)
        self.store = Store(loop.wall_time)
        self.guarantees = Guarantees(self.server, self.store, settings, loop.wall_time)
        self.processes: list[Process] = []
        self.notices: list[Event] = []
        self.log: list[str] = []
        self.decisions = 0
        self._dedicated = dedicated
        self._lags = lags
        self._written_at: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_MOST_WRITES_IN_5S))
        self.server.listeners.append(self._count_write)

    @property
    def now(self) -> float:
        return self.loop.wall_time()

    def run(self, seconds: float = 3.0) -> None:
        self.loop.run_until_complete(asyncio.sleep(seconds))
        assert not self.guarantees.violations, "\n".join([*self.guarantees.violations, self.history()])

    def soon(self, action: Callable[[], object]) -> None:
        """For whatever needs a running loop."""
        self.loop.call_soon(action)

    def history(self) -> str:
        changes = self.server.changes[-80:]
        return "\n".join(f"{e.at - EPOCH:9.3f} {e.by:8} {e.new}{' removed' * e.removed}" for e in changes)

    def _count_write(self, change: Change) -> None:
        """Decisions that undo each other write without pause. Between two leaders, the lease ends that."""
        if change.by == OPERATOR and len(self.processes) == 1:
            times = self._written_at[change.new.uid]
            times.append(change.at)
            if len(times) == _MOST_WRITES_IN_5S:
                self.guarantees.require(change.at > times[0] + 5, f"G8: {change.new} is written in a loop")
                times.clear()

    # The operator

    def start_operator(self) -> None:
        """One that is already running carries on, as a deposed leader would."""
        arguments = (
            self.loop,
            self.server,
            self.network.send,
            self,
            self.store,
            self.settings,
            self._dedicated,
            self._lags,
            self.spark.read,
        )
        self.soon(lambda: self.processes.append(Process(*arguments)))

    def stop_operator(self) -> None:
        while self.processes:
            self.processes.pop().kill()

    def restart_operator(self) -> None:
        self.stop_operator()
        self.start_operator()

    def watch(self, kind: Kind) -> Watch:
        return self.processes[-1].watches[kind]

    def kill_actors(self) -> None:
        for process in self.processes:
            process.hosts.kill()

    def refuse(self, verb: Verb, kind: Kind, code: int, message: str, seconds: float = math.inf) -> None:
        until = self.now + seconds

        def admit(call: Call) -> None:
            if self.now < until and (call.verb, call.kind) == (verb, kind):
                raise ApiError(code, message)

        self.server.admission.append(admit)

    def record(self, kind: Kind, key: Key, notice: Event) -> None:
        self.notices.append(notice)

    # The user

    def submit(self, spec: Manifest | None = None, **options: Any) -> None:
        self.server.create(spark_application(NAME, NAMESPACE, spec=spec, **options), USER)

    def start(self, spec: Manifest | None = None, **options: Any) -> None:
        """Submits an application and waits until it runs."""
        self.submit(spec, **options)
        self.run()
        assert self.application.state == "RUNNING", self.history()

    def edit(self, **spec: Any) -> None:
        self.server.patch(self.application, {"spec": spec}, USER)

    def hold(self, target: Stored) -> None:
        self.server.patch(target, {"metadata": {"finalizers": [*target.finalizers, HOLD]}}, USER)

    def release(self) -> None:
        for each in self.server.all():
            if HOLD in each.finalizers:
                others = [name for name in each.finalizers if name != HOLD]
                self.server.patch(each, {"metadata": {"finalizers": others}}, USER)

    def finish(self, exit_code: int = 0) -> None:
        self.cluster.exit(self.driver, exit_code)

    # What there is to see

    @property
    def application(self) -> Stored | None:
        return self.server.get(Kind.APPLICATION, NAME)

    @property
    def driver(self) -> Stored | None:
        return next(filter(is_driver, self.server.all(Kind.POD)), None)

    @property
    def executors(self) -> list[Stored]:
        return list(filter(is_executor, self.server.all(Kind.POD)))

    @property
    def runs(self) -> int:
        """How many drivers have really started."""
        return len(self.guarantees.started)

    @property
    def error(self) -> str:
        return self.application.status["applicationState"].get("errorMessage", "")

    def kinds_left(self) -> list[str]:
        return sorted(each.kind for each in self.server.all() if each.kind not in (Kind.APPLICATION, PROFILE))

    def states(self) -> list[str]:
        stored = (each.new.state for each in self.server.changes if each.new.kind is Kind.APPLICATION)
        return [state for state, _ in itertools.groupby(stored) if state]

    def requests(self, verb: Verb | None = None, kind: Kind | None = None, since: float = 0) -> list[Request]:
        return [
            each
            for each in self.network.requests
            if each.at >= since and verb in (None, each.call.verb) and kind in (None, each.call.kind)
        ]


@contextmanager
def simulated_world(
    settings: RunSettings | None = None, dedicated: bool = False, lags: dict[Kind, float] | None = None
) -> Iterator[World]:
    """The same steps give the same history: chance and generated ids are seeded."""
    chance = random.Random(0)

    def checked_decide(observed, now):
        plan = decide(observed, now)
        world.decisions += 1
        world.guarantees.decided(observed.resource, plan, world.now)
        return plan

    def logged(message: Any) -> None:
        world.log.append(message.record["message"])
        world.guarantees.require(not message.record["exception"], f"G8: an actor crashed: {message}")

    def crashed(_: object, context: dict[str, Any]) -> None:
        trace = traceback.format_exception(context["exception"]) if "exception" in context else ()
        world.guarantees.violations.append(context["message"] + "".join(trace))

    with (
        mock.patch.object(controller, "decide", checked_decide),
        mock.patch.object(actor, "random", chance),
        mock.patch.object(uuid, "uuid4", lambda: uuid.UUID(int=chance.getrandbits(128), version=4)),
        logging_to(logged),
        asyncio.Runner(loop_factory=VirtualLoop) as runner,
    ):
        world = World(runner.get_loop(), settings or RunSettings(), dedicated, lags or {})
        world.loop.set_exception_handler(crashed)
        world.start_operator()
        world.run(0.01)
        try:
            yield world
        finally:
            # Or else it would start new actors as the loop's end cancels them.
            for process in world.processes:
                process.manager.halt()
