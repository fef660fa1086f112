"""How much more memory the next attempt gets: half as much again, or what the caps leave."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ray_operator.controllers.application.shortages import Shortage
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.policy import SparkPolicy
from ray_operator.model.quantities import quantity_value
from ray_operator.model.quota import ONE, charge
from ray_operator.spark import conf_pod
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.pod import CONTAINER_NAMES
from ray_operator.spark.sizing import shape_of
from ray_operator.spark.submission import Role

_MEMORY = ("requests.memory", "limits.memory")


class Growth(NamedTuple):
    # All that has been learnt, or None if there can be no more.
    memory: dict[str, str] | None
    words: str


def grow(
    plain: RunInputs,
    policies: Sequence[SparkPolicy],
    learnt: dict[str, str],
    shortage: Shortage,
    most_bytes: float,
    caps: Mapping[str, Mapping[str, int]],
    executors: int | None,
) -> Growth:
    """`caps` are the queue's, and `executors` is a lower minimum than the spec's, if there is one."""
    role, current = shortage.role, plain.under(policies, learnt)
    conf = current.sizing.conf
    sizes = {}
    if shortage.heap:
        sizes[f"{role}.memory"] = conf_pod.heap_mebibytes(conf, role)
    if current.spec.get(role, {}).get("memoryLimit"):
        # That is then what the kernel enforces, and it must stay above the heap.
        sizes[f"{role}.memoryLimit"] = _limit_mebibytes(current, role)
    elif not shortage.heap:
        sizes[f"{role}.memoryOverhead"] = conf_pod.overhead_mebibytes(conf, role)
    field, size = next(iter(sizes.items()))

    def raised(more: int) -> dict[str, str]:
        return learnt | {
            name: f"{old + (more if name == field else -(-old * more // size))}m"
            for name, old in sizes.items()
        }

    def obstacle(more: int) -> str:
        try:
            pods = plain.under(policies, raised(more)).sizing.pods
        except InvalidApplicationError as error:
            return error.cause
        charges = {name: charge(shape_of(pod)) for name, pod in pods.items()}
        if max(charges[role][name] for name in _MEMORY) > most_bytes * ONE:
            return "the setting oom_max_memory allows no more"
        count = (
            current.sizing.least_executors
            if executors is None
            else min(executors, current.sizing.least_executors)
        )
        total = charges["driver"] + Counter(
            {name: each * count for name, each in charges["executor"].items()}
        )
        full = (cap for cap, hard in caps.items() if any(total[e] > hard[e] for e in _MEMORY if e in hard))
        return next((f"{cap} can hold no more" for cap in full), "")

    wanted = max(size // 2, 1)
    more = (
        bisect_left(range(1, wanted + 1), True, key=lambda each: bool(obstacle(each)))
        if obstacle(wanted)
        else wanted
    )
    if not more:
        return Growth(None, f"spec.{field} cannot be raised above {size}m: {obstacle(1)}")
    return Growth(raised(more), f"spec.{field} is raised from {size}m to {size + more}m")


def _limit_mebibytes(inputs: RunInputs, role: Role) -> int:
    containers = inputs.sizing.pods[role]["spec"]["containers"]
    spark = next(each for each in containers if each["name"] == CONTAINER_NAMES[role])
    return int(quantity_value(spark["resources"]["limits"]["memory"])) >> 20
