"""The same applications under other settings: where their actors run, and on how many shards."""

from dataclasses import dataclass

from benchmarks.applications import applications
from benchmarks.cluster import for_each
from benchmarks.observations import span_seconds, submissions, until_reported
from benchmarks.results import Baseline, BenchmarkError, Target
from benchmarks.stage import Stage
from benchmarks.usage import MIB
from ray_operator.model.kinds import Kind
from ray_operator.settings import Settings


@dataclass(frozen=True, slots=True)
class _Run:
    seconds: float
    cpu_seconds: float
    idle_load: float
    memory: float
    events: list[int]


async def placement(stage: Stage) -> None:
    count, shards = stage.sizes.placement_applications, Settings().shards
    earlier = await stage.once(_packed_runs) if "shards" in stage.plan.scenarios else {}
    packed = earlier.get(shards) or await _run(stage, "packed", shards)
    dedicated = await _run(stage, "dedicated", shards)
    label = f"{count} applications, all dedicated"
    for name, unit, value, base, target in (
        ("until each driver can start", "s", dedicated.seconds, packed.seconds, Target("at most", 1.2)),
        ("CPU until all run in their place", "s", dedicated.cpu_seconds, packed.cpu_seconds, None),
        ("CPU while they are read", "% of a core", dedicated.idle_load, packed.idle_load, None),
        ("memory", "MiB", dedicated.memory, packed.memory, Target("under", 5.5 * 1024, "value")),
    ):
        stage.report(f"{label}: {name}", value, unit, Baseline("all packed", base), target)
    for name, unit, added, most in (
        ("Memory that each dedicated actor adds", "MiB", dedicated.memory - packed.memory, 25),
        ("CPU that each adds, its start included", "s", dedicated.cpu_seconds - packed.cpu_seconds, 0.3),
    ):
        stage.report(name, added / count, unit, None, Target("at most", most, "value"))


async def shards(stage: Stage) -> None:
    for number, run in (await stage.once(_packed_runs)).items():
        label = (
            f"{number} shard{'s' * (number > 1)}, {stage.sizes.placement_applications} packed applications"
        )
        shares = [100 * events / sum(run.events) for events in run.events]
        stage.report(f"{label}: until each driver can start", run.seconds, "s")
        stage.report(f"{label}: CPU until all executors run", run.cpu_seconds, "s")
        stage.report(f"{label}: memory", run.memory, "MiB")
        if number > 1:
            each = ", ".join(f"{share:.0f}" for share in shares)
            stage.report(f"{label}: the largest share of watch events (of {each})", max(shares), "%")


async def _packed_runs(stage: Stage) -> dict[int, _Run]:
    counts = (2**power for power in range(stage.sizes.most_shards.bit_length()))
    return {number: await _run(stage, "packed", number) for number in counts}


async def _run(stage: Stage, placed: str, shards: int) -> _Run:
    sizes, cluster = stage.sizes, stage.cluster
    count, each = sizes.placement_applications, sizes.placement_executors_each
    await stage.start_operator(shards=shards, dedicated_actors="unlimited" if placed == "dedicated" else 0)
    namespace = await cluster.namespace(placed)
    label = f"{placed}, shards={shards}"
    async with stage.phase(f"{label}: start") as start:
        await cluster.submit(applications(namespace, range(count), each))
        await stage.until_pods(namespace, count * (each + 1))
        await until_reported(stage, namespace, count * each)
        await stage.wait_for_pool()
    if (actors := +stage.ours.metric("ray_operator_actors", by="placement")) != {placed: count}:
        raise BenchmarkError(f"{count} actors should be {placed}, but there are {dict(actors)}")
    seconds, memory = span_seconds(await submissions(stage, namespace)), stage.memory() / MIB
    async with stage.phase(f"{label}: idle", settle=False) as idle:
        await stage.pause(sizes.quiet_seconds * 2)
    async with stage.phase(f"{label}: delete"):
        names = await cluster.names(Kind.APPLICATION, namespace)
        await for_each((Kind.APPLICATION.path(namespace, name) for name in names), cluster.delete)
        await stage.until_pods(namespace, 0)
    events = stage.ours.metric("ray_operator_watch_events_total")
    cpu = start.cpu_seconds["operator"]
    load = 100 * idle.cpu_seconds["operator"] / idle.seconds
    return _Run(seconds, cpu, load, memory, [events[str(index)] for index in range(shards)])
