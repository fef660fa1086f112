"""Repeats the start-up checks of the CRDs and of our permissions when a response suggests a change.

A healthy operator makes no requests for this. A failed check repeats until it passes.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable

import msgspec
from loguru import logger

from ray_operator.engine.backoff import Backoff
from ray_operator.kube.permissions import Need, describe_missing, missing_permissions
from ray_operator.kube.symptoms import Symptoms
from ray_operator.kube.transport import Transport
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind
from ray_operator.runtime.problems import Cause, Problem
from ray_operator.runtime.startup_checks import pruning_crd

_BACKOFF = Backoff(0.5, 15.0)


class _Check:
    """Runs when `due` is set, and repeats while it fails. Runs that follow each other closely back off."""

    def __init__(self, subject: str, passes: Callable[[], Awaitable[bool]]) -> None:
        self.due = asyncio.Event()
        self._subject = subject
        self._passes = passes

    async def run(self) -> None:
        runs, last_error = 0, ""
        while True:
            idle_since = time.monotonic()
            await self.due.wait()
            if time.monotonic() - idle_since > _BACKOFF.longest:
                runs, last_error = 0, ""
            self.due.clear()
            try:
                if not await self._passes():
                    self.due.set()
            except (ApiError, msgspec.DecodeError) as error:
                if str(error) != last_error:
                    last_error = str(error)
                    logger.warning("Cannot check {}: {}", self._subject, error)
                self.due.set()
            runs += 1
            await asyncio.sleep(_BACKOFF.doubled(runs))


class HealthChecks:
    def __init__(self, transport: Transport, needs: list[Need], on_crd_restored: Callable[[], None]) -> None:
        # While this is not empty, the shards must write nothing.
        self.crd_problem = ""
        self._transport = transport
        self._needs = needs
        self._resources = {need.permission.kind.plural for need in needs}
        self._on_crd_restored = on_crd_restored
        self._suspects: set[str | None] = set()
        self._missing: dict[str | None, list[Need]] = {}
        self._crds = _Check("the CRDs", self._crds_fit)
        self._permissions = _Check("our permissions", self._permissions_suffice)

    @property
    def problems(self) -> list[Problem]:
        problems = [Problem(Cause.CRD, None, self.crd_problem)] if self.crd_problem else []
        for namespace, missing in self._missing.items():
            # Without its lease a replica serves no namespace.
            leases = any(need.permission.kind is Kind.LEASE for need in missing)
            problems.append(
                Problem(Cause.PERMISSIONS, None if leases else namespace, describe_missing(missing))
            )
        return problems

    def consider(self, symptoms: Symptoms) -> None:
        if symptoms.crd_may_have_changed:
            self._crds.due.set()
        for namespace, resource in symptoms.forbidden:
            if resource in self._resources:
                self._suspects |= {namespace, None}
                self._permissions.due.set()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._crds.run())
            tasks.create_task(self._permissions.run())

    async def _crds_fit(self) -> bool:
        problem = await pruning_crd(self._transport)
        if problem and not self.crd_problem:
            logger.error("Holding off: {}", problem)
        elif self.crd_problem and not problem:
            logger.info("The CRDs have our fields again; carrying on")
            self._on_crd_restored()
        self.crd_problem = problem
        return not problem

    async def _permissions_suffice(self) -> bool:
        for namespace in self._suspects | set(self._missing):
            await self._review(namespace)
            self._suspects.discard(namespace)
        return not self._missing

    async def _review(self, namespace: str | None) -> None:
        known = self._missing.get(namespace)
        # A deleted namespace may stay listed for months, so ask for one missing permission before all.
        if known and await missing_permissions(self._transport, known[:1]):
            return
        needs = [need for need in self._needs if need.namespace == namespace]
        if missing := await missing_permissions(self._transport, needs):
            self._missing[namespace] = missing
            logger.warning("The operator is {}", describe_missing(missing))
        elif self._missing.pop(namespace, None):
            logger.info("The operator has its permissions in {} again", namespace or "all namespaces")
