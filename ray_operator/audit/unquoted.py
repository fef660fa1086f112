"""Stored resources with a number or a boolean where text is meant. One breaks a Go client's whole list."""

import msgspec
from msgspec import Struct

from ray_operator.model.kinds import Kind
from ray_operator.model.spec.texts import unquoted_fields
from ray_operator.model.wire import WireObject, shallow


class Unquoted(Struct, frozen=True, gc=False):
    namespace: str
    kind: Kind
    name: str
    fields: list[str]


def unquoted_in(kind: Kind, wire: WireObject) -> Unquoted | None:
    fields = unquoted_fields(msgspec.json.decode(shallow(bytes(wire.spec))), kind)
    return Unquoted(wire.metadata.namespace, kind, wire.metadata.name, fields) if fields else None
