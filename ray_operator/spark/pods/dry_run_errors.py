"""What the API server said against a probe, in terms of the spec."""

import re

from ray_operator.model.spec.field_names import APPLICATION_FIELDS, FieldNames
from ray_operator.spark.manifests import Probe

_UNKNOWN_FIELD = re.compile(r'unknown field "([^"]*)"')
_CONTAINER = re.compile(r"^spec\.containers\[(\d+)\]")
_LONGEST = 1500
# By symptom: the words, and the fields of the role that go in them.
_ADVICE = {
    r"must specify .*limits\.cpu|cpu limit|cpu usage .*limit": ("{} sets limits.cpu", ["coreLimit"]),
    r"memory usage per": ("{} and {} set the memory", ["memory", "memoryOverhead"]),
    r"violates PodSecurity": ("see {} and {}", ["securityContext", "podSecurityContext"]),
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


def without_pod_name(name: str, message: str) -> str:
    """The name is made up, and differs from one dry run to the next."""
    return re.sub(rf'(pods|Pod) "{name}" is (forbidden|invalid): ', "", message, count=1)


def pod_refusal(role: str, name: str, message: str, fields: FieldNames = APPLICATION_FIELDS) -> str:
    cause = without_pod_name(name, message).replace(name, fields.role(role))[:_LONGEST]
    advice = (
        words.format(*(fields.name(f"spec.{role}.{each}") for each in names))
        for symptom, (words, names) in _ADVICE.items()
        if re.search(symptom, cause)
    )
    refused = fields.driver if role == "driver" else "executors"
    return "; ".join((f"the API server refuses the {refused}: {cause}", *advice))
