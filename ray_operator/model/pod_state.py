"""What a pod's status says about the Spark process in it."""

from datetime import datetime
from sys import intern

import msgspec
from msgspec import Struct, field

from ray_operator.model import labels
from ray_operator.model.wire import Wire

_SPARK_CONTAINERS = (labels.DRIVER_CONTAINER, labels.EXECUTOR_CONTAINER, "executor")
_ORDINARY_WAITS = ("", "ContainerCreating", "PodInitializing")
_LONGEST_MESSAGE = 600
_DEFAULT_SCHEDULER = "default-scheduler"
OUR_CONFIG_MAP = "spark-drv-"


class Ending(Struct, frozen=True, gc=False, array_like=True):
    # None when the pod failed before the container had a result.
    exit_code: int | None
    reason: str = ""
    message: str = ""
    at: float | None = None
    # Why the cluster stopped the pod, if it did: an eviction, a preemption, a lost node.
    disruption: str = ""


class Obstacle(Struct, frozen=True, gc=False, array_like=True):
    reason: str
    message: str


class Start(Struct, frozen=True, gc=False, array_like=True):
    """How far a pending driver has come."""

    # Whether it waits for capacity, rather than for itself.
    queued: bool
    scheduled_at: float
    # The user's secrets, config maps and claims that it mounts, until the kubelet is past mounting them.
    unmounted: str


class _Source(Wire, gc=False):
    name: str = ""
    secret_name: str = ""
    claim_name: str = ""
    optional: bool = False


class _Volume(Wire, gc=False):
    name: str = ""
    secret: _Source | None = None
    config_map: _Source | None = None
    persistent_volume_claim: _Source | None = None


class _PodSpec(Wire, gc=False):
    node_name: str = ""
    scheduler_name: str = _DEFAULT_SCHEDULER
    volumes: tuple[_Volume, ...] = ()


class _Detail(Wire, gc=False):
    reason: str = ""
    message: str = ""
    exit_code: int = 0
    finished_at: datetime | None = None


class _ContainerState(Wire, gc=False):
    waiting: _Detail | None = None
    terminated: _Detail | None = None


class _Container(Wire, gc=False):
    name: str = ""
    state: _ContainerState = field(default_factory=_ContainerState)


class _Condition(Wire, gc=False):
    type: str = ""
    status: str = ""
    reason: str = ""
    message: str = ""
    last_transition_time: datetime | None = None


class _PodStatus(Wire, gc=False):
    phase: str = "Pending"
    pod_ip: str = field(default="", name="podIP")
    reason: str = ""
    message: str = ""
    conditions: tuple[_Condition, ...] = ()
    container_statuses: tuple[_Container, ...] = ()
    init_container_statuses: tuple[_Container, ...] = ()


_statuses = msgspec.json.Decoder(_PodStatus)
_specs = msgspec.json.Decoder(_PodSpec)


def read_pod_state(raw: msgspec.Raw) -> tuple[str, Ending | None, Obstacle | None]:
    """The phase, how the Spark container ended, and what keeps it from starting."""
    text = bytes(raw)
    # Most events are of these sorts. Text inside a JSON string cannot match, since its quotes are escaped.
    if b'"phase":"Running"' in text and b'"terminated"' not in text:
        return "Running", None, None
    if b'"phase":"Pending"' in text and b'"False"' not in text and b'"waiting"' not in text:
        return "Pending", None, None
    status = _statuses.decode(raw)
    phase = intern(status.phase)
    if phase == "Pending":
        return phase, None, _obstacle(status)
    return phase, _ending(status), None


def read_disruption(raw_status: msgspec.Raw) -> str:
    """Of a pod that is being deleted. It may go with no word of how its container ended."""
    return _disruption(_statuses.decode(raw_status), None) if b"DisruptionTarget" in bytes(raw_status) else ""


def read_readiness(raw_status: msgspec.Raw) -> tuple[str, bool]:
    """The pod's address, and whether it is ready."""
    status = _statuses.decode(raw_status)
    return status.pod_ip, any((each.type, each.status) == ("Ready", "True") for each in status.conditions)


def read_node(raw_spec: msgspec.Raw) -> str:
    return intern(_specs.decode(raw_spec).node_name)


def read_start(raw_spec: msgspec.Raw, raw_status: msgspec.Raw, created_at: float) -> Start:
    spec, status = _specs.decode(raw_spec), _statuses.decode(raw_status)
    conditions = {each.type: each for each in status.conditions}
    scheduled = conditions.get("PodScheduled")
    if scheduled and scheduled.status == "False":
        return Start(True, 0.0, "")
    if not (scheduled or spec.node_name or status.container_statuses):
        # Some batch schedulers keep a pod in their queue without a word.
        return Start(spec.scheduler_name != _DEFAULT_SCHEDULER, 0.0, "")
    since = scheduled.last_transition_time if scheduled else None
    sandbox = conditions.get("PodReadyToStartContainers")
    needed = () if sandbox and sandbox.status == "True" else filter(None, map(_needed_by, spec.volumes))
    return Start(False, since.timestamp() if since else created_at, ", ".join(needed)[:_LONGEST_MESSAGE])


def _needed_by(volume: _Volume) -> str:
    if volume.secret and not volume.secret.optional:
        return f"secret {volume.secret.secret_name}"
    if (source := volume.config_map) and not source.optional and not source.name.startswith(OUR_CONFIG_MAP):
        return f"config map {source.name}"
    return f"claim {volume.persistent_volume_claim.claim_name}" if volume.persistent_volume_claim else ""


def _ending(status: _PodStatus) -> Ending | None:
    # The Spark container decides, not the pod: a sidecar may outlive it, or fail after it.
    for container in status.container_statuses:
        is_spark = container.name in _SPARK_CONTAINERS or len(status.container_statuses) == 1
        if is_spark and (end := container.state.terminated):
            at = end.finished_at.timestamp() if end.finished_at else None
            message = end.message[:_LONGEST_MESSAGE]
            return Ending(
                end.exit_code, intern(end.reason), message, at, _disruption(status, end.finished_at)
            )
    if status.phase == "Succeeded":
        return Ending(0)
    if status.phase != "Failed":
        return None
    for container in status.init_container_statuses:
        if (end := container.state.terminated) and end.exit_code:
            cause = f"init container {container.name} failed with ExitCode: {end.exit_code}"
            return Ending(None, end.reason, cause, disruption=_disruption(status, None))
    return Ending(None, disruption=_disruption(status, None))


def _disruption(status: _PodStatus, finished_at: datetime | None) -> str:
    for condition in status.conditions:
        if condition.type == "DisruptionTarget" and condition.status == "True":
            began = condition.last_transition_time
            if finished_at and began and finished_at < began:
                return ""
            return f"{status.reason or condition.reason}: {condition.message}"[:_LONGEST_MESSAGE]
    return f"{status.reason}: {status.message}"[:_LONGEST_MESSAGE] if status.reason else ""


def _obstacle(status: _PodStatus) -> Obstacle | None:
    for condition in status.conditions:
        if condition.type == "PodScheduled" and condition.status == "False":
            message = intern(condition.message[:_LONGEST_MESSAGE])
            return Obstacle(intern(condition.reason or "Unschedulable"), message)
    for container in (*status.init_container_statuses, *status.container_statuses):
        if (wait := container.state.waiting) and wait.reason not in _ORDINARY_WAITS:
            return Obstacle(intern(wait.reason), intern(wait.message[:_LONGEST_MESSAGE]))
    return None
