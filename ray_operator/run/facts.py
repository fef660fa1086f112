"""The facts that the actor's state acts on. Other notes are declared beside the effects that make them."""

from ray_operator.engine.effects import Fact
from ray_operator.model.pods.records import ObjectName
from ray_operator.model.run import RunIdentity
from ray_operator.model.status.fields import AppliedPolicies
from ray_operator.run.create.refusals import RefusedError, Severity
from ray_operator.spark.manifests import RunManifests

# The task of creating a run's objects. Its basis is the run's number and the spec's hash.
CREATE = "create"


class Note(Fact, frozen=True):
    """A fact that the actor only keeps. `ObservedRun.last` gives the latest of each type."""


class ExecutorCheck(Note, frozen=True):
    """The latest dry run of an executor."""

    at: float
    # Empty if it was admitted, and None if there was no verdict.
    refusal: str | None
    # Waiting will not help, and an earlier check was refused too.
    final: bool = False
    # None was made, since the run starts with no executor and is allowed more time.
    early: bool = False


class EditCheck(Note, frozen=True):
    """Whether the run that an edit or a rerun asks for could start."""

    basis: object
    at: float
    # The checks in a row that have failed, and how the last one did.
    times: int = 0
    severity: Severity | None = None
    reason: str = ""
    message: str = ""


class Refused(Fact, frozen=True):
    task: str
    basis: object
    error: RefusedError


class Unrefused(Fact, frozen=True):
    """Ends the streak of refusals of a task."""

    task: str


class DriverCreated(Note, frozen=True):
    identity: RunIdentity
    run: RunManifests
    policies: AppliedPolicies | None


class Provisioned(Fact, frozen=True):
    """The objects that were built with the driver have been tried, and need not be kept."""


class Unrepairable(Fact, frozen=True):
    names: frozenset[ObjectName]


class PredecessorsLeft(Note, frozen=True):
    """Pods that a deleted resource of this name may still run. Empty if they have yet to be looked for."""

    names: list[str] | None


class EarlierSpec(Note, frozen=True):
    """The spec before an edit. Status keeps only its hash."""

    spec_hash: str
    spec: bytes


class Resizes(Note, frozen=True):
    # The UIDs of executors whose cached limit is too low, but for which we have asked.
    asked: frozenset[str] = frozenset()
    refused_at: float = 0.0
