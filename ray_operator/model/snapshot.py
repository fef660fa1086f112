"""What an application's actor tells a caller on the same Ray cluster, and what its shard says of it."""

from datetime import datetime

from msgspec import Struct

from ray_operator.model.status import Reconciliation, Status


class ObservedPod(Struct, frozen=True, gc=False):
    name: str
    role: str
    phase: str
    run_number: int
    deleting: bool


class ActorInfo(Struct, frozen=True, kw_only=True, rename="camel"):
    kind: str
    namespace: str
    name: str
    placement: str
    shard: int
    # Ray's id of the node.
    node: str
    # Of its own process, or of its shard's.
    pid: int
    # None if it is packed.
    memory_bytes: int | None
    # Objects and messages that it has yet to look at.
    mailbox: int
    next_wake_up: datetime | None
    wake_reason: str


class Snapshot(Struct, frozen=True, kw_only=True):
    status: Status
    pods: tuple[ObservedPod, ...]
    # The pass that answered, with the actor's place and its next timer.
    last_pass: Reconciliation
