"""The base class and the scalar types of the spec."""

from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema
from pydantic.alias_generators import to_camel

from ray_operator.model.spec import limits

KEEP_UNKNOWN = "x-kubernetes-preserve-unknown-fields"
FREE_FORM = WithJsonSchema({"type": "object", KEEP_UNKNOWN: True})
# The CRD takes whatever Kubeflow's does. Where that is more than can run, status names the field.
ANY_INTEGER = WithJsonSchema({"type": "integer"})
ANY_STRING = WithJsonSchema({"type": "string"})


def _as_text(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float):
        return format(Decimal(repr(value)), "f")
    return value


# YAML makes numbers and booleans of unquoted text. Only a schema with no type admits all three.
Text = Annotated[str, BeforeValidator(_as_text), WithJsonSchema({KEEP_UNKNOWN: True})]
TextMap = dict[str, Text]
# Read as text too, but here a number is as right as a string to every client.
QUANTITY = object()
Quantity = Annotated[Text, QUANTITY]
FreeForm = Annotated[dict[str, Any], FREE_FORM]

Flag = Annotated[bool, Field(strict=True)]
Integer = Annotated[int, Field(strict=True)]
Count = Annotated[int, Field(strict=True, ge=0, le=2**31 - 1)]
Seconds = Annotated[int, Field(strict=True, le=limits.SECONDS)]
ExecutorCount = Annotated[int, Field(strict=True, ge=0, le=limits.EXECUTORS)]
PortNumber = Annotated[int, Field(strict=True, ge=1, le=65535)]


class SpecModel(BaseModel):
    """An empty string means unset, as it does to the Go clients that send them."""

    model_config = ConfigDict(alias_generator=to_camel, extra="ignore", frozen=True)


def optional(description: str, **constraints: Any) -> Any:
    return Field(default=None, description=description, **constraints)


def text(description: str) -> Any:
    return Field(default="", description=description)


def flag(description: str) -> Any:
    return Field(default=False, description=description)


def listing(description: str, **constraints: Any) -> Any:
    return Field(default_factory=list, description=description, **constraints)


def mapping(description: str) -> Any:
    return Field(default_factory=dict, description=description)
