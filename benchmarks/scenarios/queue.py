"""How well the queue fills a quota, and what an admission costs as the queue grows."""

import asyncio
import random
import statistics
import time
from bisect import bisect_left
from functools import partial
from itertools import pairwise

from benchmarks.applications import application, applications
from benchmarks.results import Baseline, BenchmarkError, Target
from benchmarks.stage import Stage
from ray_operator.kinds.queue.members import QueueEntry, entry_from
from ray_operator.kube.watch import Query, Watch
from ray_operator.model.kinds import Kind
from ray_operator.model.pods.records import Record, record_from

# Twenty jobs of the mean size: a driver and two executors, with a core each.
_CORES = 60
# The restart policies of endless jobs of that size, which hold a fifth of the quota.
_STREAMS = ("Always", "Always", "OnFailure", "Never")
# Under `shareBy`. A team for each few waiters, so that the teams grow with the queue.
_TEAM_SIZE = 10


class _Tickets:
    """Follows reservations through a watch of its own."""

    def __init__(self) -> None:
        self.waiting: set[str] = set()
        self.reserved: dict[str, int] = {}
        self.admissions: list[float] = []
        self.releases: list[float] = []
        # After each change: its time, with the cores reserved and with the number that wait.
        self.levels: list[tuple[float, int]] = []
        self.waits: list[tuple[float, int]] = []

    def replace(self, items: list[QueueEntry], /) -> None:
        for item in items:
            self.apply(item, False)

    def apply(self, item: QueueEntry, deleted: bool, /) -> None:
        now, ticket = time.monotonic(), item.ticket
        (self.waiting.add if ticket and not ticket.admitted else self.waiting.discard)(item.uid)
        if ticket and ticket.admitted and item.uid not in self.reserved:
            self.reserved[item.uid] = 1 + ticket.executors
            self.admissions.append(now)
        elif not ticket and self.reserved.pop(item.uid, 0) > 0 and self.waiting:
            self.releases.append(now)
        self.levels.append((now, sum(self.reserved.values())))
        self.waits.append((now, len(self.waiting)))


class _Pods:
    """Counts the pods that are neither over nor being deleted. Each has one core."""

    def __init__(self) -> None:
        self._live: set[str] = set()
        self.levels: list[tuple[float, int]] = []

    def replace(self, items: list[Record], /) -> None:
        for item in items:
            self.apply(item, False)

    def apply(self, item: Record, deleted: bool, /) -> None:
        (self._live.discard if deleted or item.deletion or item.ending else self._live.add)(item.uid)
        self.levels.append((time.monotonic(), len(self._live)))


def _share_while(waits: list[tuple[float, int]], cores: list[tuple[float, int]]) -> float:
    """Of the quota, in percent, weighted by the time that anyone waits."""
    changes = sorted([(at, 0, each) for at, each in waits] + [(at, 1, each) for at, each in cores])
    level, seconds, core_seconds = [0, 0], 0.0, 0.0
    for (at, which, value), (until, _, _) in pairwise(changes):
        level[which] = value
        if level[0]:
            seconds += until - at
            core_seconds += (until - at) * level[1]
    return 100 * core_seconds / seconds / _CORES


async def queue(stage: Stage) -> None:
    count, mean, chance = stage.sizes.queued_applications, stage.sizes.queued_run_seconds, random.Random(0)
    namespace, tickets, pods = await _namespace(stage, _CORES), _Tickets(), _Pods()
    streams = [application(namespace, f"stream-{n}", 2) for n in range(len(_STREAMS))]
    for stream, policy in zip(streams, _STREAMS, strict=True):
        stream["spec"]["restartPolicy"] = {"type": policy}
    jobs = [
        application(
            namespace, f"job-{n}", chance.randint(1, 3), run_time=f"{chance.uniform(0.5, 1.5) * mean:.1f}s"
        )
        for n in range(count)
    ]
    await stage.cluster.submit(streams)
    await stage.until_pods(namespace, _CORES // 5)
    transport = stage.cluster.transport
    watches = (
        Watch(transport, Query(Kind.APPLICATION.path(namespace)), entry_from, tickets),
        Watch(transport, Query(Kind.POD.path(namespace)), partial(record_from, Kind.POD), pods),
    )
    async with asyncio.TaskGroup() as tasks, stage.phase("queue", settle=False):
        watching = [tasks.create_task(watch.run()) for watch in watches]
        await stage.cluster.submit(jobs)
        await stage.until_started(namespace, len(streams) + count)
        for task in watching:
            task.cancel()
    if (most := max(cores for _, cores in tickets.levels)) > _CORES:
        raise BenchmarkError(f"{most} cores were reserved under a quota of {_CORES}")
    admissions = tickets.admissions
    delays = [
        admissions[i] - at for at in tickets.releases if (i := bisect_left(admissions, at)) < len(admissions)
    ]
    stage.report(
        f"Of {count:,} mixed jobs under a quota of which streams hold a fifth, never admitted",
        len(streams) + count - len(admissions),
        "jobs",
    )
    stage.report("The quota reserved while any waits", _share_while(tickets.waits, tickets.levels), "%")
    stage.report(
        "The quota in use by live pods while any waits",
        _share_while(tickets.waits, pods.levels),
        "%",
        target=Target("at least", 90, "value"),
    )
    stage.report(
        "From a run's verdict to the next admission, median",
        statistics.median(delays or [0]),
        "s",
        target=Target("at most", 1, "value"),
    )


async def queue_scaling(stage: Stage) -> None:
    most, sample = stage.sizes.waiting_applications, stage.sizes.sampled_admissions
    namespace, tickets = await _namespace(stage, 0), _Tickets()
    watch = Watch(stage.cluster.transport, Query(Kind.APPLICATION.path(namespace)), entry_from, tickets)
    costs, submitted = [], 0
    policy = {
        "apiVersion": Kind.POLICY.api_version,
        "kind": Kind.POLICY.value,
        "metadata": {"name": "teams"},
        "spec": {"queue": {"shareBy": "team"}},
    }
    await stage.cluster.write("POST", Kind.POLICY.path(namespace), policy)

    async def set_quota(cores: int) -> None:
        await stage.cluster.write(
            "PATCH", Kind.QUOTA.path(namespace, "compute"), {"spec": {"hard": {"cpu": cores}}}
        )

    async def waiting(goal: int) -> int:
        # Runs that were admitted just as the quota closed come back into the line, and add a few.
        return min(goal, len(tickets.waiting))

    async with asyncio.TaskGroup() as tasks:
        watching = tasks.create_task(watch.run())
        for goal in (most // 10, most):
            more = range(submitted, submitted := submitted + goal + sample - len(tickets.waiting))
            jobs = applications(namespace, more, 2, run_time="1s")
            for number, job in zip(more, jobs, strict=True):
                job["metadata"]["labels"] = {"team": f"team-{number // _TEAM_SIZE}"}
            await stage.cluster.submit(jobs)
            await stage.until("waiting", partial(waiting, goal + sample), goal + sample)
            await stage.settle()
            before = len(tickets.admissions)

            async def admitted(before: int = before) -> int:
                return min(sample, len(tickets.admissions) - before)

            async with stage.phase(f"admit, with {goal:,} waiting") as phase:
                await set_quota(_CORES)
                await stage.until("admitted", admitted, sample)
                await set_quota(0)
            costs.append(1000 * phase.cpu_seconds["operator"] / (len(tickets.admissions) - before))
        watching.cancel()
    stage.report(
        f"Operator CPU for each admitted run, with {most:,} waiting under shareBy",
        costs[1],
        "ms",
        Baseline(f"with {most // 10:,} waiting", costs[0]),
        Target("at most", 1.3),
    )


async def _namespace(stage: Stage, cores: int) -> str:
    namespace = await stage.cluster.namespace("queue")
    quota = {"metadata": {"name": "compute"}, "spec": {"hard": {"cpu": cores}}}
    await stage.cluster.write("POST", Kind.QUOTA.path(namespace), quota)

    async def counted() -> int:
        return int(
            "used" in (await stage.cluster.get(Kind.QUOTA.path(namespace, "compute"))).get("status", {})
        )

    await stage.until("quotas counted", counted, 1)
    return namespace
