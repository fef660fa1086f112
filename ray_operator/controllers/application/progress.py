"""What an application's actor remembers of work that is under way, and that status does not hold yet."""

from dataclasses import dataclass, field

from ray_operator.controllers.application.growth import Growth
from ray_operator.core.effects import Fact
from ray_operator.core.last_words import LastWords
from ray_operator.core.refusals import Refusal, RefusedError, Severity
from ray_operator.model.records import ObjectName, Record
from ray_operator.model.run import RunIdentity
from ray_operator.model.status import AppliedPolicies, Reconciliation
from ray_operator.model.tasks import ArchiveNews
from ray_operator.model.ticket import Ticket
from ray_operator.spark.manifests import RunManifests

_MOST_ACTIONS = 20
NO_NAMES: frozenset[ObjectName] = frozenset()


@dataclass(slots=True)
class Submission:
    """How the creation of a run's objects is going."""

    refusal: Refusal | None = None
    built: tuple[RunIdentity, RunManifests] | None = None
    not_to_repair: frozenset[ObjectName] = NO_NAMES
    # Pods that a deleted application of this name may still run. Empty if they have yet to be looked for.
    predecessors: list[str] | None = None
    # What policies gave the run that `built` holds.
    policies: AppliedPolicies | None = None
    # A ticket to store, with the version of the application that it was drawn for.
    ticket: tuple[int, Ticket] | None = None
    # A run that the queue need not count.
    unqueued: str = ""
    # For this version of the application, what may stay of its learnt memory, and why no more.
    less_memory: tuple[int, dict[str, str], str] | None = None


class Mounts(Fact, frozen=True):
    """What a pending driver's events have said of its volumes."""

    driver_uid: str = ""
    read_at: float = 0.0
    reads: int = 0
    failing: bool = False
    done: bool = False


@dataclass(slots=True)
class Resizes:
    # The UIDs of executors whose cached limit is too low, but for which we have asked.
    asked: dict[str, None] = field(default_factory=dict)
    refused_at: float = 0.0


class ExecutorCheck(Fact, frozen=True):
    """The latest dry run of an executor."""

    at: float
    # Empty if it was admitted, and None if there was no verdict.
    refusal: str | None
    # Waiting will not help, and an earlier check was refused too.
    final: bool = False


class EditCheck(Fact, frozen=True):
    """Whether the run that an edit or a rerun asks for could start."""

    basis: object
    at: float
    # The checks in a row that have failed, and how the last one did.
    times: int = 0
    severity: Severity | None = None
    reason: str = ""
    message: str = ""


@dataclass(slots=True)
class Evidence:
    """What is on its way into status."""

    # With the number of their run.
    last_words: tuple[int, LastWords | None] = (0, None)
    log_tries: int = 0
    # For the driver of this UID, what its events say of an eviction.
    eviction: tuple[str, str] = ("", "")
    # For a run whose driver went unseen, the last state that the API server remembers of it.
    replayed: tuple[tuple[str, str] | None, Record | None] = (None, None)
    # For the run of this number, the memory to try next. None if it had enough.
    growth: tuple[int, Growth | None] = (0, None)
    # By run number: when archiving began, and its latest news.
    archives: dict[int, tuple[float, ArchiveNews]] = field(default_factory=dict)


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


# What the application's other effects learn


class Refused(Fact, frozen=True):
    identity: RunIdentity
    error: RefusedError


class Postponed(Fact, frozen=True):
    """Nothing refused the driver, but status must first store a ticket or less memory."""


class DriverCreated(Fact, frozen=True):
    identity: RunIdentity
    run: RunManifests
    policies: AppliedPolicies | None


class Provisioned(Fact, frozen=True):
    succeeded: bool


class Unrepairable(Fact, frozen=True):
    names: frozenset[ObjectName]


class PredecessorsLeft(Fact, frozen=True):
    names: list[str] | None


class TicketDrawn(Fact, frozen=True):
    version: int
    ticket: Ticket


class Unqueued(Fact, frozen=True):
    submission_id: str


class MemoryRefused(Fact, frozen=True):
    version: int
    kept: dict[str, str]
    why: str


class GrowthFound(Fact, frozen=True):
    run_number: int
    growth: Growth


class LogRequested(Fact, frozen=True):
    """Counts as a try, however it ends."""


class LastWordsRead(Fact, frozen=True):
    run_number: int
    words: LastWords


class EvictionRead(Fact, frozen=True):
    driver_uid: str
    message: str


class Replayed(Fact, frozen=True):
    run: tuple[str, str]
    driver: Record | None


class ArchiveBegun(Fact, frozen=True):
    run_number: int


class EarlierSpec(Fact, frozen=True):
    spec_hash: str
    spec: bytes


class FinalizerSet(Fact, frozen=True):
    present: bool


class SidecarsStopped(Fact, frozen=True):
    pod_uids: frozenset[str]


class ResizeBegun(Fact, frozen=True):
    # Whether those that were refused are asked for again.
    again: bool


class ResizeAnswered(Fact, frozen=True):
    pod: Record
    refusal: str


class ReadAfresh(Fact, frozen=True):
    version: int
    askers: tuple[int, ...]


class Acknowledged(Fact, frozen=True):
    askers: tuple[int, ...]
    result: Reconciliation
