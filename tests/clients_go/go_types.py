"""The program beside this file, and resources that have a value at any place that the Go types know."""

import json
import subprocess
from typing import NamedTuple

from ray_operator.kinds.registry import crds
from ray_operator.model.kinds import GROUP

DEFINITIONS = {kind: crd.manifest() for kind, crd in crds().items() if kind.group == GROUP}
_ANY = {"string": "a", "integer": 2000, "boolean": True, "array": [], "object": {}}


class Field(NamedTuple):
    path: list[str]
    type: str
    pointer: bool


class GoTypes:
    def __init__(self, program):
        self._program = program

    def fields(self, kind, part="spec"):
        listed = json.loads(subprocess.check_output([self._program, kind.value]))
        return [Field(**each) for each in listed if each["path"][:1] == [part] and each["path"][1:]]

    def answers(self, resources):
        given = "".join(json.dumps(each) + "\n" for each in resources)
        printed = subprocess.check_output([self._program], input=given, text=True)
        return [json.loads(line) for line in printed.split("\n")[:-1]]

    def round_trip(self, resource):
        (answer,) = self.answers([resource])
        assert "error" not in answer, answer
        return answer["object"]


def resource_with(kind, *places):
    """Each place is a path and its value. Besides those, it has only what the CRD requires."""
    schema = DEFINITIONS[kind]["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    resource = _least(schema)
    for path, value in places:
        resource = _put(resource, schema, path, value)
    return resource | {"apiVersion": kind.api_version, "kind": kind.value, "metadata": {"name": "any"}}


def _least(schema):
    if "required" in schema:
        return {name: _least(schema["properties"][name]) for name in schema["required"]}
    return _ANY[schema.get("type", "object")]


def _put(present, schema, path, value):
    if not path:
        return value
    step, *rest = path
    if step == "[]":
        first = present[0] if present and isinstance(present, list) else None
        return [_put(first, schema.get("items", {}), rest, value)]
    inner = schema.get("additionalProperties") or schema.get("properties", {}).get(step, {})
    fields = present if isinstance(present, dict) else dict(_least(schema))
    name = "key" if step == "{}" else step
    return fields | {name: _put(fields.get(name), inner, rest, value)}
