"""Learnt memory: how much more the next attempt gets, and what must go as it can no longer be admitted."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ray_operator.engine.effects import Effect, Lane
from ray_operator.kinds.application.api import Application
from ray_operator.kinds.application.observed import ObservedApplication
from ray_operator.model.errors import ApiError, InvalidApplicationError
from ray_operator.model.kinds import Manifest
from ray_operator.model.quantities import quantity_value
from ray_operator.model.quota import ONE, Quota, charge
from ray_operator.model.run import RunIdentity
from ray_operator.model.status.fields import Shortage
from ray_operator.run.admit.queue import caps_on
from ray_operator.run.check.dry_runs import dry_run_pods
from ray_operator.run.check.executors import room_of
from ray_operator.run.check.preflight import obstacle
from ray_operator.run.create.refusals import RefusedError, Severity
from ray_operator.run.facts import Note
from ray_operator.run.inputs import bare_inputs_of
from ray_operator.run.settings import RunSettings
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.pods import from_conf
from ray_operator.spark.pods.pod import CONTAINER_NAMES
from ray_operator.spark.sizing import shape_of
from ray_operator.spark.submission import ROLES, Role

_MEMORY = ("requests.memory", "limits.memory")


class Growth(NamedTuple):
    # All that has been learnt, or None if there can be no more.
    memory: dict[str, str] | None
    words: str


class GrowthFound(Note, frozen=True):
    run_number: int
    growth: Growth


def find_growth(
    observed: ObservedApplication, application: Application, shortage: Shortage, settings: RunSettings
) -> Effect[GrowthFound]:
    try:
        growth = yield from _grow(observed, application, shortage, settings)
    except RefusedError as error:
        if error.severity is Severity.PASSING:
            raise ApiError(503, error.message) from None
        growth = Growth(None, f"its memory cannot be raised: {error.message}")
    except InvalidApplicationError as error:
        growth = Growth(None, f"its memory cannot be raised: {error}")
    return GrowthFound(application.status.run_number, growth)


def _grow(
    observed: ObservedApplication, application: Application, shortage: Shortage, settings: RunSettings
) -> Effect[Growth]:
    """Half as much again, or what can be admitted."""
    policies, learnt = observed.spark_policies, application.learnt_memory
    plain = yield from bare_inputs_of(observed, application, application.recorded_identity, policies)
    role: Role = "driver" if shortage.role == "driver" else "executor"
    if shortage.field.startswith("spec.sparkConf"):
        return Growth(None, f"a larger pod would not help, and {shortage.field} is not raised automatically")
    current = plain.under(policies, learnt)
    conf = current.sizing.conf
    sizes = {}
    if shortage.heap:
        sizes[f"{role}.memory"] = from_conf.heap_mebibytes(conf, role)
    if current.spec.get(role, {}).get("memoryLimit"):
        # That is then what the kernel enforces, and it must stay above the heap.
        sizes[f"{role}.memoryLimit"] = _limit_mebibytes(current, role)
    elif not shortage.heap:
        sizes[f"{role}.memoryOverhead"] = from_conf.overhead_mebibytes(conf, role)
    field, size = next(iter(sizes.items()))
    origins = plain.under(policies, learnt | {name: f"{old}m" for name, old in sizes.items()}).origins
    for name in sizes:
        path = tuple(name.split("."))
        if origin := origins.get(path) or origins.get(("sparkConf", f"spark.{name}")):
            return Growth(None, f"spec.{name} cannot be raised: it is an {origin}")
    caps = caps_on(observed, application)
    scoped = {f"quota {each.name}": each for each in observed.rules.values() if isinstance(each, Quota)}

    def full(pods: Mapping[str, Manifest], count: int) -> str:
        """The first cap that cannot hold the driver with so many executors."""
        shapes = (shape_of(pods["driver"]), 1), (shape_of(pods["executor"]), count)
        for cap, hard in caps.items():
            covered = [(charge(pod), n) for pod, n in shapes if cap not in scoped or scoped[cap].covers(pod)]
            if any(sum(each[e] * n for each, n in covered) > hard[e] for e in _MEMORY if e in hard):
                return cap
        return ""

    count = current.sizing.least_executors
    count = count if settings.min_executors is None else min(settings.min_executors, count)
    if full(current.sizing.pods, count):
        # The queue already runs it on as many as fit.
        count = min(count, 1)

    def raised(more: int) -> dict[str, str]:
        return learnt | {
            name: f"{old + (more if name == field else -(-old * more // size))}m"
            for name, old in sizes.items()
        }

    def objection(more: int) -> str:
        try:
            pods = plain.under(policies, raised(more)).sizing.pods
        except InvalidApplicationError as error:
            return error.cause
        if max(charge(shape_of(pods[role]))[name] for name in _MEMORY) > settings.oom_max_memory * ONE:
            return "the setting oom_max_memory allows no more"
        return (cap := full(pods, count)) and f"{cap} can hold no more"

    wanted = max(size // 2, 1)
    more = (
        bisect_left(range(1, wanted + 1), True, key=lambda each: bool(objection(each)))
        if objection(wanted)
        else wanted
    )
    why = "" if more else objection(1)

    def rejection(more: int) -> Effect[str]:
        inputs = plain.under(policies, raised(more))
        answer = (yield from dry_run_pods(inputs, {role: inputs.sizing.pods[role]}, Lane.CHECKS))[role]
        return answer.refusal.message if answer.refusal and answer.rejected else ""

    if more:
        more, why = yield from _most_admitted(more, rejection)
    if not more:
        return Growth(None, f"spec.{field} cannot be raised above {size}m: {why}")
    return Growth(raised(more), f"spec.{field} is raised from {size}m to {size + more}m")


def _most_admitted(most: int, rejection: Callable[[int], Effect[str]]) -> Effect[tuple[int, str]]:
    """Only the API server knows what LimitRanges and webhooks allow. Returns its refusal of more, too."""
    if not (why := (yield from rejection(most))):
        return most, ""
    if (yield from rejection(0)):
        # The size is not what it objects to.
        return most, ""
    admitted, rejected = 0, most
    while rejected - admitted > 1:
        middle = (admitted + rejected) // 2
        if against := (yield from rejection(middle)):
            rejected, why = middle, against
        else:
            admitted = middle
    return admitted, why


def _limit_mebibytes(inputs: RunInputs, role: Role) -> int:
    containers = inputs.sizing.pods[role]["spec"]["containers"]
    spark = next(each for each in containers if each["name"] == CONTAINER_NAMES[role])
    return int(quantity_value(spark["resources"]["limits"]["memory"])) >> 20


class MemoryRefused(Note, frozen=True):
    """For this version of the application, what may stay of its learnt memory, and why no more."""

    version: int
    kept: dict[str, str]
    why: str


def check_memory(
    observed: ObservedApplication, application: Application, identity: RunIdentity
) -> Effect[bool]:
    """False if learnt sizes must go first: what we added must not be what fails the run."""
    learnt = application.learnt_memory
    if not learnt:
        return True
    policies, room = observed.spark_policies, room_of(observed, application)
    bare = yield from bare_inputs_of(observed, application, identity, policies)

    def against(memory: dict[str, str]) -> Effect[str]:
        try:
            refusal = yield from obstacle(bare.under(policies, memory), room, ROLES)
        except InvalidApplicationError as error:
            return str(error)
        return refusal.message if refusal else ""

    if why := (yield from against(learnt)):
        of_roles = [{e: size for e, size in learnt.items() if e.startswith(role)} for role in ROLES]
        for fewer in (*(each for each in of_roles if each and each != learnt), {}):
            if not (yield from against(fewer)):
                yield MemoryRefused(application.version, fewer, why)
                return False
    # If even the spec's own sizes are refused, the learnt ones are not at fault.
    return True
