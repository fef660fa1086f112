"""A SparkConnect as the operator holds it."""

from datetime import datetime
from typing import ClassVar, Self

import msgspec
from msgspec import field
from msgspec.structs import replace

from ray_operator.model import conditions, labels, triggers
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.meaning import hash_as_written, hash_of, meaning_of
from ray_operator.model.spec.connect import SparkConnectSpec
from ray_operator.model.status import AppliedPolicies, Failure, RunStatus, Shortage
from ray_operator.model.stored import Stored
from ray_operator.model.wire import WireObject, shallow
from ray_operator.model.workload import Workload, metadata_fields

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


class ServerFailure(Failure, frozen=True, kw_only=True):
    """Why the last pod was lost, or could not be created in time."""

    run_number: int = 0
    time: datetime
    message: str
    # The verdict: one of FAILURE_REASONS. Earlier releases stored none.
    cause: str = ""
    shortage: Shortage | None = None


class ConnectStatus(RunStatus, frozen=True, kw_only=True):
    """`run` is set for as long as its pod is wanted."""

    state: str = ""
    server: ServerInfo = ServerInfo()
    # By pod phase, in lower case.
    executors: dict[str, int] = field(default_factory=dict)
    start_time: datetime | None = None
    last_update_time: datetime | None = None

    # Where a client that forwards a port must connect, and the Secret's name and key if it needs a token.
    grpc_port: int = 0
    token_secret: str = ""
    last_failure: ServerFailure | None = None
    policy_names: tuple[str, ...] = field(default=(), name="policies")
    policies: AppliedPolicies | None = field(default=None, name="appliedPolicies")


class Connect(Workload, frozen=True, kw_only=True):
    kind: ClassVar[Kind] = Kind.CONNECT

    suspended: bool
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

    def with_spec(self, spec: bytes) -> Self:
        # The token's annotation is part of the run too, and may have changed since.
        for options in (self.options, self.options | {TOKEN: self.status.token_secret}):
            spec_hash = _hash_of(_pod_spec(spec), options)
            if spec_hash == self.status.spec_hash:
                break
        return replace(self, spec=spec, spec_hash=spec_hash, options=options)


def connect_from(wire: WireObject) -> Connect:
    spec, options = shallow(bytes(wire.spec)), labels.options_in(wire.metadata.annotations)
    try:
        status = msgspec.json.decode(shallow(bytes(wire.status)), type=ConnectStatus)
    except msgspec.ValidationError:
        # Nothing is lost by that: the pod itself says what it is.
        status = ConnectStatus()
    of_pod = _pod_spec(spec)
    spec_hash = _hash_of(of_pod, options)
    if not status.spec_hash:
        status = replace(status, rerun_token=triggers.token_in(options, triggers.RERUN))
    elif status.spec_hash != spec_hash and status.spec_hash == hash_as_written(of_pod | _token_in(options)):
        # 0.1.0 stored that hash.
        status = replace(status, spec_hash=spec_hash)
    if status.policy_names and not status.policies:
        # Earlier releases stored only the names.
        status = replace(status, policies=AppliedPolicies(names=status.policy_names, digest=""))
    return Connect(
        **metadata_fields(wire.metadata),
        suspended=of_pod.get("suspend") is True,
        spec=spec,
        spec_hash=spec_hash,
        status=status,
    )


def _pod_spec(spec: bytes) -> Manifest:
    """The service can change without a new pod."""
    of_pod = msgspec.json.decode(spec) or {}
    if isinstance(server := of_pod.get("server"), dict):
        server.pop("service", None)
    return of_pod


def _hash_of(of_pod: Manifest, options: dict[str, str]) -> str:
    return hash_of(meaning_of(of_pod, SparkConnectSpec) | _token_in(options))


def _token_in(options: dict[str, str]) -> dict[str, str]:
    return {TOKEN: options[TOKEN]} if TOKEN in options else {}


def server_name(name: str) -> str:
    """Of the pod, and by default of the service."""
    return f"{name}-server"


def token_secret(reference: str) -> tuple[str, str]:
    """A Secret's name and key, from `name` or `name/key`."""
    name, slash, key = reference.partition("/")
    return name, key if slash else _TOKEN_KEY
