"""Leader election. No two machines' clocks are compared: a lease has expired when it has stopped changing.

The lease saves work, but safety does not rest on it. A deposed leader can start no driver because its
status writes are conditional.
"""

import asyncio
import math
import secrets
import socket
import time
from collections.abc import Callable
from datetime import UTC, datetime

import msgspec
from loguru import logger

from ray_operator.kube.transport import Transport
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.settings import Settings

_STANDBY_POLL = 0.5


class Lease:
    def __init__(self, transport: Transport, settings: Settings) -> None:
        self.identity = f"{socket.gethostname()}_{secrets.token_hex(4)}"
        # On the monotonic clock, and a third of the duration before anyone else would take over.
        self.held_until = -math.inf
        self._transport = transport
        self._namespace = settings.lease_namespace(transport.connection.default_namespace)
        self._name = settings.leader_election_lock_name
        self._duration = settings.lease_duration
        self._stored: Manifest | None = None
        self._changed_at = 0.0

    @property
    def holder(self) -> str:
        return str(self._spec.get("holderIdentity") or "")

    async def campaign(self, fit: Callable[[], bool]) -> None:
        leading, problem = False, ""
        while True:
            try:
                if fit():
                    await self._acquire_or_renew()
                problem = ""
            except ApiError as error:
                if error.code != 409 and str(error) != problem:
                    problem = str(error)
                    logger.warning("Cannot update the lease: {}", error)
            if leading != (time.monotonic() < self.held_until):
                leading = not leading
                logger.info("This replica is {} the leader", "now" if leading else "no longer")
            await asyncio.sleep(self._duration / 7.5 if leading and not problem else _STANDBY_POLL)

    async def give_up(self) -> None:
        """Lets a standby take over at once."""
        self.held_until = -math.inf
        try:
            await self._read()
            if self.holder == self.identity:
                await self._write({"holderIdentity": ""})
        except ApiError as error:
            logger.warning("Cannot give up the lease, so it will have to expire: {}", error)

    async def is_vacant(self) -> bool:
        await self._read()
        duration = self._spec.get("leaseDurationSeconds") or self._duration
        return not self.holder or time.monotonic() > self._changed_at + duration

    async def _acquire_or_renew(self) -> None:
        began = time.monotonic()
        if began >= self.held_until and not await self.is_vacant() and self.holder != self.identity:
            return
        now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
        spec = {
            "holderIdentity": self.identity,
            "leaseDurationSeconds": math.ceil(self._duration),
            "renewTime": now,
        }
        if self.holder != self.identity:
            spec |= {"acquireTime": now, "leaseTransitions": self._spec.get("leaseTransitions", -1) + 1}
        try:
            await self._write(spec)
        except ApiError as error:
            if error.code in (404, 409):
                # A renewal whose answer was lost looks the same, so look before stepping down.
                await self._read()
                if self.holder not in ("", self.identity):
                    self.held_until = -math.inf
            raise
        self.held_until = began + self._duration * 2 / 3

    @property
    def _spec(self) -> Manifest:
        return self._stored.get("spec", {}) if self._stored else {}

    async def _read(self) -> None:
        try:
            await self._request("GET", self._name)
        except ApiError as error:
            if error.code != 404:
                raise
            self._stored = None

    async def _write(self, changes: Manifest) -> None:
        if self._stored is None:
            await self._request("POST", None, {"metadata": {"name": self._name}, "spec": changes})
        else:
            await self._request("PUT", self._name, {**self._stored, "spec": self._spec | changes})

    async def _request(self, method: str, name: str | None, body: Manifest | None = None) -> None:
        path = Kind.LEASE.path(self._namespace, name)
        response = await self._transport.request(method, path, body, timeout=self._duration / 3)
        before = self._spec
        self._stored = msgspec.json.decode(response, type=Manifest)
        if self._spec != before:
            self._changed_at = time.monotonic()
