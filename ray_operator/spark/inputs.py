"""What defines a run: the spec, its policies and its defaults, as one value that the builder takes."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Manifest
from ray_operator.model.policy import SparkPolicy, memory_bytes
from ray_operator.model.quantities import quantity_value
from ray_operator.model.quota import ONE, amount_text, charge
from ray_operator.model.run import RunIdentity
from ray_operator.model.spec.limits import EXECUTORS
from ray_operator.model.spec.parse import field_path
from ray_operator.model.status import Ticket
from ray_operator.spark import versions
from ray_operator.spark.build import build_run, size_run
from ray_operator.spark.conf import K8S
from ray_operator.spark.layers import layered
from ray_operator.spark.manifests import BuildOptions, RunManifests
from ray_operator.spark.sizing import Sizing, shape_of
from ray_operator.spark.spellings import Path

_MOST_FAILURES = "spark.executor.maxNumFailures"


@dataclass(frozen=True)
class RunInputs:
    spec: Manifest
    labels: dict[str, str]
    identity: RunIdentity
    options: BuildOptions
    # The text of spark-defaults.conf in the spec's sparkConfigMap.
    defaults: str = ""
    policies: Sequence[SparkPolicy] = ()
    # For each value that a policy gave, which one and how.
    origins: dict[Path, str] = field(default_factory=dict)

    @cached_property
    def sizing(self) -> Sizing:
        # So that a memory limit counts, which would otherwise be raised only later.
        options = replace(self.options, can_resize=False)
        return size_run(self.spec, self.labels, self.identity, options, self.defaults)

    def under(self, policies: Sequence[SparkPolicy], memory: dict[str, str] | None = None) -> "RunInputs":
        """Raises InvalidApplicationError for a run that exceeds a limit."""
        if not (policies or memory):
            return self
        spec, origins = layered(self.spec, policies, memory)
        inputs = replace(self, spec=spec, policies=policies, origins=origins)
        limiting = [each for each in policies if each.spec.limits.model_fields_set]
        try:
            for policy in limiting:
                _check_limits(inputs.sizing, policy)
            return inputs._capped(limiting)
        except InvalidApplicationError as error:
            raise inputs.blamed(error) from None

    def within(self, ticket: Ticket | None) -> "RunInputs":
        """A run that is admitted with fewer executors than it asks for must outlast the quota's refusals."""
        version = versions.version_of(str(self.spec.get("sparkVersion", "")))
        if not (ticket and ticket.admitted) or version < versions.COUNTS_REFUSED_EXECUTORS:
            return self
        if ticket.executors >= self.sizing.least_executors or _MOST_FAILURES in self.sizing.conf:
            return self
        conf = {**(self.spec.get("sparkConf") or {}), _MOST_FAILURES: str(2**31 - 1)}
        return replace(self, spec={**self.spec, "sparkConf": conf})

    def build(self) -> RunManifests:
        try:
            return build_run(self.spec, self.labels, self.identity, self.options, self.defaults)
        except InvalidApplicationError as error:
            raise self.blamed(error) from None

    def blamed(self, error: InvalidApplicationError) -> InvalidApplicationError:
        """The user would look in vain for a field that a policy set."""
        for path, origin in self.origins.items():
            if re.match(re.escape(field_path(*path)) + r"($|[.\[])", error.field):
                return InvalidApplicationError(error.field, f"{error.cause} (the value is a {origin})")
        return error

    def _capped(self, policies: Sequence[SparkPolicy]) -> "RunInputs":
        caps = [(most, str(e)) for e in policies if (most := e.spec.limits.max_executors) is not None]
        if not caps or not (key := self.sizing.maximum_key) or key in self.sizing.conf:
            return self
        most, policy = min(caps)
        spec = {**self.spec, "sparkConf": {**self.spec.get("sparkConf", {}), key: str(min(most, EXECUTORS))}}
        return replace(self, spec=spec, origins=self.origins | {("sparkConf", key): f"limit of {policy}"})


def digest_of(policies: Sequence[SparkPolicy]) -> str:
    return hashlib.sha256(" ".join(each.digest for each in policies).encode()).hexdigest()[:20]


def _check_limits(sizing: Sizing, policy: SparkPolicy) -> None:
    limits, conf = policy.spec.limits, sizing.conf

    def over(what: str, name: str, limit: object) -> str:
        return f"{what}, over the limit of {limit} in {policy} (limits.{name})"

    for key, count in sizing.counts.items():
        if limits.max_executors is not None and count > limits.max_executors:
            raise conf.error(key, over(f"asks for {count} executors", "maxExecutors", limits.max_executors))
    for role, pod in sizing.pods.items():
        amounts = charge(shape_of(pod))
        memory = max(amounts["requests.memory"], amounts["limits.memory"])
        if limits.max_memory and memory > memory_bytes(limits.max_memory) * ONE:
            what = f"makes a pod of {amount_text(memory)} with overhead and sidecars"
            raise conf.error(f"spark.{role}.memory", over(what, "maxMemory", limits.max_memory))
        cores = {
            f"spark.{role}.cores": conf.integer(f"spark.{role}.cores", 1, 0) * ONE,
            f"{K8S}{role}.request.cores": amounts["requests.cpu"],
            f"{K8S}{role}.limit.cores": amounts["limits.cpu"],
        }
        for key, amount in cores.items():
            if limits.max_cores and amount > quantity_value(limits.max_cores) * ONE:
                cause = over(f"makes a pod of {amount_text(amount)} cores", "maxCores", limits.max_cores)
                raise (
                    conf.error(key, cause) if key in conf else InvalidApplicationError(f"spec.{role}", cause)
                )
        for container in (*pod["spec"].get("initContainers", ()), *pod["spec"]["containers"]):
            image = str(container.get("image", ""))
            if limits.images is not None and not any(fnmatchcase(image, each) for each in limits.images):
                cause = f"container {container.get('name')} has the image {image[:300]}, which {policy} "
                raise InvalidApplicationError(f"spec.{role}", cause + "does not allow (limits.images)")
