"""The cost of one pod event, with the network taken away: a recorded watch, played to both clients."""

import asyncio
import time
from collections.abc import AsyncGenerator, Iterator
from typing import Any, cast

from benchmarks.applications import application
from benchmarks.observations import until_reported
from benchmarks.results import Baseline, BenchmarkError, Target
from benchmarks.stage import Stage
from ray_operator.controllers.registry import declared
from ray_operator.core.policy import Policy
from ray_operator.engine.router import Router
from ray_operator.kube.feeds import Share, watches_of
from ray_operator.kube.transport import Transport
from ray_operator.model.kinds import Kind

_CHUNK_BYTES = 1 << 16
# The two take turns, since a machine's speed wanders. Our turn has more rounds, to last about as long.
_TURNS = 5
_OUR_ROUNDS = 20


class _Recording:
    """Stands in for our transport, and for the response that the `kubernetes` client reads."""

    def __init__(self, recorded: bytes) -> None:
        self.played = asyncio.Event()
        self._chunks = [recorded[at : at + _CHUNK_BYTES] for at in range(0, len(recorded), _CHUNK_BYTES)]

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._chunks)


class _Transport(_Recording):
    async def request(self, *_: object, **__: object) -> bytes:
        return b'{"metadata": {"resourceVersion": "1"}, "items": []}'

    async def stream(self, *_: object, **__: object) -> AsyncGenerator[bytes]:
        for chunk in self:
            yield chunk
        self.played.set()
        await asyncio.Future()


class _Response(_Recording):
    def stream(self, **_: object) -> Iterator[bytes]:
        return iter(self)

    def close(self) -> None:
        """It holds no connection."""

    release_conn = close


async def replay(stage: Stage) -> None:
    recorded = await _record(stage)
    events = recorded.count(b"\n")
    stage.progress.say(f"replaying {events:,} events")
    ours, theirs = [], []
    for _ in range(_TURNS):
        ours += [await _through_our_watch(recorded, events) for _ in range(_OUR_ROUNDS)]
        theirs.append(_through_their_watch(recorded, events))
    stage.report(
        f"Replay of {events:,} pod events through one shard's watch, router and mailbox",
        events * len(ours) / sum(ours),
        "events/CPU-s",
        Baseline("the `kubernetes` client's watch", events * len(theirs) / sum(theirs)),
        Target("at least", 60),
    )


async def _record(stage: Stage) -> bytes:
    cluster, executors = stage.cluster, stage.sizes.replay_executors
    namespace = await cluster.namespace("recorded")
    async with cluster.recording(Kind.POD.path(namespace)) as recorded, stage.phase("record a watch"):
        await cluster.submit([application(namespace, "job", executors)])
        await until_reported(stage, namespace, executors)
        await cluster.suspend(namespace, "job")
        await stage.until_pods(namespace, 0)

        async def deletions() -> int:
            return recorded.count(b'{"type":"DELETED"', 0, recorded.rfind(b"\n"))

        await stage.until("deletions recorded", deletions, executors + 1)
    # The two clients count bookmarks differently, and neither has a pod to read in one.
    return b"".join(line for line in recorded.splitlines(True) if not line.startswith(b'{"type":"BOOKMARK"'))


async def _through_our_watch(recorded: bytes, events: int) -> float:
    transport = _Transport(recorded)
    routers = [Router(each, lambda *_: None) for each in declared(Policy())]
    watch = watches_of(cast(Transport, transport), routers, Share(0, 1), None, 60.0)[Kind.POD]
    began = time.process_time()
    async with asyncio.TaskGroup() as tasks:
        running = tasks.create_task(watch.run())
        await transport.played.wait()
        running.cancel()
    deliveries = [await entry.mailbox.take(0, 0) for router in routers for entry in router.entries.values()]
    seconds = time.process_time() - began
    departures = [deleted for delivery in deliveries for _, deleted in delivery.objects.values()]
    if watch.events != events or not departures or not all(departures):
        raise BenchmarkError(f"our watch took {watch.events} of {events} events, or lost a pod's deletion")
    return seconds


def _through_their_watch(recorded: bytes, events: int) -> float:
    # Slow to import, and only this scenario needs it.
    from kubernetes import watch

    def play(response: _Response) -> int:
        def list_pods(**_: Any) -> _Response:
            return response

        stream = watch.Watch(return_type="V1Pod").stream(list_pods, timeout_seconds=1)
        return sum(bool(event["object"].metadata.uid) for event in stream)

    # Its models load on first use.
    play(_Response(recorded[: recorded.index(b"\n") + 1]))
    response = _Response(recorded)
    began = time.process_time()
    if (taken := play(response)) != events:
        raise BenchmarkError(f"the kubernetes client took {taken} of {events} events")
    return time.process_time() - began
