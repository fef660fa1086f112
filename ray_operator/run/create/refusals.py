"""What it means when a create does not work, and the table of reasons to wait for one."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import NamedTuple

from ray_operator.engine.backoff import Backoff
from ray_operator.model.errors import ApiError, NoFreeSlotError
from ray_operator.model.kinds import Kind
from ray_operator.model.pods.records import ObjectName
from ray_operator.model.run import LABEL_SCHEMES
from ray_operator.model.wire import WireObject

_LONGEST_MESSAGE = 1500


class Severity(Enum):
    INVALID = auto()  # no retry can mend it
    REJECTED = auto()  # the attempt fails, and the restart policy decides
    BLOCKED = auto()  # wait, say why, and try again
    PASSING = auto()  # try again, and speak up only if it lasts
    OUTDATED = auto()  # the driver has not started, and was built from defaults that have changed


class Wait(NamedTuple):
    # The setting that limits the wait. With none, it never fails the run.
    deadline: str = "submission_timeout"
    # Words of the API server's answer that mean this reason.
    signs: tuple[str, ...] = ()
    backoff: Backoff = Backoff(0.5, 30.0)


# The keys are reasons of the Waiting condition.
WAITS = {
    "QuotaExceeded": Wait("capacity_timeout", ("exceeded quota", "status unknown for quota")),
    "Queued": Wait("capacity_timeout"),
    "SparkSubmitBusy": Wait("capacity_timeout"),
    "NamespaceTerminating": Wait(signs=("is being terminated",)),
    # A new namespace gets it a moment later.
    "ServiceAccountMissing": Wait(signs=('serviceaccount "default" not found',)),
    # An API server that has just started denies everything, until it has read the roles.
    "OperatorForbidden": Wait(
        signs=(' is forbidden: User "', "cannot set blockOwnerDeletion", "cannot set an ownerRef")
    ),
    "ApiServerError": Wait(),
    "ConfigMapMissing": Wait(),
    "ConfigMapInvalid": Wait(),
    # A wait only if spark-defaults.conf gave the size.
    "OverLimit": Wait(),
    "PodRewritten": Wait(),
    "PolicyInvalid": Wait(deadline=""),
    "NameTaken": Wait(deadline=""),
    # Only a kind that never gives up waits for this.
    "Rejected": Wait(deadline="", backoff=Backoff(0.5, 60.0)),
    "OptionalObjectMissing": Wait(deadline="", backoff=Backoff(0.5, 300.0)),
}


class RefusedError(Exception):
    def __init__(self, severity: Severity, reason: str, message: str) -> None:
        self.severity = severity
        self.reason = reason
        self.message = message[:_LONGEST_MESSAGE]


class Refusal(NamedTuple):
    """The latest of a streak. It holds only for as long as its basis, such as the spec, is the same."""

    severity: Severity
    reason: str
    message: str
    basis: object
    at: float
    times: int


def refused(error: ApiError, doing: str) -> RefusedError:
    message = f"{doing}: {error}"
    if error.passing or error.code == 409:
        return RefusedError(Severity.PASSING, "ApiServerError", message)
    for reason, wait in WAITS.items():
        if any(words in error.message for words in wait.signs):
            return RefusedError(Severity.BLOCKED, reason, message)
    no_account = "error looking up service account" in error.message and "not found" in error.message
    return RefusedError(Severity.REJECTED, "ServiceAccountMissing" if no_account else "Rejected", message)


@contextmanager
def refusing(doing: str) -> Iterator[None]:
    try:
        yield
    except NoFreeSlotError as error:
        raise RefusedError(Severity.BLOCKED, "SparkSubmitBusy", error.message) from None
    except ApiError as error:
        raise refused(error, doing) from None


def name_taken(object_name: ObjectName, holder: WireObject | None) -> RefusedError:
    kind, name = object_name
    what = f"{kind.lower()} {name}"
    if holder is None:
        return RefusedError(Severity.PASSING, "NameTaken", f"{what} was just deleted")
    metadata = holder.metadata
    if metadata.deletion_timestamp or any(each.kind in LABEL_SCHEMES for each in metadata.owner_references):
        return held_by_predecessor(kind, holder)
    prefix = "driver pod already exists: " if kind is Kind.POD else ""
    return RefusedError(Severity.REJECTED, "NameTaken", f"{prefix}{what} does not belong to this resource")


def held_by_predecessor(kind: Kind, holder: WireObject) -> RefusedError:
    """As a rule it belongs to a deleted resource of the same name, and is on its way out."""
    finalizers = holder.metadata.finalizers
    held = f" (held by finalizer {', '.join(finalizers)})" if finalizers else ""
    message = f"waiting for the deletion of another owner's {kind.lower()} {holder.metadata.name}{held}"
    return RefusedError(Severity.BLOCKED, "NameTaken", message)
