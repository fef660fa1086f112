"""What the API server said against a probe, in terms of the spec."""

import re

from ray_operator.spark.manifests import Probe

EXECUTORS_REFUSED = "the API server refuses the executors: "

_DRIVER_REFUSED = "the API server refuses the driver: "
_UNKNOWN_FIELD = re.compile(r'unknown field "([^"]*)"')
_CONTAINER = re.compile(r"^spec\.containers\[(\d+)\]")
_LONGEST = 1500
_ADVICE = {
    r"must specify .*limits\.cpu|cpu limit|cpu usage .*limit": "spec.{role}.coreLimit sets limits.cpu",
    r"memory usage per": "spec.{role}.memory and memoryOverhead set the memory",
    r"violates PodSecurity": "see spec.{role}.securityContext and podSecurityContext",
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
    return pod_refusal("executor", probe.pod["metadata"]["name"], message)


def pod_refusal(role: str, name: str, message: str) -> str:
    """Leaves out the pod's name, which is made up and differs from one dry run to the next."""
    cause = re.sub(rf'^(pods|Pod) "{name}" is (forbidden|invalid): ', "", message)
    cause = cause.replace(name, role)[:_LONGEST]
    advice = (words.format(role=role) for symptom, words in _ADVICE.items() if re.search(symptom, cause))
    return "; ".join(((_DRIVER_REFUSED if role == "driver" else EXECUTORS_REFUSED) + cause, *advice))
