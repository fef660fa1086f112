"""Reads and checks the text of each sort of setting. A ValueError says what it must be."""

import json
import re
from typing import Any

from ray_operator.model.durations import parse_duration
from ray_operator.model.policy import memory_bytes

_NAMESPACE = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")
_LEASE = re.compile(r"([-a-z0-9]+/)?[-.a-z0-9]+")


def duration(value: object) -> object:
    return parse_duration(value) if isinstance(value, str) else value


def words(value: Any) -> tuple[str, ...]:
    stripped = (word.strip() for word in (value.split(",") if isinstance(value, str) else value))
    return tuple(dict.fromkeys(filter(None, stripped)))


def namespaces(value: Any) -> tuple[str, ...]:
    names = words(value)
    for name in names:
        if not _NAMESPACE.fullmatch(name):
            raise ValueError(f"{name!r} is not a namespace's name")
    return names


def dns_label(value: str) -> str:
    if value and not _NAMESPACE.fullmatch(value):
        raise ValueError("must be at most 63 lower-case letters, digits and dashes")
    return value


def metrics_prefix(value: str) -> str:
    if not re.fullmatch(r"([a-zA-Z_][-\w]*)?", value, re.ASCII):
        raise ValueError(
            "must be letters, digits, dashes and underscores, and not begin with a digit or dash"
        )
    return value


def metrics_labels(value: Any) -> tuple[str, ...]:
    names = [name.strip() for name in (value.split(",") if isinstance(value, str) else value)]
    for name in filter(None, names):
        if not re.fullmatch(r"[a-zA-Z][-\w./]*", name, re.ASCII) or name in ("le", "quantile"):
            raise ValueError(f"{name!r} cannot be a metric's label")
    return tuple(dict.fromkeys(re.sub(r"[-./]", "_", name) for name in names if name))


def leases(value: Any) -> tuple[str, ...]:
    entries = [entry.strip() for entry in (value.split(",") if isinstance(value, str) else value)]
    if not all(_LEASE.fullmatch(entry) for entry in entries):
        raise ValueError("must be names or namespace/name pairs, separated by commas, or none")
    return tuple(entry for entry in entries if entry != "none")


def bucket_url(value: str) -> str:
    if value and not re.fullmatch(r"s3://[a-z0-9][-.a-z0-9]{1,62}(/[^\s?#]*)?", value):
        raise ValueError("must be s3://bucket or s3://bucket/prefix")
    return value


def http_url(value: str) -> str:
    if value and not re.fullmatch(r"https?://[-.\w:\[\]]+(/\S*)?", value):
        raise ValueError("must be an http or https URL, without credentials")
    return value


def gateway(value: str) -> str:
    if value and not re.fullmatch(
        rf"({_NAMESPACE.pattern}/)?[a-z0-9][-.a-z0-9]*(:[a-z0-9][-.a-z0-9]*)?", value
    ):
        raise ValueError("must be name or namespace/name, with :listener after it if needed")
    return value


def pool_size(value: object) -> object:
    text = str(value).strip().lower()
    if text != "unlimited" and not (text.isascii() and text.isdigit()):
        raise ValueError("must be a whole number from 0, or unlimited")
    return text if text == "unlimited" else int(text)


def from_json(value: object) -> object:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except json.JSONDecodeError:
        raise ValueError("must be JSON") from None


def memory(text: str) -> str:
    try:
        memory_bytes(text)
    except ValueError:
        raise ValueError("must be a size such as 64g or 64Gi") from None
    return text


def host_and_port(value: str) -> str:
    host, _, port = value.rpartition(":")
    if value and not (
        host and "/" not in host and port.isascii() and port.isdigit() and 0 < int(port) < 65536
    ):
        raise ValueError("must be host:port")
    return value


def directory(value: str) -> str:
    if value and not value.startswith("/"):
        raise ValueError("must be an absolute path")
    return value


def lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value
