"""Schemas that admit just what Go can decode: of its scalars, and of the Kubernetes structs in a spec."""

from functools import cache
from pathlib import Path

import msgspec

from ray_operator.model.kinds import Manifest

KEEP_UNKNOWN = "x-kubernetes-preserve-unknown-fields"
INT_OR_STRING = "x-kubernetes-int-or-string"
# Written by `make generate`.
TYPES_FILE = Path(__file__).with_name("kubernetes_types.json")

INT32_RANGE = {"minimum": -(2**31), "maximum": 2**31 - 1}
# Go takes minutes over an exponent of ten digits.
QUANTITY_PATTERN = r"^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$"
# The format alone admits more than Go reads, such as a lower-case t.
TIME_PATTERN = r"^[\d-]{10}T[\d:]{8}(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$"

_NO_LIST = {"minItems": 1, "maxItems": 0}
_SCALARS: dict[str, Manifest] = {
    "string": {"type": "string"},
    "boolean": {"type": "boolean"},
    "int32": {"type": "integer", **INT32_RANGE},
    "int64": {"type": "integer"},
    "int-or-string": {INT_OR_STRING: True, **INT32_RANGE},
    # The API server takes a list for a string that has a format.
    "time": {"type": "string", "format": "date-time", "pattern": TIME_PATTERN, **_NO_LIST},
    "object": {"type": "object", KEEP_UNKNOWN: True},
    # No JSON Schema type admits both 0.5 and "500m". So it has none, and impossible bounds exclude the rest.
    "quantity": {
        KEEP_UNKNOWN: True,
        "pattern": QUANTITY_PATTERN,
        "not": {"enum": [True, False]},
        **_NO_LIST,
        "minProperties": 1,
        "maxProperties": 0,
    },
}


@cache
def schema_of(go_type: str) -> Manifest:
    """The schema of a Go type. The result is cached, so callers must not change it.

    A struct keeps the fields that it does not know, for a newer Kubernetes to read. Go skips them.
    """
    if go_type == "[]EphemeralContainer":
        # No pod can be created with one, and they would be a tenth of the CRD.
        return {"type": "array", "items": _SCALARS["object"], "maxItems": 0}
    if go_type.startswith("[]"):
        return {"type": "array", "items": schema_of(go_type[2:])}
    if go_type.startswith("{}"):
        return {"type": "object", "additionalProperties": schema_of(go_type[2:])}
    if go_type in _SCALARS:
        return _SCALARS[go_type]
    fields = {name: schema_of(each) for name, each in _structs()[go_type].items()}
    return {"type": "object", KEEP_UNKNOWN: True, "properties": fields}


@cache
def _structs() -> dict[str, dict[str, str]]:
    return msgspec.json.decode(TYPES_FILE.read_bytes(), type=dict[str, dict[str, str]])
