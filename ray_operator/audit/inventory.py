"""What the audit keeps of a cluster: a few hundred bytes of each object that may be Spark's."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from sys import intern

import msgspec
from msgspec import Struct

from ray_operator.kinds.application.api import application_from
from ray_operator.model import labels
from ray_operator.model.keys import Key
from ray_operator.model.kinds import GROUP, Kind
from ray_operator.model.pods.state import read_last_change, read_pod_state
from ray_operator.model.status.conditions import driver_kept_since
from ray_operator.model.status.fields import State
from ray_operator.model.wire import Owner, Wire, WireObject

_FINAL_PHASES = ("Succeeded", "Failed")


class OwnerKind(Enum):
    POD = auto()
    APPLICATION = auto()
    FOREIGN = auto()


class Reference(Struct, frozen=True, gc=False):
    kind: OwnerKind
    name: str
    uid: str
    controller: bool


class Finish(Struct, frozen=True, gc=False):
    at: float
    succeeded: bool


class Item(Struct, frozen=True, gc=False, kw_only=True):
    """A pod, service, ingress or config map."""

    kind: Kind
    namespace: str
    name: str
    uid: str
    version: str
    owners: tuple[Reference, ...]
    deleting: bool
    role: str
    spark_id: str
    application_name: str
    # Only this operator sets this label.
    application_uid: str
    submission_id: str
    created_by_operator: bool
    # Set for a pod whose Spark process has ended and cannot start again.
    finish: Finish | None
    # Set on a driver whose failed executors the user asked to keep.
    keeps_executors: bool = False
    # The SparkConnect that its label names, and the UID of one that is its only owner.
    server_name: str = ""
    server_uid: str = ""

    @property
    def is_driver(self) -> bool:
        return self.kind is Kind.POD and self.role == "driver"

    @property
    def has_run_labels(self) -> bool:
        return bool(self.application_name and self.submission_id)

    def owned_by(self, kind: OwnerKind) -> list[Reference]:
        return [owner for owner in self.owners if owner.kind is kind]


class Summary(Struct, frozen=True, gc=False, kw_only=True):
    """An application without its spec and its executors."""

    key: Key
    version: str
    state: State
    submission_id: str
    spark_id: str
    ended_at: float
    options: dict[str, str]
    # Whether this operator has written its status, and so deletes its driver in due course.
    ours: bool
    # Whether spec.managedBy names another controller.
    delegated: bool


@dataclass(slots=True)
class Inventory:
    items: list[Item] = field(default_factory=list)
    # None if applications could not be listed, which is not the same as there being none.
    applications: list[Summary] | None = None
    # Owners that are not among the items, by UID, from direct reads. None means that the owner is gone.
    read_owners: dict[str, Item | None] = field(default_factory=dict)
    # The SparkConnects by UID, or None if they could not be listed.
    servers: dict[str, Key] | None = None


class _PodSpec(Wire, gc=False):
    restart_policy: str = "Always"


_pod_specs = msgspec.json.Decoder(_PodSpec)


def item_from(kind: Kind, wire: WireObject) -> Item:
    metadata, tags = wire.metadata, wire.metadata.labels
    name = metadata.annotations.get(labels.FULL_NAME_ANNOTATION) or tags.get(labels.APP_NAME, "")
    return Item(
        kind=kind,
        namespace=intern(metadata.namespace),
        name=metadata.name,
        uid=metadata.uid,
        version=metadata.resource_version,
        owners=tuple(map(_reference, metadata.owner_references)),
        deleting=metadata.deletion_timestamp is not None,
        role=intern(tags.get(labels.SPARK_ROLE, "")),
        spark_id=intern(tags.get(labels.SPARK_APP_ID, "")),
        application_name=intern(name),
        application_uid=intern(tags.get(labels.APP_UID, "")),
        submission_id=intern(tags.get(labels.SUBMISSION_ID, "")),
        keeps_executors=labels.KEEP_EXECUTORS_ANNOTATION in metadata.annotations,
        server_name=intern(tags.get(labels.CONNECT_NAME, "")),
        server_uid=_owning_server(metadata.owner_references),
        created_by_operator=labels.CREATED in tags,
        finish=_finish(wire) if kind is Kind.POD else None,
    )


def may_belong_to_spark(item: Item) -> bool:
    """An owner is enough here, because Spark does not label its driver's config maps."""
    owned = any(owner.kind is not OwnerKind.FOREIGN for owner in item.owners)
    return owned or bool(item.spark_id or item.server_name) or item.has_run_labels


def summary_from(wire: WireObject) -> Summary:
    application = application_from(wire)
    status = application.status
    ended = status.termination_time
    return Summary(
        key=application.key,
        version=wire.metadata.resource_version,
        state=status.state,
        submission_id=status.submission_id,
        spark_id=status.spark_application_id,
        # The driver may be Kubeflow's, whose retention starts later.
        ended_at=driver_kept_since(status, ended.timestamp() if ended else 0.0, inherited=True, now=0.0),
        options=application.options,
        ours=bool(status.spec_hash),
        delegated=bool(application.manager),
    )


def _reference(owner: Owner) -> Reference:
    kind = OwnerKind.FOREIGN
    if (owner.api_version, owner.kind) == (Kind.POD.api_version, Kind.POD):
        kind = OwnerKind.POD
    # Apache's and Stackable's operators have a SparkApplication too, in groups of their own.
    elif (owner.api_version.partition("/")[0], owner.kind) == (GROUP, Kind.APPLICATION):
        kind = OwnerKind.APPLICATION
    return Reference(kind, intern(owner.name), intern(owner.uid), owner.controller)


def _owning_server(owners: Sequence[Owner]) -> str:
    kinds = [(owner.api_version.partition("/")[0], owner.kind) for owner in owners]
    return owners[0].uid if kinds == [(GROUP, Kind.CONNECT)] else ""


def _finish(wire: WireObject) -> Finish | None:
    phase, ending, _ = read_pod_state(wire.status, wire.spec)
    if ending is None:
        return None
    # While a sidecar runs, only a driver counts as finished, and only if its container cannot restart.
    if phase not in _FINAL_PHASES and not (
        wire.metadata.labels.get(labels.SPARK_ROLE) == "driver"
        and _pod_specs.decode(wire.spec).restart_policy == "Never"
    ):
        return None
    return Finish(ending.at or read_last_change(wire), ending.exit_code == 0 and not ending.disruption)
