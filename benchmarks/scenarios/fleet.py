"""Many executors that do nothing: what they cost in memory, at rest, and at a restart."""

import asyncio
import math
import time
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

import msgspec

from benchmarks.applications import applications
from benchmarks.observations import until_reported
from benchmarks.repeating_proxy import RepeatingProxy
from benchmarks.results import Baseline, BenchmarkError, Phase, Target
from benchmarks.stage import Stage, is_write
from benchmarks.usage import MIB
from ray_operator.kube.transport import JSON, METADATA_ONLY_LIST, Transport
from ray_operator.model.wire import ListMetadata
from ray_operator.run.sources import METADATA_IS_ENOUGH
from ray_operator.sandbox.audit import AuditedRequest
from ray_operator.sandbox.control_plane import OPERATOR_USER

_NONE = Target("at most", 0, "value")
_LISTED_AS_METADATA = {kind.plural for kind in METADATA_IS_ENOUGH}


@dataclass(frozen=True, slots=True)
class _Fleet:
    executors: int
    label: str
    empty_load: float
    bytes_each: float


class _PageEnd(msgspec.Struct):
    metadata: ListMetadata


async def executor_memory(stage: Stage) -> None:
    fleet = await stage.once(_grow)
    stage.report(
        f"Memory for each executor, at {fleet.label}",
        fleet.bytes_each / 1024,
        "KiB",
        None,
        Target("under", 1, "value"),
    )


async def idle(stage: Stage) -> None:
    fleet = await stage.once(_grow)
    mark = stage.plane.audit.mark()
    async with stage.phase("idle", settle=False) as phase:
        await stage.pause(stage.sizes.idle_seconds)
    requests = stage.plane.audit.requests(user=OPERATOR_USER, since=mark)
    stage.report(
        "CPU while idle, with no application",
        fleet.empty_load,
        "% of a core",
        None,
        Target("at most", 5, "value"),
    )
    stage.report(
        f"CPU for {stage.sizes.idle_seconds:g} s with {fleet.label}, whose young drivers are read",
        _load(phase),
        "% of a core",
        Baseline("with none", fleet.empty_load),
        Target("under", 5, "excess"),
    )
    stage.report("Lists while idle", sum(each.verb == "list" for each in requests), "", None, _NONE)
    stage.report("Writes while idle, the lease aside", sum(map(is_write, requests)), "", None, _NONE)


async def restart(stage: Stage) -> None:
    fleet = await stage.once(_grow)
    empty_start = stage.start_seconds
    stage.stop_operator()
    mark = stage.plane.audit.mark()
    async with stage.phase("restart"):
        await stage.start_operator()
        await stage.wait_for_pool()
    requests = stage.plane.audit.requests(user=OPERATOR_USER, since=mark)
    async with stage.phase("the same lists by the bare client"):
        began = time.monotonic()
        await asyncio.gather(*(_list_again(stage.cluster.transport, each) for each in _lists_in(requests)))
        bare = time.monotonic() - began
    stage.report(
        f"Restart with {fleet.label}, until ready",
        stage.start_seconds,
        "s",
        Baseline(
            f"twice a bare client's lists ({bare:.1f} s), plus a start with none", 2 * bare + empty_start
        ),
        Target("at most", 1),
    )
    stage.report("Writes after that restart, the lease aside", sum(map(is_write, requests)), "", None, _NONE)


async def large_restart(stage: Stage) -> None:
    fleet = await stage.once(_grow)
    rounds = math.ceil(stage.sizes.restart_executors / fleet.executors)
    executors = rounds * fleet.executors
    stage.stop_operator()
    with RepeatingProxy(stage.plane, rounds) as proxy:
        mark = stage.plane.audit.mark()
        async with stage.phase("restart", settle=False):
            await stage.start_operator(proxy.kubeconfig)
        stage.stop_operator()
        lists = _lists_in(stage.plane.audit.requests(user=OPERATOR_USER, since=mark))
        if (listed := proxy.executors_listed) < executors:
            raise BenchmarkError(f"the operator was ready after {listed} of {executors} executors")
        async with (
            stage.transport_to(proxy.server) as transport,
            stage.phase("the same lists by the bare client", settle=False) as bare,
        ):
            await asyncio.gather(*(_list_again(transport, each) for each in lists))
        if proxy.executors_listed != 2 * listed:
            raise BenchmarkError("the bare client did not list the same executors")
    replayed = f" ({fleet.executors:,} listed {rounds} times)" * (rounds > 1)
    stage.report(
        f"Restart with {executors:,} executors{replayed}, until ready",
        stage.start_seconds,
        "s",
        Baseline("a bare client's lists", bare.seconds),
        Target("at most", 1.5),
    )


async def _grow(stage: Stage) -> _Fleet:
    sizes = stage.sizes
    empty_load = 0.0
    if "idle" in stage.plan.scenarios:
        async with stage.phase("idle with no application", settle=False) as phase:
            await stage.pause(sizes.idle_baseline_seconds)
        empty_load = _load(phase)
    empty_memory = stage.memory()

    namespace = await stage.cluster.namespace("fleet")
    each, half = sizes.fleet_executors_each, sizes.fleet_applications // 2
    memory = []
    for numbers in (range(half), range(half, sizes.fleet_applications)):
        async with stage.phase(f"grow to {numbers.stop * each:,} executors"):
            # The nodes leave these executors Pending, which takes half the writes.
            await stage.cluster.submit(applications(namespace, numbers, each, executor_ignore="true"))
            await stage.until_pods(namespace, numbers.stop * (each + 1))
            await until_reported(stage, namespace, numbers.stop * each, "PENDING")
            await stage.wait_for_pool()
        memory.append(stage.memory())
    executors = sizes.fleet_applications * each
    stage.result.series["memory (MiB) by executors"] = [
        (count, used / MIB)
        for count, used in zip((0, half * each, executors), (empty_memory, *memory), strict=True)
    ]
    label = f"{executors:,} executors in {sizes.fleet_applications:,} applications"
    slope = (memory[1] - memory[0]) / (executors - half * each)
    return _Fleet(executors, label, empty_load, slope)


def _load(phase: Phase) -> float:
    return 100 * phase.cpu_seconds["operator"] / phase.seconds


def _lists_in(requests: list[AuditedRequest]) -> list[AuditedRequest]:
    """The first request of each."""
    return [each for each in requests if each.verb == "list" and "continue=" not in each.uri]


async def _list_again(transport: Transport, request: AuditedRequest) -> None:
    """Reads nothing of a page but the token of the next."""
    url = urlsplit(request.uri)
    params = dict(parse_qsl(url.query))
    accept = METADATA_ONLY_LIST if request.resource in _LISTED_AS_METADATA else JSON
    while True:
        page = await transport.request("GET", url.path, params=params, accept=accept, timeout=300)
        if not (token := msgspec.json.decode(page, type=_PageEnd).metadata.next_page):
            return
        params["continue"] = token
