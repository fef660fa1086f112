"""How large a run is, however its spec spelt that: for limits to judge, and for the queue to reserve."""

from dataclasses import dataclass
from typing import Any

from ray_operator.model.kinds import Manifest
from ray_operator.model.spec.limits import EXECUTORS
from ray_operator.model.status.ticket import ContainerShape, PodShape
from ray_operator.spark.conf.from_spec import DYNAMIC, is_dynamic
from ray_operator.spark.conf.properties import Conf
from ray_operator.spark.pods.pod import amounts_in, started_containers
from ray_operator.spark.policy.demands import Path

STREAMING = "spark.streaming.dynamicAllocation."
# The executors that Spark starts with, if no count is set and spark.dynamicAllocation is off.
_SPARKS_DEFAULT = 2


@dataclass(frozen=True, slots=True)
class Sizing:
    # The driver, and a pod like one of its executors.
    pods: dict[str, Manifest]
    conf: Conf
    # The overrides that a later one beats, or that nothing reads.
    without_effect: frozenset[Path] = frozenset()

    @property
    def maximum_key(self) -> str:
        """The property that bounds dynamic allocation, if that is on."""
        if not is_dynamic(self.conf):
            return ""
        return (DYNAMIC if self.conf.flag(f"{DYNAMIC}enabled") else STREAMING) + "maxExecutors"

    @property
    def counts(self) -> dict[str, int]:
        """Each property that asks for a number of executors."""
        keys = ["spark.executor.instances"]
        if prefix := self.maximum_key.removesuffix("maxExecutors"):
            keys += (f"{prefix}{name}Executors" for name in ("initial", "min", "max"))
        return {key: self.conf.integer(key, 0, 0) for key in keys if key in self.conf}

    @property
    def least_executors(self) -> int:
        counts = self.counts
        initial = max((count for key, count in counts.items() if key != self.maximum_key), default=0)
        # A run that starts with none still cannot finish without one.
        return max(initial, min(1, counts.get(self.maximum_key, 1))) if self.maximum_key else initial


def cap_executors(conf: Conf, most: int) -> None:
    """Lowers every count that Spark goes by. Each keeps its origin."""
    sizing = Sizing({}, conf)
    if sizing.maximum_key:
        conf.set_default(sizing.maximum_key, min(most, EXECUTORS))
    if sizing.maximum_key.startswith(STREAMING) and most < _SPARKS_DEFAULT:
        conf.set_default("spark.executor.instances", most)
    for key, count in sizing.counts.items():
        if count > most:
            conf.replace(key, str(most))


def shape_of(pod: Manifest) -> PodShape:
    spec = pod["spec"]
    return PodShape(
        containers=tuple(
            ContainerShape(
                requests=amounts_in(each, "resources", "requests"),
                limits=amounts_in(each, "resources", "limits"),
                ends_first=not stays,
            )
            for each, stays in started_containers(spec)
        ),
        requests=amounts_in(spec, "resources", "requests"),
        limits=amounts_in(spec, "resources", "limits"),
        overhead=amounts_in(spec, "overhead"),
        priority_class_name=str(spec.get("priorityClassName", "")),
        has_deadline="activeDeadlineSeconds" in spec,
        cross_namespace_affinity=_names_namespaces(spec.get("affinity")),
    )


def _names_namespaces(value: Any) -> bool:
    if isinstance(value, dict):
        named = bool(value.get("namespaces")) or "namespaceSelector" in value
        return named or any(map(_names_namespaces, value.values()))
    return isinstance(value, list) and any(map(_names_namespaces, value))
