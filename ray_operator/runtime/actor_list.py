"""What a shard knows of its actors. It asks none of them, so a frozen one is listed too."""

import asyncio
import os
from collections.abc import Iterable
from contextlib import suppress

import psutil

from ray_operator.engine.manager import Manager
from ray_operator.model.durations import moment
from ray_operator.model.status.snapshot import ActorInfo


async def actors_of(manager: Manager, shard: int, node: str) -> list[ActorInfo]:
    actors = [(kind, *each) for kind in manager.routers for each in manager.managed_actors(kind)]
    memory = await asyncio.to_thread(_memory, [managed.host.pid for *_, managed in actors if managed.host])
    return [
        ActorInfo(
            kind=str(kind),
            namespace=entry.key.namespace,
            name=entry.key.name,
            placement=managed.placement,
            shard=shard,
            node=node,
            pid=managed.host.pid if managed.host else os.getpid(),
            memory_bytes=memory.get(managed.host.pid) if managed.host else None,
            mailbox=entry.mailbox.depth,
            next_wake_up=moment(managed.sleep_info.wake_at) if managed.sleep_info.wake_reason else None,
            wake_reason=managed.sleep_info.wake_reason,
        )
        for kind, entry, managed in actors
    ]


def _memory(pids: Iterable[int]) -> dict[int, int]:
    """With its share of the pages that forks have in common, where the system tells that."""
    found = {}
    for pid in pids:
        with suppress(psutil.Error):
            memory = psutil.Process(pid).memory_full_info()
            found[pid] = getattr(memory, "pss", memory.uss)
    return found
