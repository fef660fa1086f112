"""A SparkConnect as the operator holds it."""

from datetime import datetime

import msgspec
from msgspec import Struct, field

from ray_operator.model import conditions, labels, triggers
from ray_operator.model.keys import Key, key_of
from ray_operator.model.kinds import Kind
from ray_operator.model.meaning import hash_as_written, hash_of, meaning_of
from ray_operator.model.status import ExecutorCounts, Run, WithConditions
from ray_operator.model.stored import Stored
from ray_operator.model.ticket import Ticket
from ray_operator.model.wire import WireObject, shallow

READY, NOT_READY, FAILED = "Ready", "NotReady", "Failed"
# Never in status, where the SDK expects only the above.
NEW, IDLE, SUSPENDED = "New", "Idle", "Suspended"
STATES = (NEW, NOT_READY, READY, IDLE, SUSPENDED, FAILED)
# Of the service. The Kubeflow SDK knows no other.
PORT = 15002
IDLE_TIMEOUT, TOKEN, CONNECT_FROM = "idle-timeout", "connect-token", "connect-from"
_TOKEN_KEY = "token"


class ServerInfo(Stored, frozen=True, kw_only=True):
    pod_name: str = ""
    pod_ip: str = ""
    service_name: str = ""


class ServerFailure(Stored, frozen=True, kw_only=True):
    time: datetime
    message: str
    log_tail: str = ""


class ConnectStatus(WithConditions, frozen=True, kw_only=True):
    state: str = ""
    server: ServerInfo = ServerInfo()
    # By pod phase, in lower case.
    executors: dict[str, int] = field(default_factory=dict)
    start_time: datetime | None = None
    last_update_time: datetime | None = None

    observed_generation: int = 0
    spec_hash: str = ""
    # Of the last pod that was recorded. `run` is that record, for as long as the pod is wanted.
    run_number: int = 0
    run: Run | None = None
    submission_id: str = field(default="", name="submissionID")
    last_submission_attempt_time: datetime | None = None
    # Where a client that forwards a port must connect, and the Secret's name and key if it needs a token.
    grpc_port: int = 0
    token_secret: str = ""
    executor_counts: ExecutorCounts | None = None
    consecutive_failures: int = 0
    last_failure: ServerFailure | None = None
    rerun_token: str = ""
    queue: Ticket | None = None
    policies: tuple[str, ...] = ()


class Connect(Struct, frozen=True, kw_only=True):
    key: Key
    version: int
    generation: int
    labels: dict[str, str]
    # Our annotations, without their prefix.
    options: dict[str, str]
    finalizers: tuple[str, ...]
    created_at: float
    deleting: bool
    suspended: bool
    spec: bytes
    # Of all that a new pod is needed for.
    spec_hash: str
    # What 0.1.0 stored in its place.
    hash_as_written: str
    status: ConnectStatus

    @property
    def state(self) -> str:
        """One of STATES. It tells a server that was stopped on purpose from one that should be ready."""
        if self.suspended:
            return SUSPENDED
        if self.status.state in (READY, FAILED):
            return self.status.state
        if self.status.holds(conditions.IDLE):
            return IDLE
        return NOT_READY if self.status.state else NEW

    @property
    def rerun_pending(self) -> str:
        """The token, if status has not acknowledged it."""
        token = triggers.token_in(self.options, triggers.RERUN)
        return "" if token == self.status.rerun_token else token


def connect_from(wire: WireObject) -> Connect:
    metadata = wire.metadata
    spec, options = shallow(bytes(wire.spec)), labels.options_in(metadata.annotations)
    try:
        status = msgspec.json.decode(shallow(bytes(wire.status)), type=ConnectStatus)
    except msgspec.ValidationError:
        # Nothing is lost by that: the pod itself says what it is.
        status = ConnectStatus()
    if not status.spec_hash:
        status = msgspec.structs.replace(status, rerun_token=triggers.token_in(options, triggers.RERUN))
    of_pod = msgspec.json.decode(spec) or {}
    if isinstance(server := of_pod.get("server"), dict):
        server.pop("service", None)
    token = {TOKEN: options[TOKEN]} if TOKEN in options else {}
    return Connect(
        key=key_of(metadata),
        version=int(metadata.resource_version),
        generation=metadata.generation,
        labels=metadata.labels,
        options=options,
        finalizers=metadata.finalizers,
        created_at=metadata.creation_timestamp.timestamp() if metadata.creation_timestamp else 0.0,
        deleting=metadata.deletion_timestamp is not None,
        suspended=of_pod.get("suspend") is True,
        spec=spec,
        spec_hash=hash_of(meaning_of(of_pod, Kind.CONNECT) | token),
        hash_as_written=hash_as_written(of_pod | token),
        status=status,
    )


def server_name(name: str) -> str:
    """Of the pod, and by default of the service."""
    return f"{name}-server"


def token_secret(reference: str) -> tuple[str, str]:
    """A Secret's name and key, from `name` or `name/key`."""
    name, slash, key = reference.partition("/")
    return name, key if slash else _TOKEN_KEY
