"""Starting applications: one at a time, in a burst, and by the ten thousand."""

from dataclasses import dataclass
from statistics import median

from benchmarks.applications import application, applications
from benchmarks.bare import BareSubmission
from benchmarks.cluster import for_each
from benchmarks.observations import milliseconds, span_seconds, submissions
from benchmarks.results import Baseline, BenchmarkError, Target
from benchmarks.spark_submit import AT_ONCE, run_spark_submits
from benchmarks.stage import Stage, is_write
from benchmarks.usage import MIB
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.control_plane import OPERATOR_USER

RATE = "applications/s"
# Enough to take the default pool, so that what follows is packed whatever its size.
_WARM_UP = 32


@dataclass(frozen=True, slots=True)
class Burst:
    count: int
    rate: float
    cpu_ms_each: float
    writes_each: float


async def latency(stage: Stage) -> None:
    cluster, count = stage.cluster, stage.sizes.latency_samples
    ours, bare = await cluster.namespace("single"), await cluster.namespace("bare-single")
    async with stage.phase("one application at a time, in turns with the bare client"):
        for number in range(count):
            # Each ends at once, so the operator is idle again for the next.
            await cluster.submit([application(ours, f"job-{number}", run_time="0s")])
            await stage.until_started(ours, number + 1)
            await stage.pause(0.3)
            await BareSubmission.of(application(bare, f"job-{number}", run_time="0s")).send(cluster)
            await stage.until_started(bare, number + 1)
            await stage.pause(0.1)
    stage.report(
        f"One application on an idle operator, until its driver can start, p50 of {count}",
        median(milliseconds(await submissions(stage, ours))),
        "ms",
        Baseline("a bare client's seven writes", median(milliseconds(await submissions(stage, bare)))),
        Target("at most", 1.5),
    )


async def burst(stage: Stage) -> None:
    sizes, cluster = stage.sizes, stage.cluster
    namespace = await cluster.namespace("spark-submit")
    async with stage.phase("real spark-submit"):
        jvm_seconds = await run_spark_submits(stage.plane, namespace, sizes.spark_submits)
        await stage.until_started(namespace, sizes.spark_submits)

    bare_rate = await bare_burst(stage)
    _, ours = await stage.once(_bursts)
    name = f"Burst of {ours.count:,} applications, until each driver can start"
    jvm = Baseline(
        f"spark-submit, {AT_ONCE} at a time, {sizes.spark_submits} runs", sizes.spark_submits / jvm_seconds
    )
    stage.report(name, ours.rate, RATE, jvm, Target("at least", 100))
    stage.report(
        name, ours.rate, RATE, Baseline("a bare client's seven writes", bare_rate), Target("at least", 0.85)
    )
    stage.report("The operator's writes for each, up to RUNNING", ours.writes_each, "")


async def application_scaling(stage: Stage) -> None:
    small, large = await stage.once(_bursts)
    stage.report(
        f"CPU for each application in a burst of {large.count:,}",
        large.cpu_ms_each,
        "ms",
        Baseline(f"a burst of {small.count:,}", small.cpu_ms_each),
        Target("at most", 1.3),
    )


async def application_memory(stage: Stage) -> None:
    await stage.once(_take_the_pool)
    total = stage.sizes.packed_applications
    points = []
    for goal in (total // 2, total):
        # The applications of earlier scenarios count, which saves making them again.
        if (missing := goal - _packed(stage)) > 0:
            await submit_all(stage, f"grow to {goal:,} packed applications", missing)
        points.append((_packed(stage), stage.memory()))
    (fewer, before), (more, after) = points
    if more == fewer:
        raise BenchmarkError(f"--packed-applications must exceed the {fewer} that earlier scenarios left")
    stage.result.series["memory (MiB) by applications"] = [(count, used / MIB) for count, used in points]
    stage.report(
        f"Memory for each packed application, from {fewer:,} to {more:,}",
        (after - before) / (more - fewer) / 1024,
        "KiB",
        None,
        Target("under", 50, "value"),
    )


async def bare_burst(main: Stage) -> float:
    """On a control plane of its own, since each service that exists makes the next one dearer."""
    async with Stage(main.plan, main.progress) as stage:
        stage.result = main.result
        namespace = await stage.cluster.namespace("bare-burst")
        manifests = applications(namespace, range(stage.sizes.burst_applications))
        prepared = [BareSubmission.of(each) for each in manifests]
        async with stage.phase("burst by the bare client"):
            await for_each(prepared, lambda submission: submission.send(stage.cluster))
            await stage.until_started(namespace, len(prepared))
        return len(prepared) / span_seconds(await submissions(stage, namespace))


def _packed(stage: Stage) -> int:
    return stage.ours.metric("ray_operator_actors", by="placement")["packed"]


async def _take_the_pool(stage: Stage) -> None:
    await submit_all(stage, "warm up", min(_WARM_UP, stage.sizes.burst_applications))
    await stage.wait_for_pool()


async def _bursts(stage: Stage) -> tuple[Burst, Burst]:
    await stage.once(_take_the_pool)
    large = stage.sizes.burst_applications
    small = max(1, large // 10)
    return (
        await submit_all(stage, "a tenth of the burst", small),
        await submit_all(stage, "burst", large),
    )


async def submit_all(stage: Stage, name: str, count: int) -> Burst:
    namespace = await stage.cluster.namespace("burst")
    async with stage.phase(name) as phase:
        await stage.cluster.submit(stage.application(namespace, f"job-{number}") for number in range(count))
        await stage.until_started(namespace, count)
    if (pods := await stage.cluster.count(Kind.POD, namespace)) != count:
        raise BenchmarkError(f"{count} applications have {pods} pods")
    writes = sum(map(is_write, stage.plane.audit.requests(user=OPERATOR_USER, namespace=namespace)))
    rate = count / span_seconds(await submissions(stage, namespace))
    return Burst(count, rate, 1000 * phase.cpu_seconds["operator"] / count, writes / count)
