"""From a stored spec to a checked one."""

import re
from typing import Any, TypeVar

import msgspec
from pydantic import BaseModel, ValidationError

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.spec import limits
from ray_operator.model.spec.application import SparkApplicationSpec
from ray_operator.model.spec.base import STORED

M = TypeVar("M", bound=BaseModel)

_LONGEST_KEY = 200
_CAUSES = {
    "missing": "is required",
    "model_type": "should be an object",
    "dict_type": "should be an object",
    "string_type": "should be a string",
}


def parse_spec(raw: dict[str, Any]) -> SparkApplicationSpec:
    """Checks types and limits. The result shares nothing with `raw`."""
    return validated(SparkApplicationSpec, checked_copy(raw))


def validated(model: type[M], given: Any) -> M:
    """Raises InvalidApplicationError for the first fault."""
    try:
        return model.model_validate(given, context=STORED)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        cause = _CAUSES.get(first["type"]) or re.sub(r"^(Input|List|String) ", "", first["msg"])
        # The ValidationError quotes the input, so it must not reach a traceback.
        raise InvalidApplicationError(field_path(*first["loc"]), cause) from None


def checked_copy(raw: dict[str, Any]) -> Any:
    spec = _copy_without_nulls(raw, ())
    size = _encoded_size(spec)
    if size <= limits.SPEC_BYTES:
        return spec
    largest = sorted(spec, key=lambda name: _encoded_size(spec[name]))[-1:] if isinstance(spec, dict) else []
    if size == float("inf"):
        raise InvalidApplicationError(field_path(*largest), "holds a value that JSON cannot express")
    raise InvalidApplicationError(
        field_path(*largest), f"makes the spec {size} bytes as JSON; the limit is {limits.SPEC_BYTES}"
    )


def field_path(*steps: str | int, root: str = "spec") -> str:
    """Such as spec.driver.env[0].name or spec.sparkConf[spark.ui.port]."""
    return root + "".join(_path_step(step) for step in steps)


def _path_step(step: str | int) -> str:
    shown = str(step)[:_LONGEST_KEY].encode(errors="replace").decode()
    return f".{shown}" if shown.isidentifier() else f"[{shown}]"


def _copy_without_nulls(value: Any, path: tuple[str | int, ...]) -> Any:
    """A null means unset, as it does to the API server."""
    if not isinstance(value, dict | list):
        return value
    if len(path) >= limits.NESTING_DEPTH:
        raise InvalidApplicationError(
            field_path(*path[:3]), f"is nested more than {limits.NESTING_DEPTH} levels deep"
        )
    if isinstance(value, list):
        return [_copy_without_nulls(item, (*path, index)) for index, item in enumerate(value)]
    return {
        key: item if isinstance(item, str) else _copy_without_nulls(item, (*path, key))
        for key, item in value.items()
        if item is not None
    }


def _encoded_size(value: Any) -> float:
    try:
        return len(msgspec.json.encode(value))
    except (TypeError, ValueError):
        return float("inf")
