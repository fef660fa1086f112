"""What the run layer's effects learn, and what an actor keeps of that until status holds it."""

from dataclasses import dataclass, field

from ray_operator.core.effects import Fact
from ray_operator.core.last_words import LastWords
from ray_operator.core.refusals import RefusedError, Severity
from ray_operator.model.records import ObjectName, Record
from ray_operator.model.run import RunIdentity
from ray_operator.model.status import AppliedPolicies
from ray_operator.model.ticket import Ticket
from ray_operator.spark.manifests import RunManifests

# The task of creating a run's objects. Its basis is the run's number and the spec's hash.
CREATE = "create"
NO_NAMES: frozenset[ObjectName] = frozenset()


@dataclass(slots=True)
class Submission:
    """How the creation of a run's objects is going."""

    built: "DriverCreated | None" = None
    not_to_repair: frozenset[ObjectName] = NO_NAMES
    # Pods that a deleted resource of this name may still run. Empty if they have yet to be looked for.
    predecessors: list[str] | None = None
    # A ticket to store, with the version of the resource that it was drawn for.
    ticket: tuple[int, Ticket] | None = None
    # A run that the queue need not count.
    unqueued: str = ""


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
    # None was made, since the run starts with no executor and is allowed more time.
    early: bool = False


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


class Refused(Fact, frozen=True):
    task: str
    basis: object
    error: RefusedError


class Unrefused(Fact, frozen=True):
    """Ends the streak of refusals of a task."""

    task: str


class DriverCreated(Fact, frozen=True):
    identity: RunIdentity
    run: RunManifests
    policies: AppliedPolicies | None


class Provisioned(Fact, frozen=True):
    """The objects that were built with the driver have been tried, and need not be kept."""


class Unrepairable(Fact, frozen=True):
    names: frozenset[ObjectName]


class PredecessorsLeft(Fact, frozen=True):
    names: list[str] | None


class TicketDrawn(Fact, frozen=True):
    version: int
    ticket: Ticket


class Unqueued(Fact, frozen=True):
    submission_id: str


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


class EarlierSpec(Fact, frozen=True):
    spec_hash: str
    spec: bytes


class ResizeBegun(Fact, frozen=True):
    # Whether those that were refused are asked for again.
    again: bool


class ResizeAnswered(Fact, frozen=True):
    pod: Record
    refusal: str
