"""The rules that tell the proxy which requests to spoil, and how."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import msgspec

from ray_operator.sandbox.audit import Match

_RESOURCE_PATH = re.compile(
    r"/(?:api|apis/[^/]+)/[^/]+(?:/namespaces/(?P<namespace>[^/]+))?"
    r"/(?P<plural>[^/]+)(?:/(?P<name>[^/]+))?(?P<subresource>/.+)?"
)
_VERBS = {"POST": "create", "PUT": "update", "PATCH": "patch"}


@dataclass(slots=True)
class ProxiedRequest:
    """Verb and resource are spelled as in the audit log."""

    verb: str
    resource: str
    namespace: str
    name: str
    query: dict[str, str]
    body: Any
    # Seconds on the monotonic clock.
    time: float
    # Zero until it is answered.
    code: int = 0

    @classmethod
    def parse(cls, method: str, target: str, content: bytes, time: float) -> "ProxiedRequest":
        url = urlsplit(target)
        query = dict(parse_qsl(url.query))
        match = _RESOURCE_PATH.fullmatch(url.path)
        parts = {key: unquote(value) for key, value in match.groupdict("").items()} if match else {}
        name = parts.get("name", "")
        try:
            body = msgspec.json.decode(content)
        except msgspec.DecodeError:
            body = None
        if method == "DELETE":
            verb = "delete" if name else "deletecollection"
        elif query.get("watch") in ("true", "1"):
            verb = "watch"
        else:
            verb = _VERBS.get(method, "get" if name or not match else "list")
        if not name and isinstance(body, dict):
            name = body.get("metadata", {}).get("name", "")
        resource = parts.get("plural", "") + parts.get("subresource", "")
        return cls(verb, resource, parts.get("namespace", ""), name, query, body, time)

    @property
    def dry_run(self) -> bool:
        return "dryRun" in self.query


class Fault(Enum):
    REFUSE = auto()
    LOSE_RESPONSE = auto()
    HOOK = auto()
    DROP_EVENT = auto()
    EXPIRE_WATCH = auto()


@dataclass(eq=False, slots=True)
class Rule:
    """Applies `times` times, or with None until it is removed. A `with` block removes it."""

    fault: Fault
    match: Match
    times: int | None
    code: int = 0
    retry_after: int | None = None
    # A hook gets the request. What chooses events to drop gets each event.
    callback: Callable[[Any], object] = bool
    hits: int = field(default=0, init=False)

    @property
    def spent(self) -> bool:
        return self.times is not None and self.hits >= self.times

    def remove(self) -> None:
        self.times = 0

    def __enter__(self) -> "Rule":
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()
