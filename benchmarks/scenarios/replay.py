"""The cost of one pod event, with the network taken away: a recorded watch, played to both clients."""

import asyncio
import time
from collections.abc import AsyncGenerator, Iterator
from statistics import fmean
from typing import Any, cast

import msgspec

from benchmarks.applications import application
from benchmarks.observations import until_reported
from benchmarks.results import Baseline, BenchmarkError, Target
from benchmarks.stage import Stage
from ray_operator.engine.messages import News
from ray_operator.engine.router import Router
from ray_operator.kinds.registry import declared
from ray_operator.kube.feeds import Share, watches_of
from ray_operator.kube.transport import Transport
from ray_operator.model.kinds import Kind
from ray_operator.run.settings import RunSettings

_RATE = "events/CPU-s"
_CHUNK_BYTES = 1 << 16
# The two take turns, since a machine's speed wanders. Our turn has more rounds, to last about as long.
_TURNS = 5
_OUR_ROUNDS = 20


class _Shard:
    """One shard's watch of pods, with its routers and mailboxes. It stands in for its own transport."""

    def __init__(self) -> None:
        self._recordings: asyncio.Queue[list[bytes]] = asyncio.Queue()
        self._routers = [Router(each, lambda *_: None) for each in declared(RunSettings())]
        self.watch = watches_of(cast(Transport, self), self._routers, Share(0, 1), None, 60.0)[Kind.POD]

    async def request(self, *_: object, **__: object) -> bytes:
        return b'{"metadata": {"resourceVersion": "1"}, "items": []}'

    async def stream(self, *_: object, **__: object) -> AsyncGenerator[bytes]:
        while True:
            for chunk in await self._recordings.get():
                yield chunk
            self._recordings.task_done()

    async def play(self, chunks: list[bytes]) -> list[News]:
        self._recordings.put_nowait(chunks)
        await self._recordings.join()
        return [await each.mailbox.take(0, 0) for router in self._routers for each in router.entries.values()]


class _Response:
    """What the `kubernetes` client reads."""

    def __init__(self, chunks: list[bytes]) -> None:
        self._chunks = chunks

    def stream(self, **_: object) -> Iterator[bytes]:
        return iter(self._chunks)

    def close(self) -> None:
        """It holds no connection."""

    release_conn = close


async def replay(stage: Stage) -> None:
    recorded, crowd = await _record(stage), stage.sizes.replay_crowd
    events = recorded.count(b"\n")
    stage.progress.say(f"replaying {events:,} events")
    empty, crowded = _Shard(), _Shard()
    ours, among_many, theirs = [], [], []
    async with asyncio.TaskGroup() as tasks:
        watches = [tasks.create_task(shard.watch.run()) for shard in (empty, crowded)]
        await _fill(crowded, recorded, crowd)
        for _ in range(_TURNS):
            for _ in range(_OUR_ROUNDS):
                ours.append(await _through_our_watch(empty, recorded, events))
                among_many.append(await _through_our_watch(crowded, recorded, events))
            theirs.append(_through_their_watch(recorded, events))
        for watch in watches:
            watch.cancel()
    stage.report(
        f"Replay of {events:,} pod events through one shard's watch, router and mailbox",
        events / fmean(ours),
        _RATE,
        Baseline("the `kubernetes` client's watch", events / fmean(theirs)),
    )
    stage.report(
        f"The same, when the application has {crowd:,} other executors",
        events / fmean(among_many),
        _RATE,
        Baseline("with no others", events / fmean(ours)),
        Target("at least", 0.9),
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


async def _fill(shard: _Shard, recorded: bytes, executors: int) -> None:
    line = next(each for each in recorded.splitlines(True) if b'"spark-role":"executor"' in each)
    uid = msgspec.json.decode(line)["object"]["metadata"]["uid"].encode()
    for number in range(executors):
        await shard.play([line.replace(uid, b"%036d" % number)])


def _in_chunks(recorded: bytes) -> list[bytes]:
    return [recorded[at : at + _CHUNK_BYTES] for at in range(0, len(recorded), _CHUNK_BYTES)]


async def _through_our_watch(shard: _Shard, recorded: bytes, events: int) -> float:
    chunks, before = _in_chunks(recorded), shard.watch.events
    began = time.process_time()
    deliveries = await shard.play(chunks)
    seconds = time.process_time() - began
    departures = [deleted for delivery in deliveries for _, deleted in delivery.objects.values()]
    if (taken := shard.watch.events - before) != events or not departures or not all(departures):
        raise BenchmarkError(f"our watch took {taken} of {events} events, or lost a pod's deletion")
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
    play(_Response([recorded[: recorded.index(b"\n") + 1]]))
    response = _Response(_in_chunks(recorded))
    began = time.process_time()
    if (taken := play(response)) != events:
        raise BenchmarkError(f"the kubernetes client took {taken} of {events} events")
    return time.process_time() - began
