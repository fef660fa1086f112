"""Keeps one shard running: sends its heartbeats, restarts it, and writes its log."""

import asyncio
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from loguru import logger

from ray_operator.engine.placement import DedicatedBudget
from ray_operator.kube.symptoms import Symptoms
from ray_operator.runtime.problems import Problem
from ray_operator.runtime.shard import HeartbeatRequest, ShardLostError, ShardUnavailableError

if TYPE_CHECKING:
    from ray_operator.runtime.ray_cluster import ShardHandle

_FROZEN_AFTER = 30.0
_RETRY_PAUSE = 0.25

# Starts the shard on a node.
StartOn = Callable[[str], "ShardHandle"]
# Given the shard's last clock and incarnation, and its share of the dedicated actors.
OrdersFor = Callable[[float, str, int], HeartbeatRequest]


class ShardMonitor:
    def __init__(self, index: int, start: StartOn, node: str, budget: DedicatedBudget) -> None:
        self.index = index
        self.ready = False
        self.problems: list[Problem] = []
        # With a limited scope, the namespaces that the shard may still serve: those of the last orders
        # that it acknowledged, and of all sent since.
        self.may_serve: frozenset[str] = frozenset()
        self.node = node
        self.answered_at = time.monotonic()
        self._budget = budget
        self._start = start
        self._incarnation = ""
        self._shard_clock = 0.0
        self.handle = start(node)

    async def run(self, orders_for: OrdersFor, consider: Callable[[Symptoms], None]) -> None:
        while True:
            handle = self.handle
            orders = orders_for(self._shard_clock, self._incarnation, self._budget.grant(self.index))
            self.may_serve |= orders.namespaces or frozenset()
            try:
                reply = await asyncio.wait_for(handle.beat(orders), _FROZEN_AFTER)
            except (TimeoutError, ShardUnavailableError) as error:
                if self.ready:
                    logger.warning("Shard {} is down and will be restarted", self.index)
                self.ready = False
                if handle is self.handle and isinstance(error, TimeoutError | ShardLostError):
                    self.move_to(self.node)
                await asyncio.sleep(_RETRY_PAUSE)
                continue
            write_lines(reply.logs)
            consider(reply.symptoms)
            if handle is self.handle:
                self.problems, self.may_serve = reply.problems, orders.namespaces or frozenset()
                self._budget.note(self.index, reply.demand)
                self._incarnation, self._shard_clock = reply.incarnation, reply.clock
                self.ready, self.node, self.answered_at = reply.ready, reply.node, time.monotonic()

    def move_to(self, node: str) -> None:
        self.handle.kill()
        self.ready, self.node = False, node
        self.handle = self._start(node)

    async def stop(self, timeout: float) -> None:
        try:
            write_lines(await asyncio.wait_for(self.handle.stop(), timeout))
        except (TimeoutError, ShardUnavailableError):
            logger.debug("Shard {} did not stop in order", self.index)
        self.handle.kill()


def write_lines(lines: list[str]) -> None:
    if lines:
        sys.stderr.write("".join(lines))
        sys.stderr.flush()
