"""Which objects --state, --since, --problems and --reason choose."""

import argparse
import difflib
import time
from collections.abc import Collection, Iterable

from ray_operator.cli.kinds.item import Item
from ray_operator.client.sync_client import Client, on_objects
from ray_operator.model.reasons import CAUSES


class Filters:
    """All that are given must hold. Within --state or --reason, any one will do."""

    def __init__(self, kind: type[Item], arguments: argparse.Namespace) -> None:
        self._kind = kind
        self._selector: str = (arguments.selector or "").strip()
        self._all_namespaces: bool = arguments.all_namespaces
        self._states = _known(arguments, "state", kind.STATES)
        self.reasons = _known(arguments, "reason", CAUSES)
        self._since: float | None = arguments.since
        self.problems = bool(arguments.problems or self.reasons)

    def __bool__(self) -> bool:
        return bool(self._selector or self._states or self.problems or self._since is not None)

    def __str__(self) -> str:
        only_labels = not (self._states or self.problems or self._since is not None)
        return self._selector if only_labels else "the filters"

    def find(self, spark: Client, cached: bool = False) -> list[Item]:
        kind = self._kind
        listed = on_objects(
            spark, lambda objects: objects.list(kind.KIND, kind, self._selector, self._all_namespaces, cached)
        )
        now = time.time()
        return [item for item in listed if self._admits(item, now)]

    def _admits(self, item: Item, now: float) -> bool:
        if self._states and item.state not in self._states:
            return False
        if self._since is not None and item.changed_at < now - self._since:
            return False
        if not self.problems:
            return True
        problem = item.problem(now)
        return problem is not None and (not self.reasons or problem.among(self.reasons) is not None)


def _known(arguments: argparse.Namespace, flag: str, choices: Collection[str]) -> set[str]:
    given: Iterable[str] = getattr(arguments, flag) or ()
    by_lower = {choice.lower(): choice for choice in choices}
    for word in given:
        if word.lower() not in by_lower:
            near = difflib.get_close_matches(word.lower(), by_lower, 1)
            advice = f"did you mean {by_lower[near[0]]}?" if near else f"use {', '.join(choices)}"
            arguments.usage_error(f"--{flag}: there is no {word!r}; {advice}")
    return {by_lower[word.lower()] for word in given}
