"""Deletes leaks, each only if it is still the object that was judged."""

import asyncio
from collections.abc import Callable, Iterable

from ray_operator.audit.findings import Finding, Leak, Outcome
from ray_operator.audit.inventory import Item, Summary
from ray_operator.audit.retrying_transport import for_each
from ray_operator.kube.transport import METADATA_ONLY, Transport
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind
from ray_operator.model.wire import decode_object

# After these, no other request would fare better.
_FATAL_CODES = (0, 401, 429)


async def purge(transport: Transport, findings: Iterable[Finding], progress: Callable[[], None]) -> None:
    """Sets the outcome of each leak. Raises ApiError if it had to give up."""
    leaks = [finding for finding in findings if isinstance(finding.reason, Leak)]
    leaks.sort(key=lambda finding: finding.witness.key.uid if finding.witness else "")
    # Drivers go last. They show who owns the rest, which a second audit may need to know.
    for drivers in (False, True):
        wave = _Wave(transport, progress)
        await for_each([leak for leak in leaks if leak.item.is_driver is drivers], wave.settle)


class _Wave:
    def __init__(self, transport: Transport, progress: Callable[[], None]) -> None:
        self._transport = transport
        self._progress = progress
        self._unchanged: dict[str, asyncio.Task[bool]] = {}

    async def settle(self, leak: Finding) -> None:
        try:
            holds = leak.witness is None or await self._is_unchanged(leak.witness)
            leak.outcome = await self._delete(leak.item) if holds else Outcome.CHANGED
        except ApiError as error:
            leak.outcome, leak.error = Outcome.FAILED, str(error)
            if error.code in _FATAL_CODES:
                raise
        self._progress()

    def _is_unchanged(self, application: Summary) -> asyncio.Task[bool]:
        """Minutes may have passed since the list, and a rerun takes over what its predecessor left."""
        uid = application.key.uid
        if uid not in self._unchanged:
            self._unchanged[uid] = asyncio.create_task(self._reread(application))
        return self._unchanged[uid]

    async def _reread(self, application: Summary) -> bool:
        path = Kind.APPLICATION.path(application.key.namespace, application.key.name)
        try:
            response = await self._transport.request("GET", path, accept=METADATA_ONLY)
        except ApiError as error:
            if error.code != 404:
                raise
            # Perhaps with --cascade=orphan, to keep these very objects.
            return False
        return decode_object(response).metadata.resource_version == application.version

    async def _delete(self, item: Item) -> Outcome:
        preconditions = {"uid": item.uid}
        # An executor's status may move on, but it cannot get another driver.
        if item.kind is not Kind.POD or item.role != "executor":
            preconditions["resourceVersion"] = item.version
        # No grace period is sent, so a pod keeps its own.
        options = {"preconditions": preconditions, "propagationPolicy": "Background"}
        path = item.kind.path(item.namespace, item.name)
        try:
            await self._transport.request("DELETE", path, options, accept=METADATA_ONLY)
        except ApiError as error:
            if error.code == 409:
                return Outcome.CHANGED
            if error.code != 404:
                raise
        return Outcome.DELETED
