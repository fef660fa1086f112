"""What defines a run: the spec, its policies and its defaults, as one value that the builder takes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.policy import SparkPolicy
from ray_operator.model.run import RunIdentity
from ray_operator.model.spec.parse import field_path
from ray_operator.model.ticket import Ticket
from ray_operator.spark import versions
from ray_operator.spark.build import build_executor_probe, build_run, size_run
from ray_operator.spark.demands import Path
from ray_operator.spark.enforcement import NO_RULES, Rules
from ray_operator.spark.layers import layered, overrides_in_order
from ray_operator.spark.manifests import BuildOptions, Probe, RunManifests
from ray_operator.spark.policy_limits import check_limits
from ray_operator.spark.sizing import Sizing

_MOST_FAILURES = "spark.executor.maxNumFailures"
# A policy may set these for jobs. A server has no use for them, or would no longer be one.
_FOR_JOBS: frozenset[Path] = frozenset(
    tuple(name.split("."))
    for name in (
        *("arguments", "mainApplicationFile", "mainClass", "driver.podName"),
        *("batchScheduler", "batchSchedulerOptions", "driverPodDisruptionBudget"),
        *("driverIngressOptions", "sparkUIOptions", "restartPolicy", "timeToLiveSeconds"),
    )
)


@dataclass(frozen=True)
class RunInputs:
    spec: Manifest
    labels: dict[str, str]
    identity: RunIdentity
    options: BuildOptions
    # The text of spark-defaults.conf in the spec's sparkConfigMap.
    defaults: str = ""
    policies: Sequence[SparkPolicy] = ()
    rules: Rules = NO_RULES

    @cached_property
    def sizing(self) -> Sizing:
        # So that a memory limit counts, which would otherwise be raised only later.
        options = replace(self.options, can_resize=False)
        return size_run(self.spec, self.labels, self.identity, options, self.defaults, self.rules)

    @property
    def origins(self) -> dict[Path, str]:
        """For each value that a policy gave and that has an effect, which one and how."""
        without_effect = self.sizing.without_effect if self.rules.overrides else ()
        return {path: origin for path, origin in self.rules.origins.items() if path not in without_effect}

    def under(self, policies: Sequence[SparkPolicy], memory: dict[str, str] | None = None) -> "RunInputs":
        """Raises InvalidApplicationError for a run that exceeds a limit, or defeats an override."""
        if not (policies or memory):
            return self
        ignored = _FOR_JOBS if self.identity.kind is Kind.CONNECT else ()
        spec, origins = layered(self.spec, policies, memory, ignored)
        limiting = [each for each in policies if each.spec.limits.model_fields_set]
        rules = Rules(overrides_in_order(origins, policies), origins, str(limiting[0]) if limiting else "")
        inputs = replace(self, spec=spec, policies=policies, rules=rules)
        if not (limiting or rules.overrides):
            return inputs
        try:
            sizing = inputs.sizing
            for policy in limiting:
                check_limits(sizing, policy, spec)
        except InvalidApplicationError as error:
            raise inputs.blamed(error) from None
        caps = [(most, str(e)) for e in limiting if (most := e.spec.limits.max_executors) is not None]
        if not (caps and (key := sizing.maximum_key)):
            return inputs
        most, name = min(caps)
        given = origins if key in sizing.conf else origins | {("sparkConf", key): f"limit of {name}"}
        return replace(inputs, rules=replace(rules, origins=given, most_executors=most))

    def at_most(self, executors: int) -> "RunInputs":
        """Spark is told no higher count, whoever gave it."""
        most = self.rules.most_executors
        most = executors if most is None else min(most, executors)
        return replace(self, rules=replace(self.rules, most_executors=most))

    def within(self, ticket: Ticket | None) -> "RunInputs":
        """A run stays under the queue's caps, and outlasts refusals of what is not reserved."""
        if not (ticket and ticket.admitted):
            return self
        inputs = self if ticket.limit is None else self.at_most(ticket.limit)
        if versions.version_of(str(self.spec.get("sparkVersion", ""))) < versions.COUNTS_REFUSED_EXECUTORS:
            return inputs
        wanted = max(ticket.most, self.sizing.least_executors)
        if ticket.executors >= min(wanted, ticket.limit or wanted) or _MOST_FAILURES in self.sizing.conf:
            return inputs
        conf = {**(self.spec.get("sparkConf") or {}), _MOST_FAILURES: str(2**31 - 1)}
        return replace(inputs, spec={**self.spec, "sparkConf": conf})

    def build(self) -> RunManifests:
        try:
            return build_run(self.spec, self.labels, self.identity, self.options, self.defaults, self.rules)
        except InvalidApplicationError as error:
            raise self.blamed(error) from None

    def executor_probe(self) -> Probe:
        arguments = self.spec, self.labels, self.identity, self.options, self.defaults, self.rules
        return build_executor_probe(*arguments)

    def blamed(self, error: InvalidApplicationError) -> InvalidApplicationError:
        """The user would look in vain for a field that a policy set."""
        for path, origin in self.rules.origins.items():
            name = field_path(*path)
            if error.field == name or error.field.startswith((f"{name}.", f"{name}[")):
                article = "an" if origin.startswith("override") else "a"
                return type(error)(error.field, f"{error.cause} (the value is {article} {origin})")
        return error


def digest_of(policies: Sequence[SparkPolicy]) -> str:
    return hashlib.sha256(" ".join(each.digest for each in policies).encode()).hexdigest()[:20]
