"""Short ways to build a run and to look into it."""

import json
import re
from dataclasses import replace
from typing import Any

from ray_operator.kinds.connect.as_application import application_spec, server_options
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.policy import policy_of
from ray_operator.model.run import RunIdentity
from ray_operator.run.settings import check_options
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.manifests import BuildOptions, RunManifests

IDENTITY = RunIdentity(
    namespace="jobs",
    name="pi",
    uid="7d3f1c52-8a54-4a3e-9d0b-0c6f4f0b8a11",
    number=2,
    submission_id="0b6c5e0e-52b1-4f0c-a6f3-6f1f3c1d9e42",
    spec_hash="4f2a",
)
PLAIN: Manifest = {
    "type": "Scala",
    "sparkVersion": "4.0.1",
    "image": "spark:4",
    "mainClass": "org.example.Pi",
    "mainApplicationFile": "local:///opt/pi.jar",
}

_ENTRY = re.compile(r"((?:\\.|[^\\=: \t\f])*)[ \t\f]*[=:]?[ \t\f]*(.*)", re.DOTALL)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "f": "\f"}


def build(
    *,
    name: str = "pi",
    labels: dict[str, str] | None = None,
    options: BuildOptions | None = None,
    defaults: str = "",
    **fields: Any,
) -> RunManifests:
    return RunInputs(
        PLAIN | fields, labels or {}, replace(IDENTITY, name=name), options or BuildOptions(), defaults
    ).build()


def load_properties(text: str) -> dict[str, str]:
    """Reads what Java's Properties.store writes, which never continues a line."""
    lines = (line.lstrip(" \t\f") for line in re.split(r"\r\n?|\n", text))
    entries = (_ENTRY.match(line) for line in lines if line and line[0] not in "#!")
    return {_unescape(entry[1]): _unescape(entry[2]) for entry in entries if entry}


def _unescape(text: str) -> str:
    return re.sub(
        r"\\u([0-9A-Fa-f]{4})|\\(.)",
        lambda match: chr(int(match[1], 16)) if match[1] else _ESCAPES.get(match[2], match[2]),
        text,
    )


def properties(run: RunManifests) -> dict[str, str]:
    return load_properties(run.config_map["data"]["spark.properties"])


def executor_template(run: RunManifests) -> Manifest:
    return json.loads(run.config_map["data"]["podspec-configmap-key"])


def pod_of(run: RunManifests, role: str) -> Manifest:
    return run.driver if role == "driver" else executor_template(run)


def spark_container(pod: Manifest) -> Manifest:
    (found,) = (each for each in pod["spec"]["containers"] if each["name"].startswith("spark-kubernetes-"))
    return found


def environment(pod: Manifest) -> dict[str, Any]:
    """As the kubelet has it: the last entry of a name wins."""
    return {each["name"]: each.get("value", each.get("valueFrom")) for each in spark_container(pod)["env"]}


def expanded(pod: Manifest) -> dict[str, str]:
    """The variables as the kubelet gives them to the container."""
    metadata, values = pod["metadata"], {}
    fields = {"metadata.name": metadata["name"], "status.podIP": "10.0.0.7"}
    fields |= {f"metadata.labels['{key}']": value for key, value in metadata["labels"].items()}
    for each in spark_container(pod)["env"]:
        match each.get("valueFrom"):
            case {"fieldRef": source}:
                value = fields[source["fieldPath"]]
            case {"secretKeyRef": source}:
                value = f"<{source['key']}>"
            case _:
                value = re.sub(
                    r"\$\$|\$\((\w+)\)",
                    lambda m: values.get(m[1], m[0]) if m[1] else "$",
                    each.get("value", ""),
                )
        values[each["name"]] = value
    return values


def attached(run: RunManifests, kind: str) -> dict[str, Manifest]:
    manifests = (each.manifest for each in run.attachments)
    return {each["metadata"]["name"]: each for each in manifests if each["kind"] == kind}


def server_inputs(*, policy: Manifest | None = None, defaults: str = "", **fields: Any) -> RunInputs:
    """Of a Connect server whose spec names no sizes."""
    given = {"sparkVersion": "4.0.1", "image": "ours/spark", "server": {}, "executor": {}} | fields
    identity, options = replace(IDENTITY, kind=Kind.CONNECT), server_options(BuildOptions(), None)
    policies = [policy_of(Key("jobs", "rules", "uid"), policy, check_options)] if policy else []
    assert not any(each.problem for each in policies)
    return RunInputs(application_spec("pi", given, None), {}, identity, options, defaults).under(policies)
