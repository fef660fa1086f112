"""Values of the wrong type, above all an unquoted 07, NO or 3.10 where text is meant.

The CRDs refuse them, but a resource that was stored under an older CRD may hold some.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import BaseModel

from ray_operator.model.kinds import Manifest
from ray_operator.model.printable import first_few
from ray_operator.model.spec.application import SparkApplicationSpec
from ray_operator.model.spec.base import as_text
from ray_operator.model.spec.kubernetes import INT32_RANGE, INT_OR_STRING, QUANTITY_PATTERN, TIME_PATTERN
from ray_operator.model.spec.parse import field_path
from ray_operator.model.spec.schema import part_of, structural_schema

ADVICE = (
    "a number or a boolean stands where text is meant. Put it in quotes: "
    "YAML turns 07, NO and 3.10 into 7, false and 3.1, and Go clients such as Kueue cannot read the resource"
)
_FIELDS_SHOWN = 5
_TYPES = {
    "string": (str, "a string"),
    "boolean": (bool, "true or false"),
    "array": (list, "a list"),
    "object": (dict, "an object"),
}


class Fault(NamedTuple):
    path: tuple[str | int, ...]
    expected: str
    # Whether quoting the value would make it valid.
    unquoted: bool

    @property
    def field(self) -> str:
        return field_path(*self.path)


def faults_in(spec: Any, model: type[BaseModel] = SparkApplicationSpec) -> Iterator[Fault]:
    """The values in a spec that Kubeflow's Go types cannot decode."""
    return _faults(spec, structural_schema(model), ())


def unquoted_fields(spec: Any) -> list[str]:
    return [each.field for each in faults_in(spec) if each.unquoted]


def with_text(spec: Any) -> Any:
    """A copy of an application's spec, with each unquoted value as the text that the job gets."""
    return _with_text(spec, structural_schema(SparkApplicationSpec))


def in_brief(fields: list[str]) -> str:
    return first_few(fields, _FIELDS_SHOWN)


def _with_text(value: Any, schema: Manifest) -> Any:
    if isinstance(value, dict):
        return {name: _with_text(each, part_of(schema, name)) for name, each in value.items()}
    if isinstance(value, list):
        return [_with_text(each, part_of(schema, 0)) for each in value]
    return as_text(value) if schema.get("type") == "string" else value


def _faults(value: Any, schema: Manifest, path: tuple[str | int, ...]) -> Iterator[Fault]:
    if value is None or not schema:
        return
    if expected := _expected(value, schema):
        yield Fault(path, expected, expected == "a string" and isinstance(value, int | float))
    elif isinstance(value, dict | list):
        for step, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _faults(each, part_of(schema, step), (*path, step))


def _expected(value: Any, schema: Manifest) -> str:
    """Describes the type that the schema expects, or returns "" if the value has it."""
    if pattern := schema.get("pattern"):
        matches = isinstance(value, str) and re.fullmatch(pattern, value, re.ASCII)
        if matches or (pattern == QUANTITY_PATTERN and type(value) in (int, float)):
            return ""
        return "a time such as 2030-01-02T03:04:05Z" if pattern == TIME_PATTERN else "a quantity such as 10Gi"
    if schema.get("type") in _TYPES:
        python_type, words = _TYPES[schema["type"]]
        return "" if isinstance(value, python_type) else words
    if INT_OR_STRING in schema and isinstance(value, str):
        return ""
    bits = 32 if schema.get("maximum") == INT32_RANGE["maximum"] else 64
    fits = type(value) is int and -(2 ** (bits - 1)) <= value < 2 ** (bits - 1)
    return "" if fits else f"an integer of {bits} bits"
