"""How long someone on call waits for the fleet's problems, beside kubectl's plain table."""

import asyncio
import statistics
import subprocess
import sys
import time

from benchmarks.applications import application
from benchmarks.cluster import for_each
from benchmarks.results import Baseline, BenchmarkError, Target
from benchmarks.stage import Stage
from ray_operator.model.kinds import API_VERSION, Kind, Manifest
from ray_operator.model.status import conditions

_NAMESPACES = 10
# How each behaves, and the condition and reason at which it comes to rest. The first two are problems.
_SAMPLES = (
    ({"run_time": "0s", "exit_codes": "1"}, conditions.CLEANED_UP, "NothingLeft"),
    ({"waiting": "ImagePullBackOff"}, conditions.WAITING, "ImagePullBackOff"),
    *[({"run_time": "forever"}, conditions.RUNNING, "Running")] * 2,
    *[({"run_time": "0s"}, conditions.CLEANED_UP, "NothingLeft")] * 6,
)


async def listing(stage: Stage) -> None:
    count = stage.sizes.listed_applications
    await stage.once(stored_fleet)
    plane = stage.plane
    common = ["-A", f"--kubeconfig={plane.kubeconfig}"]
    ours = [sys.executable, "-m", "ray_operator", "list", "--problems", *common]
    theirs = [
        str(plane.binaries.kubectl),
        "get",
        "sparkapp",
        f"--cache-dir={plane.directory}/kubectl",
        *common,
    ]
    problems = sum(number % len(_SAMPLES) < 2 for number in range(count))
    async with stage.phase("list", settle=False):
        turns = [
            (await _timed(ours, problems), await _timed(theirs, count))
            for _ in range(1 + stage.sizes.listing_turns)
        ]
    own, other = (statistics.median(times) for times in zip(*turns[1:], strict=True))
    baseline = Baseline("kubectl get sparkapp -A", other)
    stage.report(
        f"list -A --problems, among {count:,} applications", own, "s", baseline, Target("at most", 1)
    )


async def stored_fleet(stage: Stage) -> None:
    await _copy(stage, await _samples(stage), stage.sizes.listed_applications)


async def _samples(stage: Stage) -> list[Manifest]:
    """Applications as the operator really leaves them."""
    if stage.operator is None:
        await stage.start_operator(dedicated_actors=0)
    namespace = await stage.cluster.namespace("samples")
    await stage.cluster.submit(
        application(namespace, f"job-{number}", 2, **behaviour)
        for number, (behaviour, _, _) in enumerate(_SAMPLES)
    )
    found: list[Manifest] = []

    async def at_rest() -> int:
        found[:] = (await stage.cluster.get(Kind.APPLICATION.path(namespace)))["items"]
        return sum(
            (each["type"], each["reason"], each["status"]) == (condition, reason, "True")
            for sample, (_, condition, reason) in zip(found, _SAMPLES, strict=True)
            for each in sample.get("status", {}).get("conditions", ())
        )

    await stage.until("samples", at_rest, len(_SAMPLES))
    stage.stop_operator()
    # These, and whatever an earlier scenario left, must not be counted.
    everything = (await stage.cluster.get(Kind.APPLICATION.path()))["items"]
    paths = [
        Kind.APPLICATION.path(each["metadata"]["namespace"], each["metadata"]["name"]) for each in everything
    ]
    await for_each(paths, stage.cluster.delete)
    return found


async def _copy(stage: Stage, samples: list[Manifest], count: int) -> None:
    cluster = stage.cluster
    namespaces = [await cluster.namespace("team") for _ in range(_NAMESPACES)]

    async def copy(number: int) -> None:
        sample, name = samples[number % len(samples)], f"job-{number}"
        namespace = namespaces[number // len(samples) % _NAMESPACES]
        manifest = {"apiVersion": API_VERSION, "kind": Kind.APPLICATION.value, "metadata": {"name": name}}
        await cluster.write("POST", Kind.APPLICATION.path(namespace), manifest | {"spec": sample["spec"]})
        await cluster.write(
            "PATCH", f"{Kind.APPLICATION.path(namespace, name)}/status", {"status": sample["status"]}
        )

    async with stage.phase(f"store {count:,} applications"):
        await for_each(range(count), copy)


async def _timed(command: list[str], rows: int) -> float:
    began = time.monotonic()
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True)
    seconds = time.monotonic() - began
    if (printed := done.stdout.count("\n") - 1) != rows:
        raise BenchmarkError(f"{command[0]} printed {printed} rows, and should print {rows}: {done.stderr}")
    return seconds
