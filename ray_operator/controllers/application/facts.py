"""What the effects learn that only an application has."""

from dataclasses import dataclass, field

from ray_operator.controllers.application.growth import Growth
from ray_operator.core.effects import Fact
from ray_operator.model.status import Reconciliation

_MOST_ACTIONS = 20


@dataclass(slots=True)
class FreshPass:
    """A pass that somebody waits for, from its direct reads until nothing is left to do."""

    # What those reads are good for: a version of the application, and the callers who had asked by then.
    version: int = 0
    askers: tuple[int, ...] = ()
    actions: list[str] = field(default_factory=list)

    def note(self, words: str) -> None:
        if words not in self.actions[-1:] and len(self.actions) < _MOST_ACTIONS:
            self.actions.append(words)


class MemoryRefused(Fact, frozen=True):
    """For this version of the application, what may stay of its learnt memory, and why no more."""

    version: int
    kept: dict[str, str]
    why: str


class GrowthFound(Fact, frozen=True):
    run_number: int
    growth: Growth


class ArchiveBegun(Fact, frozen=True):
    run_number: int


class FinalizerSet(Fact, frozen=True):
    present: bool


class SidecarsStopped(Fact, frozen=True):
    pod_uids: frozenset[str]


class ReadAfresh(Fact, frozen=True):
    version: int
    askers: tuple[int, ...]


class Acknowledged(Fact, frozen=True):
    askers: tuple[int, ...]
    result: Reconciliation
