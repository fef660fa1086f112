"""What the API server said against a probe, in terms of the spec."""

import re

from ray_operator.spark.manifests import Probe

EXECUTORS_REFUSED = "the API server refuses the executors: "

_UNKNOWN_FIELD = re.compile(r'unknown field "([^"]*)"')
_CONTAINER = re.compile(r"^spec\.containers\[(\d+)\]")
_LONGEST = 1500
_ADVICE = {
    r"must specify .*limits\.cpu|cpu limit|cpu usage .*limit": "spec.executor.coreLimit sets limits.cpu",
    r"memory usage per": "spec.executor.memory and memoryOverhead set the memory",
    r"violates PodSecurity": "see spec.executor.securityContext and podSecurityContext",
}


def dropped_fields(probe: Probe, message: str) -> list[str]:
    """A warning for each unknown field that the refusal of a strict probe names."""
    containers = probe.pod["spec"]["containers"]

    def by_name(found: re.Match[str]) -> str:
        # The builder has moved Spark's container, so its position would mislead.
        names = {str(index): each.get("name", index) for index, each in enumerate(containers)}
        return f"spec.containers[{names.get(found[1], found[1])}]"

    paths = _UNKNOWN_FIELD.findall(message) if "strict decoding error" in message else []
    return [
        f"{probe.field}.{_CONTAINER.sub(by_name, path)[:_LONGEST]}: was dropped: a pod has no such field"
        for path in paths
    ]


def executor_refusal(probe: Probe, message: str) -> str:
    cause = re.sub(rf'^(pods|Pod) "{probe.pod["metadata"]["name"]}" is (forbidden|invalid): ', "", message)
    advice = (words for symptom, words in _ADVICE.items() if re.search(symptom, cause[:_LONGEST]))
    return "; ".join((EXECUTORS_REFUSED + cause[:_LONGEST], *advice))
