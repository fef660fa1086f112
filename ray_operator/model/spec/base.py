"""The base class and the scalar types of the spec."""

import difflib
import warnings
from decimal import Decimal
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)
from pydantic.alias_generators import to_camel

from ray_operator.model.spec import limits
from ray_operator.model.spec.kubernetes import KEEP_UNKNOWN

# In a JSON Schema: the type that Kubeflow's Go clients read the field into, from which the CRD follows.
GO_TYPE = "x-go-type"
# The CRD accepts whatever Kubeflow's does. A value that cannot run is then reported in status.
ANY_INTEGER = WithJsonSchema({"type": "integer", GO_TYPE: "int32"})
ANY_STRING = WithJsonSchema({"type": "string"})


def embedded(struct: str) -> WithJsonSchema:
    """One of Kubernetes' own structs, of which the model describes only some fields or none."""
    return WithJsonSchema({"type": "object", GO_TYPE: struct})


def as_text(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float):
        return format(Decimal(repr(value)), "f")
    return value


# YAML makes numbers and booleans of unquoted text. Policies may hold them, and so may older resources.
Text = Annotated[str, BeforeValidator(as_text), WithJsonSchema({KEEP_UNKNOWN: True, GO_TYPE: "string"})]
TextMap = dict[str, Text]
# Parsed like Text, but the schema allows a number, as every Kubernetes client does for a quantity.
Quantity = Annotated[Text, WithJsonSchema({GO_TYPE: "quantity"})]
FreeForm = Annotated[dict[str, Any], WithJsonSchema({"type": "object", KEEP_UNKNOWN: True})]

Flag = Annotated[bool, Field(strict=True)]
Integer = Annotated[int, Field(strict=True)]
_Int32 = Annotated[Integer, Field(json_schema_extra={GO_TYPE: "int32"})]
Count = Annotated[_Int32, Field(ge=0, le=2**31 - 1)]
Seconds = Annotated[int, Field(strict=True, le=limits.SECONDS)]
ExecutorCount = Annotated[_Int32, Field(ge=0, le=limits.EXECUTORS)]
PortNumber = Annotated[_Int32, Field(ge=1, le=65535)]

# The validation context for specs from the API server: camelCase only, and no warning on unknown fields.
STORED = object()


class SpecModel(BaseModel):
    """An empty string means unset, as it does to the Go clients that send them."""

    model_config = ConfigDict(alias_generator=to_camel, extra="ignore", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _either_spelling(cls, given: object, info: ValidationInfo) -> object:
        """The Python API takes spark_conf or sparkConf, and warns of unknown fields."""
        if info.context is STORED or not isinstance(given, dict):
            return given
        aliases = {name: field.alias or name for name, field in cls.model_fields.items()}
        known, spelled = [*aliases, *aliases.values()], {}
        for name, value in given.items():
            alias = aliases.get(name, name)
            if name not in known:
                hint = "".join(
                    f"; did you mean {near}?" for near in difflib.get_close_matches(str(name), known, 1)
                )
                warnings.warn(f"{cls.__name__} has no field {name}, and ignores it{hint}", stacklevel=3)
            elif alias in spelled:
                raise ValueError(f"{alias} is given twice, in both spellings")
            spelled[alias] = value
        return spelled


def optional(description: str, **constraints: Any) -> Any:
    return Field(default=None, description=description, **constraints)


def text(description: str, **constraints: Any) -> Any:
    return Field(default="", description=description, **constraints)


def flag(description: str) -> Any:
    return Field(default=False, description=description)


def listing(description: str, **constraints: Any) -> Any:
    return Field(default_factory=list, description=description, **constraints)


def mapping(description: str) -> Any:
    return Field(default_factory=dict, description=description)
