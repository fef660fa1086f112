"""Finds the fields that a schema does not have."""

import difflib
from collections.abc import Iterator
from typing import Any

from ray_operator.model.kinds import Manifest
from ray_operator.model.spec.kubernetes import KEEP_UNKNOWN
from ray_operator.model.spec.schema import part_of

Path = tuple[str | int, ...]


def unknown_fields(value: Any, schema: Manifest, strict: bool, path: Path = ()) -> Iterator[tuple[Path, str]]:
    """Each with a cause. Unless `strict`, only those that the API server would refuse or drop."""
    if isinstance(value, list) and "items" in schema:
        for index, item in enumerate(value):
            yield from unknown_fields(item, schema["items"], strict, (*path, index))
    known = schema.get("properties", {})
    for name, item in value.items() if isinstance(value, dict) else ():
        if name in known or "additionalProperties" in schema:
            yield from unknown_fields(item, part_of(schema, name), strict, (*path, name))
        elif known and (strict or not schema.get(KEEP_UNKNOWN)):
            near = difflib.get_close_matches(name[:100], known, 1)
            yield (*path, name), "no such field" + (f" (did you mean {near[0]}?)" if near else "")
