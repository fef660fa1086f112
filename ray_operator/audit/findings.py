"""What the audit can say of an object. These names are in its JSON, so none may change."""

from enum import Enum, StrEnum

from msgspec import Struct

from ray_operator.audit.inventory import Item, Summary


class Leak(Enum):
    """Why an object is provably of no more use."""

    DriverGone = "its driver is gone"
    DriverFinished = "its driver has finished"
    ApplicationGone = "its application is gone"
    ApplicationFinished = "its application has finished"
    ServerGone = "its SparkConnect is gone"
    RetentionOver = "a finished driver, past its retention"


class Spared(Enum):
    """Why an object is kept although it is not known to be in use."""

    NoProof = "no driver was found, but it may run in client mode"
    Orphaned = "its driver was orphaned on purpose"
    AwaitingVerdict = "its application has not finished"
    Retained = "its driver is within its retention"
    OperatorRetains = "ray-operator decides how long its driver stays"
    ForeignOwner = "its driver belongs to another controller"
    OtherManager = "its application is managed by another controller"
    ApplicationUnknown = "its application could not be read"
    ServerUnknown = "its SparkConnect could not be read"
    Terminating = "it is being deleted already"


class Outcome(StrEnum):
    DELETED = "deleted"
    # It or its application changed after the audit looked, so the proof no longer holds.
    CHANGED = "changed"
    FAILED = "failed"


class Finding(Struct, gc=False):
    item: Item
    reason: Leak | Spared
    # The proof holds only while this application stays as it is.
    witness: Summary | None = None
    outcome: Outcome | None = None
    error: str = ""
