"""Keeps one shard running: sends its heartbeats, restarts it, and writes its log."""

import asyncio
import sys
import time
from typing import Protocol

from loguru import logger

from ray_operator.archive.access import StoreAccess
from ray_operator.kube.connection import Connection
from ray_operator.kube.symptoms import Symptoms
from ray_operator.runtime.cluster import Cluster, ShardLostError, ShardUnavailableError
from ray_operator.runtime.dedicated_budget import DedicatedBudget
from ray_operator.runtime.problems import Problem
from ray_operator.runtime.shard import HeartbeatRequest, ShardConfig

_FROZEN_AFTER = 30.0
_RETRY_PAUSE = 0.25


class Supervision(Protocol):
    """What a keeper needs of the supervisor: the shard's current orders, and where to report symptoms."""

    places: DedicatedBudget

    @property
    def connection(self) -> Connection: ...

    @property
    def store(self) -> StoreAccess | None: ...

    @property
    def namespaces(self) -> frozenset[str] | None: ...

    @property
    def write_until(self) -> float: ...

    def consider(self, symptoms: Symptoms) -> None: ...


class ShardMonitor:
    def __init__(self, config: ShardConfig, supervisor: Supervision, cluster: Cluster, node: str) -> None:
        self.index = config.share.index
        self.ready = False
        self.problems: list[Problem] = []
        # With a limited scope, the namespaces that the shard may still serve: those of the last orders
        # that it acknowledged, and of all sent since.
        self.may_serve: frozenset[str] = frozenset()
        self.node = node
        self.answered_at = time.monotonic()
        self._config = config
        self._supervisor = supervisor
        self._cluster = cluster
        self._incarnation = ""
        self._shard_clock = 0.0
        self.handle = cluster.start_shard(config, node)

    async def run(self) -> None:
        while True:
            handle, orders = self.handle, self._orders()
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
            self._supervisor.consider(reply.symptoms)
            if handle is self.handle:
                self.problems, self.may_serve = reply.problems, orders.namespaces or frozenset()
                self._supervisor.places.note(self.index, reply.demand)
                self._incarnation, self._shard_clock = reply.incarnation, reply.clock
                self.ready, self.node, self.answered_at = reply.ready, reply.node, time.monotonic()

    def move_to(self, node: str) -> None:
        self.handle.kill()
        self.ready, self.node = False, node
        self.handle = self._cluster.start_shard(self._config, node)

    async def stop(self, timeout: float) -> None:
        try:
            write_lines(await asyncio.wait_for(self.handle.stop(), timeout))
        except (TimeoutError, ShardUnavailableError):
            logger.debug("Shard {} did not stop in order", self.index)
        self.handle.kill()

    def _orders(self) -> HeartbeatRequest:
        supervisor = self._supervisor
        # The shard's clock has moved on since it was read, so the shard can only stop early, never late.
        lead_until = self._shard_clock + (supervisor.write_until - time.monotonic())
        return HeartbeatRequest(
            supervisor.connection,
            supervisor.store,
            supervisor.namespaces,
            lead_until,
            self._incarnation,
            supervisor.places.grant(self.index),
        )


def write_lines(lines: list[str]) -> None:
    if lines:
        sys.stderr.write("".join(lines))
        sys.stderr.flush()
