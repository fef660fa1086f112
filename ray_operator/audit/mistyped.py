"""Stored resources with a value of the wrong type. One breaks a Go client's whole list."""

import msgspec
from msgspec import Struct

from ray_operator.kinds.registry import crds
from ray_operator.model.kinds import Kind
from ray_operator.model.spec.type_errors import faults_in
from ray_operator.model.wire import WireObject, shallow


class Mistyped(Struct, frozen=True, gc=False):
    namespace: str
    kind: Kind
    name: str
    fields: list[str]


def mistyped_in(kind: Kind, wire: WireObject) -> tuple[Mistyped, Mistyped]:
    """The fields that only lack quotes, and those that are mistyped in another way."""
    faults = list(faults_in(msgspec.json.decode(shallow(bytes(wire.spec))), crds()[kind].spec))
    where = wire.metadata.namespace, kind, wire.metadata.name
    return (
        Mistyped(*where, [each.field for each in faults if each.unquoted]),
        Mistyped(*where, [each.field for each in faults if not each.unquoted]),
    )
