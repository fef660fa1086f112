"""The API server's audit log."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec

from ray_operator.sandbox.json_lines import JsonLines

WRITE_VERBS = frozenset({"create", "update", "patch", "delete", "deletecollection"})

POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [{"level": "None", "users": ["system:apiserver"]}, {"level": "Metadata"}],
}


@dataclass(frozen=True, slots=True)
class AuditedRequest:
    time: datetime
    answered: datetime
    user: str
    verb: str
    # The plural, with any subresource: "pods", "sparkapplications/status". Empty for paths such as /version.
    resource: str
    namespace: str
    name: str
    code: int
    uri: str


class AuditLog:
    """A request is logged just after its response, and a watch when it opens."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines = JsonLines(path, _parse)

    def mark(self) -> int:
        """A position to pass as `since`."""
        return len(self._lines.read())

    def requests(
        self,
        *,
        user: str | None = None,
        verb: str | Collection[str] | None = None,
        resource: str | None = None,
        namespace: str | None = None,
        name: str | None = None,
        since: int = 0,
    ) -> list[AuditedRequest]:
        verbs = [verb] if isinstance(verb, str) else verb
        return [
            request
            for request in self._lines.read()[since:]
            if user in (None, request.user)
            and (verbs is None or request.verb in verbs)
            and resource in (None, request.resource)
            and namespace in (None, request.namespace)
            and name in (None, request.name)
        ]


def _parse(line: bytes) -> AuditedRequest | None:
    try:
        event = msgspec.json.decode(line)
    except msgspec.DecodeError:  # A killed API server can leave half a line.
        return None
    code = event.get("responseStatus", {}).get("code", 0)
    if event["verb"] == "watch" and event["stage"] != "ResponseStarted" and code < 400:
        return None
    if event["stage"] == "ResponseStarted" and code >= 400:
        return None
    target = event.get("objectRef", {})
    return AuditedRequest(
        time=datetime.fromisoformat(event["requestReceivedTimestamp"]),
        answered=datetime.fromisoformat(event["stageTimestamp"]),
        user=event["user"].get("username", ""),
        verb=event["verb"],
        resource="/".join(target[part] for part in ("resource", "subresource") if part in target),
        namespace=target.get("namespace", ""),
        name=target.get("name", ""),
        code=code,
        uri=event["requestURI"],
    )
