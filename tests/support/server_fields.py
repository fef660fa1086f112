"""Checks the fields that a message names against the SparkConnect CRD."""

import re
from functools import cache

from ray_operator.kinds.registry import crds
from ray_operator.model.kinds import Kind

_PATH = re.compile(r"(?<![\w.\[/-])spec((?:\.[A-Za-z_]\w*|\[[^\]]*\])+)")
_STEP = re.compile(r"\.(\w+)|\[([^\]]*)\]")


def missing_fields(message: str) -> list[str]:
    """Each path in the message that a SparkConnect does not have."""
    return [match[0] for match in _PATH.finditer(message) if not _exists(match[1])]


@cache
def _spec_schema() -> dict:
    (version,) = crds()[Kind.CONNECT].manifest()["spec"]["versions"]
    return version["schema"]["openAPIV3Schema"]["properties"]["spec"]


def _exists(path: str) -> bool:
    schema = _spec_schema()
    for name, key in _STEP.findall(path):
        if "properties" not in schema and schema.get("x-kubernetes-preserve-unknown-fields"):
            return True
        known = schema.get("properties", {}).get(name or key)
        schema = known or schema.get("additionalProperties") or (schema.get("items") if key else None)
        if not schema:
            return False
    return True
