"""The form of each setting's text, so that the chart can refuse what the operator would refuse in its pod.

The patterns are in Go's dialect. A test gives the same texts to the chart and to the operator.
"""

from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from ray_operator.model.spec.policy import SparkPolicySpec
from ray_operator.settings import Settings


def _form(expected: str, pattern: str, **more: object) -> dict[str, Any]:
    return {"expected": expected, "pattern": f"^(?:{pattern})$", **more}


def _list_of(item: str) -> str:
    return rf"\s*(?:{item})\s*(?:,\s*(?:{item})\s*)*"


_NAME = "[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?"
_DIGITS = r"\d+(?:_\d+)*"
_PORT = r"0*(?:[1-9]\d{0,3}|[1-5]\d{4}|6[0-4]\d{3}|65[0-4]\d\d|655[0-2]\d|6553[0-5])"
_LABEL = r"[a-zA-Z0-9](?:[-\w.]{0,61}[a-zA-Z0-9])?"
_KEY = rf"(?:{_NAME}(?:\.{_NAME})*/)?{_LABEL}"
_COMPARISON = rf"\s*(?:==?|!=)\s*(?:{_LABEL})?|\s*[<>]\s*\d+|\s+(?:not)?in\s*\({_list_of(f'{_LABEL}|')}\)"

_BY_TYPE: dict[object, dict[str, Any]] = {
    bool: _form("on or off", "(?i)on|off|true|false|yes|no|[01tfyn]"),
    int: _form("a whole number", rf"\s*[-+]?{_DIGITS}(?:\.0+)?\s*"),
    float: _form("a number", rf"\s*[-+]?(?:{_DIGITS}\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*"),
    list[dict[str, Any]]: _form("a list of objects", r"(?s)\s*\[.*", members="map"),
    dict[str, str]: _form("an object whose values are text", r"(?s)\s*\{.*", members="string"),
}
_POLICY_FIELDS = [field.alias or name for name, field in SparkPolicySpec.model_fields.items()]
_BY_VALIDATOR = {
    "duration": _form(
        "a duration such as 90s, 10m or 24h, or never",
        r"(?i)\s*(?:never|0|(?:\d{1,9}(?:\.\d+)?(?:ms|[dhms]))+)\s*",
        unit="s",
    ),
    "namespaces": _form("names of namespaces", _list_of(f"{_NAME}|")),
    "dns_label": _form("at most 63 lower-case letters, digits and dashes", f"{_NAME}|"),
    "metrics_prefix": _form(
        "letters, digits, dashes and underscores, and not begin with a digit or dash", r"[a-zA-Z_][-\w]*|"
    ),
    "metrics_labels": _form(
        "names of labels, other than le and quantile",
        _list_of(r"[a-zA-Z][-\w./]*|"),
        forbidden=r"(^|,)\s*(le|quantile)\s*(,|$)",
    ),
    "leases": _form("names or namespace/name pairs, or none", _list_of("(?:[-a-z0-9]+/)?[-.a-z0-9]+")),
    "bucket_url": _form("s3://bucket or s3://bucket/prefix", r"s3://[a-z0-9][-.a-z0-9]{1,62}(/[^\s?#]*)?|"),
    "http_url": _form("an http or https URL, without credentials", r"https?://[-.\w\pL:\[\]]+(/\S*)?|"),
    "pool_size": _form("a whole number from 0, or unlimited", r"(?i)\s*(?:\d+|unlimited)\s*"),
    "host_and_port": _form("host:port", f"[^/]+:{_PORT}|"),
    "gateway": _form(
        "name or namespace/name, with :listener after it if needed",
        f"(?:{_NAME}/)?[a-z0-9][-.a-z0-9]*(?::[a-z0-9][-.a-z0-9]*)?|",
    ),
    "memory": _form(
        "a size such as 64g or 64Gi", r"\d{1,12}(?i:[kmgt]b?)|(?:\d{1,18}(?:\.\d{0,18})?|\.\d{1,18})[KMGTPE]i"
    ),
    # What is inside those fields is left to the operator.
    "_policy_spec": _form(
        f"an object with no fields but {', '.join(_POLICY_FIELDS)}", r"(?s)\s*\{.*", fields=_POLICY_FIELDS
    ),
    "directory": _form("an absolute path", "(?s)/.*|"),
}
# The operator leaves this one to the API server, which it asks as it starts.
_BY_NAME = {
    "namespace_selector": _form(
        "a label selector", _list_of(rf"!\s*{_KEY}|{_KEY}(?:{_COMPARISON})?") + r"|\s*"
    )
}


def setting_forms() -> dict[str, dict[str, Any]]:
    """A setting that takes any text has none."""
    return {
        name: form | _limits(field)
        for name, field in Settings.model_fields.items()
        if (form := _BY_NAME.get(name) or next(_forms_of(field), None))
    }


def _forms_of(field: FieldInfo) -> Iterator[dict[str, Any]]:
    validators = [each.func.__name__ for each in field.metadata if hasattr(each, "func")]
    yield from (_BY_VALIDATOR[name] for name in validators if name in _BY_VALIDATOR)
    patterns = (each.pattern for each in field.metadata if hasattr(each, "pattern"))
    yield from (_form(f"text that matches {pattern}", pattern) for pattern in patterns)
    if get_origin(field.annotation) is Literal:
        choices = get_args(field.annotation)
        yield _form(" or ".join(choices), ("(?i)" if "lower" in validators else "") + "|".join(choices))
    if field.annotation in _BY_TYPE:
        yield _BY_TYPE[field.annotation]


def _limits(field: FieldInfo) -> dict[str, float]:
    limits = ("ge", "gt", "le", "lt")
    return {name: getattr(each, name) for each in field.metadata for name in limits if hasattr(each, name)}
