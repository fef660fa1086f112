"""Where a spec holds text, and so where YAML's reading of an unquoted 07, NO or 3.10 changes a value."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel
from typing_extensions import is_typeddict

from ray_operator.model.kinds import Kind
from ray_operator.model.spec.application import SparkApplicationSpec
from ray_operator.model.spec.base import QUANTITY, Text
from ray_operator.model.spec.connect import SparkConnectSpec
from ray_operator.model.spec.parse import field_path
from ray_operator.model.spec.schedule import ScheduledSparkApplicationSpec

ADVICE = (
    "a number or a boolean stands where text is meant. Put it in quotes: "
    "YAML turns 07, NO and 3.10 into 7, false and 3.1, and Go clients such as Kueue cannot read the resource"
)
_FIELDS_SHOWN = 5
_SPECS: dict[str, type[BaseModel]] = {
    Kind.APPLICATION: SparkApplicationSpec,
    Kind.SCHEDULE: ScheduledSparkApplicationSpec,
    Kind.CONNECT: SparkConnectSpec,
}
# Wherever a pod has a field of one of these names, all that it holds is text.
_TEXT_IN_PODS = {
    *("name", "key", "value", "values", "path", "subPath", "command", "options"),
    *("labels", "annotations", "matchLabels", "volumeAttributes", "claimName", "secretName"),
}


@dataclass(frozen=True, slots=True)
class Shape:
    """A value that is text, or the parts of one that lead to text."""

    is_text: bool = False
    # Whether a number or a boolean is taken for its text here, rather than refused.
    lenient: bool = False
    fields: dict[str, "Shape"] = field(default_factory=dict)
    # Of a list, and of a map.
    items: "Shape | None" = None
    values: "Shape | None" = None
    # A part of a pod, of which the model describes only some fields or none.
    free_form: bool = False

    def of(self, step: str | int) -> "Shape":
        if described := self.items if isinstance(step, int) else self.fields.get(step, self.values):
            return described
        if self.is_text or (self.free_form and step in _TEXT_IN_PODS):
            return TEXT
        # The only `values` that are numbers.
        return _FREE_FORM if self.free_form and step != "exitCodes" else NO_TEXT


NO_TEXT = Shape()
TEXT = Shape(is_text=True)
_FREE_FORM = Shape(free_form=True)
_METADATA = Shape(fields=dict.fromkeys(("name", "generateName", "namespace", "labels", "annotations"), TEXT))


@cache
def spec_shape(kind: str) -> Shape:
    return _shape(_SPECS[kind])


def manifest_shape(kind: object) -> Shape:
    """Of kinds other than ours, only the metadata is known."""
    spec = spec_shape(str(kind)) if str(kind) in _SPECS else NO_TEXT
    return Shape(fields={"metadata": _METADATA, "spec": spec})


def unquoted_fields(spec: Any, kind: str = Kind.APPLICATION) -> list[str]:
    """The paths of the numbers and booleans that stand where text is meant."""
    return [field_path(*path) for path in _unquoted(spec, spec_shape(kind), ())]


def in_brief(fields: list[str]) -> str:
    more = len(fields) - _FIELDS_SHOWN
    return ", ".join(fields[:_FIELDS_SHOWN]) + (f" and {more} more" if more > 0 else "")


def _unquoted(value: Any, shape: Shape, path: tuple[str | int, ...]) -> Iterator[tuple[str | int, ...]]:
    if shape.is_text and isinstance(value, int | float):
        yield path
    elif shape is not NO_TEXT and isinstance(value, dict | list):
        for step, each in value.items() if isinstance(value, dict) else enumerate(value):
            if not isinstance(each, str):
                yield from _unquoted(each, shape.of(step), (*path, step))


def _shape(annotation: Any) -> Shape:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation == Text:
        return Shape(is_text=True, lenient=True)
    if annotation is str or origin is Literal:
        return TEXT
    if annotation == dict[str, Any]:
        return _FREE_FORM
    if origin in (Union, UnionType):
        return _shape(next(each for each in arguments if each is not NoneType))
    if origin is Annotated and QUANTITY in arguments:
        return NO_TEXT
    if origin in (list, dict):
        inner = _shape(arguments[-1])
        return NO_TEXT if inner is NO_TEXT else Shape(items=inner) if origin is list else Shape(values=inner)
    if arguments:
        return _shape(arguments[0])
    fields = {name: shape for name, each in _fields(annotation) if (shape := _shape(each)) is not NO_TEXT}
    free_form = getattr(annotation, "__pydantic_config__", {}).get("extra") == "allow"
    return Shape(fields=fields, free_form=free_form) if fields or free_form else NO_TEXT


def _fields(annotation: Any) -> list[tuple[str, Any]]:
    if is_typeddict(annotation):
        return list(get_type_hints(annotation, include_extras=True).items())
    if issubclass(annotation, BaseModel):
        hints = get_type_hints(annotation, include_extras=True)
        return [(each.alias or name, hints[name]) for name, each in annotation.model_fields.items()]
    return []
