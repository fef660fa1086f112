"""What keeps a running operator from working, as its probes and metrics report it."""

from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from ray_operator.kube.watch import Watch

# Longer than an API server takes to restart.
_WATCH_FAILURE_GRACE = 10.0


class Cause(StrEnum):
    CRD = "crd"
    PERMISSIONS = "permissions"
    WATCH = "watch"


class Problem(NamedTuple):
    cause: Cause
    # None if it affects the whole operator.
    namespace: str | None
    message: str


def failing_watches(namespace: str | None, watches: Iterable[Watch[Any]]) -> list[Problem]:
    return [
        Problem(Cause.WATCH, namespace, f"the watch of {watch.query.path} keeps failing: {watch.problem}")
        for watch in watches
        if watch.failing_for > _WATCH_FAILURE_GRACE
    ]


def summarised(problems: Iterable[Problem], watched: Collection[str | None]) -> list[Problem]:
    """One problem per cause and namespace. If every namespace has one, they count as operator-wide."""
    firsts: dict[tuple[Cause, str | None], Problem] = {}
    for problem in problems:
        firsts.setdefault((problem.cause, problem.namespace), problem)
    if {namespace for _, namespace in firsts}.issuperset(watched):
        return [problem._replace(namespace=None) for problem in firsts.values()]
    return list(firsts.values())
