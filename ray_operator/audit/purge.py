"""Deletes leaks, each only if it is still the object that was judged."""

import asyncio
from collections.abc import Callable, Iterable
from functools import cache

from ray_operator.audit.findings import Finding, Leak, Outcome
from ray_operator.audit.inventory import Item
from ray_operator.audit.retrying_transport import for_each
from ray_operator.kube.transport import METADATA_ONLY, Transport
from ray_operator.model.errors import ApiError
from ray_operator.model.keys import Key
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
        await _purge_wave(transport, [leak for leak in leaks if leak.item.is_driver is drivers], progress)


async def _purge_wave(transport: Transport, leaks: list[Finding], progress: Callable[[], None]) -> None:
    # One read of an application serves all of its leaks.
    is_unchanged = cache(lambda key, version: asyncio.create_task(_is_unchanged(transport, key, version)))

    async def settle(leak: Finding) -> None:
        try:
            holds = leak.witness is None or await is_unchanged(leak.witness.key, leak.witness.version)
            leak.outcome = await _delete(transport, leak.item) if holds else Outcome.CHANGED
        except ApiError as error:
            leak.outcome, leak.error = Outcome.FAILED, str(error)
            if error.code in _FATAL_CODES:
                raise
        progress()

    await for_each(leaks, settle)


async def _is_unchanged(transport: Transport, application: Key, version: str) -> bool:
    """Minutes may have passed since the list, and a rerun takes over what its predecessor left."""
    path = Kind.APPLICATION.path(application.namespace, application.name)
    try:
        response = await transport.request("GET", path, accept=METADATA_ONLY)
    except ApiError as error:
        if error.code != 404:
            raise
        # Perhaps with --cascade=orphan, to keep these very objects.
        return False
    return decode_object(response).metadata.resource_version == version


async def _delete(transport: Transport, item: Item) -> Outcome:
    preconditions = {"uid": item.uid}
    # An executor's status may move on, but it cannot get another driver.
    if item.kind is not Kind.POD or item.role != "executor":
        preconditions["resourceVersion"] = item.version
    # No grace period is sent, so a pod keeps its own.
    options = {"preconditions": preconditions, "propagationPolicy": "Background"}
    path = item.kind.path(item.namespace, item.name)
    try:
        await transport.request("DELETE", path, options, accept=METADATA_ONLY)
    except ApiError as error:
        if error.code == 409:
            return Outcome.CHANGED
        if error.code != 404:
            raise
    return Outcome.DELETED
