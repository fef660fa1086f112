"""Pods for dry runs, where the spec holds something that creating the driver would not check."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec

from ray_operator.model.kinds import Manifest
from ray_operator.spark.manifests import Probe
from ray_operator.spark.pods.driver import driver_pod
from ray_operator.spark.pods.executor import sample_executor
from ray_operator.spark.pods.pod import spark_container
from ray_operator.spark.pods.volumes import conf_volumes
from ray_operator.spark.submission import ROLES, Role, Submission

# Admission may refuse a pod for lacking these.
_MISSED_IF_ABSENT = ("securityContext", "serviceAccountName", "priorityClassName", "runtimeClassName")


def probes(run: Submission, driver: Manifest) -> tuple[Probe, ...]:
    found = [
        Probe(run.name(role, "template"), _probe_pod(_template_only(run, role), role), strict=True)
        for role in ROLES
        if not _is_stub(run.role(role).template or {})
    ]
    executor = executor_probe(run)
    if not _is_vouched_for(executor.pod, driver):
        found.append(executor)
    return tuple(found)


def executor_probe(run: Submission) -> Probe:
    return Probe("spec.executor", _probe_pod(run, "executor"), strict=False)


def _probe_pod(run: Submission, role: Role) -> Manifest:
    pod = driver_pod(run) if role == "driver" else sample_executor(run)
    # The submission id is new, so no pod can have this name.
    pod["metadata"]["name"] = f"dry-run-{role}-{run.identity.submission_id}"
    return pod


def _template_only(run: Submission, role: Role) -> Submission:
    """A strict probe reports on the template alone, so it leaves out the other free-form parts.

    It keeps the rest: a namespace's quota or security policy could reject a barer pod.
    """
    fields = run.role(role).model_copy(
        update={"affinity": None, "lifecycle": None, "sidecars": [], "init_containers": []}
    )
    own = {volume["name"] for volume in (fields.template or {}).get("spec", {}).get("volumes", ())}
    own.update(volume.name for volume in conf_volumes(run, role))
    volumes = [{"name": each["name"], "emptyDir": {}} for each in run.spec.volumes if each["name"] not in own]
    return replace(run, spec=run.spec.model_copy(update={role: fields, "volumes": volumes}))


def _is_stub(template: Mapping[str, Any]) -> bool:
    """Whether it holds no more than Kueue writes: a container's name, and scheduling gates."""
    spec = template.get("spec", {})
    return (
        _holds_only(template, "spec")
        and _holds_only(spec, "containers", "schedulingGates")
        and len(spec.get("containers", ())) <= 1
        and all(_holds_only(container, "name") for container in spec.get("containers", ()))
        and isinstance(gates := spec.get("schedulingGates", []), list)
        and all(isinstance(gate, dict) and gate.keys() == {"name"} for gate in gates)
    )


def _holds_only(mapping: Mapping[str, Any], *keys: str) -> bool:
    # Go clients write empty structs, such as resources: {}.
    return all(key in keys or value == {} for key, value in mapping.items())


def _is_vouched_for(executor: Manifest, driver: Manifest) -> bool:
    """Whether the executor differs from the driver only in size, so that it needs no dry run of its own."""
    ours, theirs = executor["metadata"], driver["metadata"]
    (spark, sidecars), (their_spark, their_sidecars) = _split(executor, "executor"), _split(driver, "driver")
    variables = {"env": [each for each in spark.get("env", ()) if not _is_plain(each)]}
    return (
        ours["labels"].keys() == theirs["labels"].keys()
        and ours.get("annotations", {}).items() <= theirs.get("annotations", {}).items()
        and _is_alike(executor["spec"], driver["spec"], ("volumes",), ("containers", "serviceAccount"))
        and all(each in their_sidecars for each in sidecars)
        and _is_alike(spark, their_spark, ("ports", "volumeMounts"), ("name", "args", "env", "resources"))
        and _entries(variables, "env") <= _entries(their_spark, "env")
        and _unsized(spark["resources"]) == _unsized(their_spark["resources"])
    )


def _split(pod: Manifest, role: Role) -> tuple[Manifest, list[Manifest]]:
    spark = spark_container(pod, role)
    return spark, [each for each in pod["spec"]["containers"] if each is not spark]


def _is_alike(ours: Manifest, theirs: Manifest, lists: tuple[str, ...], ignored: tuple[str, ...]) -> bool:
    """`theirs` may have more fields, and more entries in the `lists`."""
    others = {*ours, *_MISSED_IF_ABSENT}.difference(lists, ignored)
    return all(ours.get(key) == theirs.get(key) for key in others) and all(
        _entries(ours, key) <= _entries(theirs, key) for key in lists
    )


def _entries(holder: Manifest, key: str) -> set[bytes]:
    return {msgspec.json.encode(each, order="sorted") for each in holder.get(key, ())}


def _is_plain(variable: Manifest) -> bool:
    name = variable.get("name", "")
    return variable.keys() == {"name", "value"} and name.isascii() and name.isidentifier()


def _unsized(resources: Manifest) -> Manifest:
    return {
        section: {name: name in ("cpu", "memory") or amount for name, amount in given.items()}
        if isinstance(given, dict)
        else given
        for section, given in resources.items()
    }
