"""Very many short runs, each with a dedicated actor. What the operator keeps of each shows as growth."""

import time
from collections import Counter
from statistics import median

import psutil

from benchmarks.applications import application
from benchmarks.cluster import for_each
from benchmarks.results import Baseline, Target
from benchmarks.stage import Stage
from benchmarks.usage import MIB, memory_bytes
from ray_operator.engine.placement import DEDICATED
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.simulator.behaviour import PREFIX

_LARGEST_WAVE = 32
# The control plane limits the rate of runs, and pods are what it spends most on.
_ONE_EXECUTOR_IN = 4
# Memory is the median of the readings over this share of the runs, since heaps are tidied only now and then.
_WINDOW = 0.05
_PARTS = {
    "ray::Shard": "shards",
    "ray::Dedicated": "dedicated actors",
    "ray::NodePool": "the node's pool",
    "gcs_server": "Ray's own processes",
    "raylet": "Ray's own processes",
}


async def growth(stage: Stage) -> None:
    """In waves, because a steady stream of submissions would leave no pause for actors to move in."""
    await stage.start_operator()
    namespace = await stage.cluster.namespace("growth")
    total, wave = stage.sizes.growth_runs, min(stage.ours.most_dedicated, _LARGEST_WAVE) or _LARGEST_WAVE
    readings: dict[int, Counter[str]] = {}
    pids: set[int] = set()
    began = time.monotonic()
    for first in range(0, total, wave):
        numbers = range(first, min(first + wave, total))
        pids |= await _wave(stage, namespace, numbers)
        readings[numbers.stop] = _memory(stage)
        stage.progress.count("runs", numbers.stop, total)

    def around(run: int, part: str) -> float:
        nearest = sorted(readings, key=lambda done: abs(done - run))[: max(1, int(len(readings) * _WINDOW))]
        return median(readings[done][part] for done in nearest) / MIB

    early = total // 4
    for part in readings[total]:
        stage.result.series[f"{part} (MiB) by runs"] = [
            (done, round(each[part] / MIB, 2)) for done, each in readings.items()
        ]
        stage.report(
            f"Memory after {total:,} short runs: {part}",
            around(total, part),
            "MiB",
            Baseline(f"after {early:,}", around(early, part)),
            Target("under", 10, "excess"),
        )
    stage.report(f"Processes that served them, {wave} at a time", len(pids), "")
    stage.report("Runs a second", total / (time.monotonic() - began), "")


async def _wave(stage: Stage, namespace: str, numbers: range) -> set[int]:
    """Each run gets its process, succeeds and is deleted. Returns the pids."""
    cluster, pids = stage.cluster, set()

    async def dedicated() -> int:
        await stage.pause(0.2)
        found = [each.pid for each in stage.ours.actors(namespace) if each.placement == DEDICATED]
        pids.update(found)
        return len(found)

    async def end(number: int) -> None:
        now = {"metadata": {"annotations": {f"{PREFIX}run-time": "0s"}}}
        await cluster.write("PATCH", Kind.POD.path(namespace, f"job-{number}-driver"), now)

    executors = {number: int(number % _ONE_EXECUTOR_IN == 0) for number in numbers}
    manifests = [application(namespace, f"job-{number}", count) for number, count in executors.items()]
    for manifest in manifests:
        manifest["spec"]["timeToLiveSeconds"] = 1
    await cluster.submit(manifests)
    await stage.until_pods(namespace, len(numbers) + sum(executors.values()))
    await stage.until("dedicated actors", dedicated, min(len(numbers), stage.ours.most_dedicated))
    await for_each(numbers, end)
    await stage.until("applications", lambda: cluster.count(Kind.APPLICATION, namespace), 0)
    await stage.until_pods(namespace, 0)
    return pids


def _memory(stage: Stage) -> Counter[str]:
    found: Counter[str] = Counter()
    for process in stage.ours.processes():
        try:
            name, size = process.name(), memory_bytes([process])
        except psutil.NoSuchProcess:
            continue
        found["all processes"] += size
        if process.pid == stage.ours.pid:
            found["the main process"] += size
        elif part := next((part for title, part in _PARTS.items() if name.startswith(title)), ""):
            found[part] += size
    return found
