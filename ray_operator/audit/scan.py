"""One paged pass over a cluster.

The lists are of different moments, so their order is part of the proof. Owners come after what they own: an
owner that a later list lacks is gone for good, and a job submitted meanwhile is seen alive or not at all.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from ray_operator.audit.classify import owners_to_read
from ray_operator.audit.inventory import (
    Inventory,
    Item,
    Summary,
    item_from,
    may_belong_to_spark,
    summary_from,
)
from ray_operator.audit.mistyped import Mistyped, mistyped_in
from ray_operator.audit.retrying_transport import for_each
from ray_operator.kube.transport import Transport
from ray_operator.kube.watch import Query, pages
from ray_operator.model import labels
from ray_operator.model.errors import ApiError, OperatorError
from ray_operator.model.keys import Key, key_of
from ray_operator.model.kinds import GROUP, Kind
from ray_operator.model.wire import WireObject, decode_object

T = TypeVar("T")

_DEPENDENTS = (Kind.INGRESS, Kind.SERVICE, Kind.CONFIG_MAP)
_LIST_TRIES = 3


@dataclass(slots=True)
class Scan:
    inventory: Inventory = field(default_factory=Inventory)
    # The UIDs that match the user's selector, if there is one. It must not hide an owner from the proof.
    selected: set[str] | None = None
    # Lists that failed, so the audit is incomplete.
    gaps: list[str] = field(default_factory=list)
    # Kinds that we may not list. No leftover depends on them.
    unchecked: list[Kind] = field(default_factory=list)
    # By UID, because a list may have to start again.
    unquoted: dict[str, Mistyped] = field(default_factory=dict)
    malformed: dict[str, Mistyped] = field(default_factory=dict)


async def scan(transport: Transport, namespace: str | None, selector: str) -> Scan:
    found = Scan(selected=set() if selector else None)
    for kind in (*_DEPENDENTS, Kind.POD):
        try:
            if found.selected is not None:
                query = Query(kind.path(namespace), selector, metadata_only=True)
                found.selected.update(await _list(transport, query, lambda wire: wire.metadata.uid))
            is_pod = kind is Kind.POD
            query = Query(kind.path(namespace), labels.SPARK_ROLE if is_pod else "", metadata_only=not is_pod)
            found.inventory.items += await _list(transport, query, partial(_slim, kind))
        except ApiError as error:
            if error.code != 403 or kind is Kind.POD:
                raise OperatorError(f"cannot list {kind.plural}: {error}") from None
            found.gaps.append(f"{kind.plural} were not audited: {error}")
    await _read_owners(transport, found)
    await _list_applications(transport, namespace, selector, found)
    await _list_servers(transport, namespace, selector, found)
    # Only the lists of all applications and servers are at hand already.
    for kind in (Kind.APPLICATION, Kind.SCHEDULE, Kind.CONNECT) if selector else (Kind.SCHEDULE,):
        await _find_mistyped(transport, kind, Query(kind.path(namespace), selector), found)
    return found


def _slim(kind: Kind, wire: WireObject) -> Item | None:
    item = item_from(kind, wire)
    return item if kind is Kind.POD or may_belong_to_spark(item) else None


async def _list(transport: Transport, query: Query, slim: Callable[[WireObject], T | None]) -> list[T]:
    tries = 0
    while True:
        tries += 1
        kept: list[T] = []
        try:
            async for page in pages(transport, query):
                kept += filter(None, map(slim, page.items or ()))
            return kept
        except ApiError as error:
            # The snapshot expired between two pages. Going on without it could miss a driver.
            if error.code != 410 or tries == _LIST_TRIES:
                raise


async def _read_owners(transport: Transport, found: Scan) -> None:
    wanted, read = owners_to_read(found.inventory.items), found.inventory.read_owners
    refusals = []

    async def read_one(uid: str) -> None:
        try:
            pod = item_from(
                Kind.POD, decode_object(await transport.request("GET", Kind.POD.path(*wanted[uid])))
            )
            read[uid] = pod if pod.uid == uid else None
        except ApiError as error:
            if error.code == 404:
                read[uid] = None
            elif error.passing:
                raise
            else:
                refusals.append(error)

    try:
        await for_each(wanted, read_one)
    except ApiError as error:
        raise OperatorError(f"cannot read the pods that own executors: {error}") from None
    if refusals:
        found.gaps.append(f"{len(refusals)} owning pods could not be read and count as live: {refusals[0]}")


async def _list_applications(transport: Transport, namespace: str | None, selector: str, found: Scan) -> None:
    def slim(wire: WireObject) -> Summary:
        if not selector:
            _note_mistyped(Kind.APPLICATION, found, wire)
        return summary_from(wire)

    try:
        query = Query(Kind.APPLICATION.path(namespace))
        found.inventory.applications = await _list(transport, query, slim)
    except ApiError as error:
        if error.code not in (403, 404):
            raise OperatorError(f"cannot list {Kind.APPLICATION.plural}: {error}") from None
        if await _has_no_applications(transport):
            found.inventory.applications = []
        else:
            found.gaps.append(f"what depends on an application was not audited: {error}")


async def _list_servers(transport: Transport, namespace: str | None, selector: str, found: Scan) -> None:
    """The kind is optional. If it cannot be listed, its objects are left alone, with no error."""

    def slim(wire: WireObject) -> Key:
        if not selector:
            _note_mistyped(Kind.CONNECT, found, wire)
        return key_of(wire.metadata)

    try:
        keys = await _list(transport, Query(Kind.CONNECT.path(namespace)), slim)
        found.inventory.servers = {key.uid: key for key in keys}
    except ApiError as error:
        if error.code not in (403, 404):
            raise OperatorError(f"cannot list {Kind.CONNECT.plural}: {error}") from None
        if error.code == 403 and not selector:
            found.unchecked.append(Kind.CONNECT)


async def _find_mistyped(transport: Transport, kind: Kind, query: Query, found: Scan) -> None:
    """No leftover depends on this list, so it is no error if it is forbidden."""
    try:
        await _list(transport, query, partial(_note_mistyped, kind, found))
    except ApiError as error:
        if error.code not in (403, 404):
            raise OperatorError(f"cannot list {kind.plural}: {error}") from None
        if error.code == 403:
            found.unchecked.append(kind)


def _note_mistyped(kind: Kind, found: Scan, wire: WireObject) -> None:
    for noted, each in zip((found.unquoted, found.malformed), mistyped_in(kind, wire), strict=True):
        if each.fields:
            noted[wire.metadata.uid] = each


async def _has_no_applications(transport: Transport) -> bool:
    """Whether the CRD is missing. A 404 alone may mean that it is served in another version."""
    try:
        await transport.request("GET", f"/apis/{GROUP}")
    except ApiError as error:
        return error.code == 404
    return False
