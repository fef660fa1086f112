"""What a shard knows of its actors. It asks none of them, so a frozen one is listed too."""

import asyncio
import os
from collections.abc import Iterable
from contextlib import suppress

import psutil

from ray_operator.engine.manager import Manager
from ray_operator.model.durations import moment
from ray_operator.model.snapshot import ActorInfo


async def actors_of(manager: Manager, shard: int, node: str) -> list[ActorInfo]:
    pids = [seat.host.pid for kind in manager.routers for _, seat in manager.seats(kind) if seat.host]
    memory = await asyncio.to_thread(_memory, pids)
    return [
        ActorInfo(
            kind=str(kind),
            namespace=entry.key.namespace,
            name=entry.key.name,
            placement=seat.placement,
            shard=shard,
            node=node,
            pid=seat.host.pid if seat.host else os.getpid(),
            memory_bytes=memory.get(seat.host.pid) if seat.host else None,
            mailbox=entry.mailbox.depth,
            next_wake_up=moment(seat.standing.wake_at) if seat.standing.wake_reason else None,
            wake_reason=seat.standing.wake_reason,
        )
        for kind in manager.routers
        for entry, seat in manager.seats(kind)
    ]


def _memory(pids: Iterable[int]) -> dict[int, int]:
    """With its share of the pages that forks have in common, where the system tells that."""
    found = {}
    for pid in pids:
        with suppress(psutil.Error):
            memory = psutil.Process(pid).memory_full_info()
            found[pid] = getattr(memory, "pss", memory.uss)
    return found
