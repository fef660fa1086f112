"""The few hundred bytes that we keep of each pod, service, ingress and config map."""

from enum import StrEnum
from functools import lru_cache
from sys import intern

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ray_operator.model import labels
from ray_operator.model.kinds import EXECUTOR_SETS, POD_GROUPS, UNWATCHED_KINDS, Kind, Manifest
from ray_operator.model.pods import state
from ray_operator.model.pods.disruptions import Disruption
from ray_operator.model.pods.state import Details, Ending, Obstacle
from ray_operator.model.quantities import is_quantity, quantity_value
from ray_operator.model.run import LABEL_SCHEMES
from ray_operator.model.wire import Metadata, Wire, WireObject

ObjectName = tuple[Kind, str]


class Role(StrEnum):
    DRIVER = "driver"
    EXECUTOR = "executor"
    # Owned by the application: the UI and driver-ingress services, their ingresses, and the pod group.
    FRONT = "front"
    # Owned by the driver: its headless service, config maps, volume claims and disruption budget.
    SUPPORT = "support"


class Origin(StrEnum):
    OURS = "ours"
    # Made by the Kubeflow operator.
    INHERITED = "inherited"
    # Back from a backup: it has the run's labels, but the UID that the application had then.
    RESTORED = "restored"
    # Made by the driver for its executors, without our labels.
    SPARK = "spark"


class Deletion(Struct, frozen=True, gc=False, array_like=True):
    requested_at: float
    grace_ends_at: float
    finalizers: tuple[str, ...]


class Record(Struct, gc=False, array_like=True, kw_only=True):
    kind: Kind
    name: str
    uid: str
    version: int
    role: Role
    submission_id: str = ""
    run_number: int = 0
    spark_application_id: str = ""
    # The UID of the application or driver that owns it; empty once it is orphaned.
    owner: str = ""
    # Whether its labels put it in a watch of ours.
    watched: bool = True
    origin: Origin = Origin.OURS
    deletion: Deletion | None = None
    phase: str = ""
    ending: Ending | None = None
    obstacle: Obstacle | None = None
    # Whether the delete came before the Spark process ended, so that its exit code is no verdict.
    interrupted: bool = False
    # Why the cluster is stopping a pod that has no ending yet.
    disruption: Disruption | None = None
    # Only of a pod that has failed.
    node: str = ""
    executor_id: int = 0
    # Only on a copy that is handed over for deletion: do not wait for the kubelet.
    forced: bool = False
    # The kinds in which to look for what the driver made. An executor tells of the set that it is from.
    creates: tuple[Kind, ...] = ()
    # Of an executor: the memory limit that it should have, while its own is lower.
    wanted_memory: str = ""
    details: Details = Details()

    @property
    def object_name(self) -> ObjectName:
        return self.kind, self.name

    def follow(self, previous: "Record") -> None:
        """Timestamps have whole seconds, so only the order of events can settle a close race."""
        if previous.uid != self.uid:
            return
        if previous.ending:
            self.interrupted = previous.interrupted
        elif previous.deletion and self.ending and self.deletion:
            ended_at = self.ending.at
            self.interrupted = ended_at is None or ended_at >= self.deletion.requested_at
        if previous.ending and previous.ending.final:
            # Whatever stops the pod from now on finds Spark gone.
            self.ending = previous.ending
        elif self.ending and self.ending.started is None:
            self.ending = replace(self.ending, started=previous.phase != "Pending")


class _ServicePort(Wire, gc=False):
    app_protocol: str = ""


class _ServiceSpec(Wire, gc=False):
    ports: tuple[_ServicePort, ...] = ()
    cluster_ip: str = msgspec.field(default="", name="clusterIP")


class _Resources(Wire, gc=False):
    limits: dict[str, str] = msgspec.field(default_factory=dict)


class _Container(Wire, gc=False):
    name: str = ""
    resources: _Resources = msgspec.field(default_factory=_Resources)


class _ExecutorSpec(Wire, gc=False):
    containers: tuple[_Container, ...] = ()


_executor_specs = msgspec.json.Decoder(_ExecutorSpec)
_service_specs = msgspec.json.Decoder(_ServiceSpec)
# Every pod event passes through here, and reaching an enum's member through its class is slow.
_POD, _DRIVER, _EXECUTOR = Kind.POD, Role.DRIVER, Role.EXECUTOR
_POD_ROLES = {"driver": _DRIVER, "executor": _EXECUTOR}
_SETS_BY_OWNER = {"StatefulSet": (Kind.STATEFUL_SET,), "ReplicaSet": (Kind.DEPLOYMENT,)}
_OWNED_BY_APPLICATION = frozenset((Role.DRIVER, Role.FRONT))


def name_of(manifest: Manifest) -> ObjectName:
    return Kind.of(manifest), manifest["metadata"]["name"]


def record_from(kind: Kind, wire: WireObject) -> Record:
    metadata = wire.metadata
    tags = metadata.labels
    role = _POD_ROLES.get(tags.get(labels.SPARK_ROLE, ""), _DRIVER) if kind is _POD else _role(kind, metadata)
    owner_kinds = LABEL_SCHEMES if role in _OWNED_BY_APPLICATION else (_POD,)
    record = Record(
        kind=kind,
        name=metadata.name,
        uid=metadata.uid,
        version=int(metadata.resource_version),
        role=role,
        submission_id=intern(tags.get(labels.SUBMISSION_ID, "")),
        run_number=_number(tags.get(labels.RUN_NUMBER, "")),
        spark_application_id=intern(tags.get(labels.SPARK_APP_ID, "")),
        watched=_is_watched(kind, tags),
    )
    for owner in metadata.owner_references:
        if owner.kind in owner_kinds:
            record.owner = intern(owner.uid)
        elif role is _EXECUTOR and owner.kind in _SETS_BY_OWNER:
            record.creates = _SETS_BY_OWNER[owner.kind]
    if metadata.deletion_timestamp:
        ends_at = metadata.deletion_timestamp.timestamp()
        record.deletion = Deletion(
            ends_at - metadata.deletion_grace_period_seconds, ends_at, metadata.finalizers
        )
    if kind is _POD:
        record.phase, record.ending, record.obstacle = state.read_pod_state(wire.status, wire.spec)
        if record.deletion and record.ending:
            record.interrupted = _was_interrupted(record.ending, record.deletion)
        elif record.deletion:
            record.disruption = state.read_disruption(wire.status)
        if record.disruption or (record.ending and (record.ending.exit_code or record.ending.disruption)):
            record.node = state.read_node(wire.spec)
        if role is _EXECUTOR:
            record.executor_id = _number(tags.get(labels.SPARK_EXECUTOR_ID, ""))
            wanted = metadata.annotations.get(labels.MEMORY_LIMIT_ANNOTATION)
            if wanted and not (record.ending or record.deletion) and _has_less_memory(wire, wanted):
                record.wanted_memory = intern(wanted)
        else:
            _read_driver(record, wire)
    elif kind is Kind.SERVICE and role is Role.FRONT:
        spec = _service_specs.decode(wire.spec)
        record.details = Details(
            cluster_ip=spec.cluster_ip,
            serves_tls=any(port.app_protocol == "https" for port in spec.ports),
            spec_hash=metadata.annotations.get(labels.SPEC_HASH_ANNOTATION, ""),
        )
    elif kind is Kind.CONFIG_MAP:
        record.details = Details(created_at=metadata.created_at)
    return record


def _is_watched(kind: Kind, tags: dict[str, str]) -> bool:
    for marks in LABEL_SCHEMES.values():
        if marks.uid in tags:
            return labels.BUCKET in tags and (kind not in UNWATCHED_KINDS or kind in marks.also_watched)
    return False


def _has_less_memory(executor: WireObject, wanted: str) -> bool:
    for container in _executor_specs.decode(executor.spec).containers:
        limit = container.resources.limits.get("memory", "")
        if container.name == labels.EXECUTOR_CONTAINER and is_quantity(limit) and is_quantity(wanted):
            return quantity_value(limit) < quantity_value(wanted)
    return False


def _read_driver(driver: Record, wire: WireObject) -> None:
    if creates := wire.metadata.annotations.get(labels.CREATES_ANNOTATION):
        driver.creates = tuple(e for e in (*EXECUTOR_SETS, Kind.VOLUME_CLAIM) if e in creates.split(","))
    # Our own gate is no obstacle, and the condition outlasts it.
    gated = driver.obstacle and driver.obstacle.reason == "SchedulingGated"
    if gated and state.read_gates(wire.spec) <= {labels.SUBMISSION_GATE}:
        driver.obstacle = None
    driver.details = state.read_details(wire, driver.phase == "Pending", driver.ending is not None)


def _role(kind: Kind, metadata: Metadata) -> Role:
    is_front = (
        kind in (Kind.INGRESS, Kind.HTTP_ROUTE, *POD_GROUPS)
        or (kind is Kind.SERVICE and labels.CREATED in metadata.labels)
        or any(each.kind in LABEL_SCHEMES for each in metadata.owner_references)
    )
    return Role.FRONT if is_front else Role.SUPPORT


def _was_interrupted(ending: Ending, deletion: Deletion) -> bool:
    if ending.at is not None and ending.at != deletion.requested_at:
        return ending.at > deletion.requested_at
    # The API server gives no grace period to a pod that has already finished.
    return deletion.grace_ends_at > deletion.requested_at


@lru_cache(maxsize=256)
def _number(label: str) -> int:
    return int(label) if label.isdecimal() and len(label) < 10 else 0
