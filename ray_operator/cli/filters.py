"""Which resources --state, --since, --problems and --reason choose."""

import argparse
import difflib
import time
from collections.abc import Collection, Iterable

from ray_operator import Client, SparkResource
from ray_operator.model.description import View
from ray_operator.model.reasons import CAUSES


class Filters:
    """All that are given must hold. Within --state or --reason, any one will do."""

    def __init__(self, view: View, arguments: argparse.Namespace) -> None:
        self._kind = view.name
        self._selector: str = (arguments.selector or "").strip()
        self._all_namespaces: bool = arguments.all_namespaces
        self._states = _known(arguments, "state", view.states)
        self.reasons = _known(arguments, "reason", {**CAUSES, **view.causes})
        self._since: float | None = arguments.since
        self.problems = bool(arguments.problems or self.reasons)

    def __bool__(self) -> bool:
        return bool(self._selector or self._states or self.problems or self._since is not None)

    def __str__(self) -> str:
        only_labels = not (self._states or self.problems or self._since is not None)
        return self._selector if only_labels else "the filters"

    def find(self, spark: Client, cached: bool = False) -> list[SparkResource]:
        listed = spark.resources(self._kind).list(
            selector=self._selector, all_namespaces=self._all_namespaces, cached=cached
        )
        return list(filter(self._admits, listed))

    def _admits(self, resource: SparkResource) -> bool:
        if self._states and resource.summary.state not in self._states:
            return False
        if self._since is not None and resource.summary.changed_at < time.time() - self._since:
            return False
        if not self.problems:
            return True
        problem = resource.summary.problem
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
