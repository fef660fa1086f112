"""Drops our finalizer where no actor will: out of scope, without permissions, or after an uninstall."""

import asyncio
import time
from collections.abc import Callable

from loguru import logger

from ray_operator.engine.controller import Permission
from ray_operator.kube.credentials import Credentials
from ray_operator.kube.permissions import Need, may
from ray_operator.kube.transport import MERGE_PATCH, METADATA_ONLY, Transport
from ray_operator.kube.watch import MetadataWatch, Query, pages
from ray_operator.model import labels
from ray_operator.model.errors import ApiError, OperatorError
from ray_operator.model.kinds import Kind
from ray_operator.model.wire import Metadata
from ray_operator.runtime.lease import Lease
from ray_operator.settings import Settings

_ROUND_INTERVAL = 2.0
_LEASE_TIMEOUT = 120.0


class FinalizerJanitor:
    """Sees only the applications that this installation holds, so it releases no other's."""

    def __init__(self, transport: Transport, settings: Settings) -> None:
        self._transport = transport
        # If the finalizer comes back, another installation of our name serves the namespace.
        self._released: set[str] = set()
        self._watch = MetadataWatch(transport, _held_by(transport, settings), settings.watch_timeout)

    async def run(self, served: Callable[[], frozenset[str] | None]) -> None:
        """`served` gives None while nothing may be released."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._watch.run())
            while True:
                await asyncio.sleep(_ROUND_INTERVAL)
                if (namespaces := served()) is not None:
                    try:
                        await self._release_abandoned(namespaces)
                    except ApiError as error:
                        logger.warning("Cannot release applications that are out of scope: {}", error)

    async def _release_abandoned(self, served: frozenset[str]) -> None:
        held = list(self._watch.known.values())
        for namespace in {each.namespace for each in held if each.deletion_timestamp} & served:
            if not await may(self._transport, Need(Permission(Kind.POD, ("delete",)), namespace), "delete"):
                served -= {namespace}
        for application in held:
            if application.namespace in served:
                self._released.discard(application.uid)
            elif application.uid not in self._released and await _release(self._transport, application):
                self._released.add(application.uid)
                name = f"{application.namespace}/{application.name}"
                logger.bind(application=name).info("Dropped the finalizer: the namespace is no longer served")


async def release_installation(settings: Settings) -> int:
    """Returns how many applications it released."""
    async with Transport(Credentials().load()) as transport:
        try:
            if settings.leader_election:
                await _wait_until_nobody_leads(transport, settings)
            released = 0
            while held := [
                wire.metadata
                async for page in pages(transport, _held_by(transport, settings))
                for wire in page.items or ()
            ]:
                released += sum([await _release(transport, application) for application in held])
        except ApiError as error:
            raise OperatorError(f"cannot release the applications: {error}") from None
    return released


async def _wait_until_nobody_leads(transport: Transport, settings: Settings) -> None:
    lease = Lease(transport, settings)
    deadline = time.monotonic() + _LEASE_TIMEOUT
    while not await lease.is_vacant():
        if time.monotonic() > deadline:
            raise OperatorError(f"{lease.holder} still holds the lease, and would add the finalizer again")
        await asyncio.sleep(1)


def _held_by(transport: Transport, settings: Settings) -> Query:
    installation = settings.connected_to("", transport.connection.default_namespace).installation
    return Query(Kind.APPLICATION.path(), f"{labels.HELD_BY}={installation}", metadata_only=True)


async def _release(transport: Transport, application: Metadata) -> bool:
    """False if the application has changed or gone meanwhile."""
    metadata = {
        "resourceVersion": application.resource_version,
        "finalizers": [name for name in application.finalizers if name != labels.FINALIZER],
        "labels": {labels.HELD_BY: None},
    }
    path = Kind.APPLICATION.path(application.namespace, application.name)
    try:
        await transport.request(
            "PATCH", path, {"metadata": metadata}, content_type=MERGE_PATCH, accept=METADATA_ONLY
        )
    except ApiError as error:
        if error.code not in (404, 409):
            raise
        return False
    return True
