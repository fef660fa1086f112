"""The schema of a spec's model. The CRDs publish it, and whatever walks a spec goes by it."""

from functools import cache

from pydantic import BaseModel

from ray_operator.model.kinds import Manifest
from ray_operator.model.spec.base import GO_TYPE
from ray_operator.model.spec.kubernetes import KEEP_UNKNOWN, schema_of

# Upper limits are left out: they are the operator's, which reports them in status.
_KEPT_KEYWORDS = ("type", "description", "enum", "minimum", "required", KEEP_UNKNOWN)


@cache
def structural_schema(model: type[BaseModel], go_types: bool = True) -> Manifest:
    """Shared, so not to be changed."""
    generated = model.model_json_schema()
    return _structural(generated, generated.get("$defs", {}), go_types)


def part_of(schema: Manifest, step: str | int) -> Manifest:
    """Of a field, a map's value or a list's item. Empty if there is no such part."""
    if isinstance(step, int):
        return schema.get("items") or {}
    return schema.get("additionalProperties") or schema.get("properties", {}).get(step) or {}


def _structural(schema: Manifest, definitions: Manifest, for_go: bool) -> Manifest:
    """Rewrites pydantic's JSON Schema with no references, unions or defaults."""
    result: Manifest = {}
    if "$ref" in schema:
        result = _structural(definitions[schema["$ref"].rpartition("/")[2]], definitions, for_go)
        # That of a definition is a docstring, written for programmers.
        result.pop("description", None)
    if "anyOf" in schema:
        (present,) = (option for option in schema["anyOf"] if option.get("type") != "null")
        result = _structural(present, definitions, for_go)
    result |= {keyword: schema[keyword] for keyword in _KEPT_KEYWORDS if keyword in schema}
    if for_go and GO_TYPE in schema:
        result.pop(KEEP_UNKNOWN, None)
        return schema_of(schema[GO_TYPE]) | result
    if "properties" in schema:
        result["properties"] = {
            name: _structural(each, definitions, for_go) for name, each in schema["properties"].items()
        }
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict):
            result[keyword] = _structural(schema[keyword], definitions, for_go)
    return result
