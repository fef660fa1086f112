"""The facts that the actor's state acts on. Other notes are declared beside the effects that make them."""

from ray_operator.engine.effects import Effect, Fact
from ray_operator.model.pods.records import ObjectName, Record
from ray_operator.model.status.fields import AppliedPolicies
from ray_operator.run.create.refusals import RefusedError, Severity
from ray_operator.spark.manifests import RunManifests

# The task of creating a run's objects. Its basis is the run's number and the spec's hash.
CREATE = "create"


class Note(Fact, frozen=True):
    """A fact that the actor only keeps. `ObservedRun.last` gives the latest of each type."""


class Finding(Note, frozen=True):
    """A note that holds only while its basis, such as a pod's UID, is the same. See `ObservedRun.finding`."""

    basis: object


class ExecutorCheck(Note, frozen=True):
    """The latest dry run of an executor."""

    at: float
    # Empty if it was admitted, and None if there was no verdict.
    refusal: str | None
    # Waiting will not help, and an earlier check was refused too.
    final: bool = False
    # None was made, since the run starts with no executor and is allowed more time.
    early: bool = False


class EditCheck(Finding, frozen=True):
    """Whether the run that an edit or a rerun asks for could start."""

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


class RefusalCleared(Fact, frozen=True):
    """Ends the streak of refusals of a task."""

    task: str


class DriverCreated(Finding, frozen=True):
    """Its basis is the run's identity."""

    run: RunManifests
    policies: AppliedPolicies | None


class Provisioned(Fact, frozen=True):
    """The objects that were built with the driver have been tried, and need not be kept."""


class Unrepairable(Fact, frozen=True):
    names: frozenset[ObjectName]


class PredecessorsLeft(Note, frozen=True):
    """Pods that a deleted resource of this name may still run. Empty if they have yet to be looked for."""

    names: list[str] | None


class EarlierSpec(Finding, frozen=True):
    """The spec before an edit. Status keeps only its hash, which is the basis."""

    spec: bytes


class Resizes(Note, frozen=True):
    # The UIDs of executors whose cached limit is too low, but for which we have asked.
    asked: frozenset[str] = frozenset()
    refused_at: float = 0.0


class Searched(Fact, frozen=True):
    """A teardown has looked for these, and need not do so again."""

    # "driver" of a submission id, "orphans" of a Spark application id, or "dependents" or a kind of a driver.
    what: str
    of: str


class Found(Fact, frozen=True):
    """A list showed this object of ours."""

    record: Record


class MayExist(Fact, frozen=True):
    """Something other than a request of ours may create this object."""

    name: ObjectName


class PodsListed(Fact, frozen=True):
    # The executors that the cache had, and the list had not.
    missing: list[str]


class DeletesSent(Fact, frozen=True):
    records: tuple[Record, ...]
    again: bool


def noting(effect: Effect[object], *facts: Fact) -> Effect[None]:
    """The facts hold once the effect has worked."""
    yield from effect
    for fact in facts:  # noqa: UP028 (a tuple's iterator cannot be sent a result)
        yield fact
