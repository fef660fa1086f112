"""What an application's actor, and its shard, report to a caller on the same Ray cluster."""

from datetime import datetime

from msgspec import Struct

from ray_operator.model.status.fields import Reconciliation, Status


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
    # The actor's own process, or its shard's if it is packed.
    pid: int
    # None for a packed actor.
    memory_bytes: int | None
    # The number of objects and messages that the actor has yet to process.
    mailbox: int
    next_wake_up: datetime | None
    wake_reason: str


class Snapshot(Struct, frozen=True, kw_only=True):
    status: Status
    pods: tuple[ObservedPod, ...]
    # The pass that answered, with the actor's placement and next timer.
    last_pass: Reconciliation
