"""Writes the fields and types of the Kubernetes structs that a spec embeds, for the CRDs to be built from.

The sandbox's API server gives the exact types. The Python client knows a newer Kubernetes, and adds the
fields that have come since, but it cannot tell a quantity from a string or one integer from another.
"""

import json
import re
from collections.abc import Callable

from kubernetes.client import models

from ray_operator.model.kinds import Manifest
from ray_operator.model.spec.kubernetes import TYPES_FILE
from ray_operator.sandbox.client import KubeClient
from ray_operator.sandbox.control_plane import ControlPlane

Structs = dict[str, dict[str, str]]

_ROOTS = ("PodTemplateSpec", "Service")
_SCALARS = {"Quantity": "quantity", "IntOrString": "int-or-string", "Time": "time", "FieldsV1": "object"}
_PYTHON_SCALARS = {"str": "string", "bool": "boolean", "int": "int32", "datetime": "time"}
# Only Kubernetes 1.35 has this field, and Kubeflow's Go types are built on that version.
_BETWEEN_THE_TWO: Structs = {
    "PodSpec": {"workloadRef": "WorkloadReference"},
    "WorkloadReference": dict.fromkeys(("name", "podGroup", "podGroupReplicaKey"), "string"),
}


def types_text(kube: KubeClient) -> str:
    published = kube.request("GET", "/openapi/v3/api/v1")["components"]["schemas"]
    schemas = {name.rpartition(".")[2]: each for name, each in published.items()}

    def fields_of(struct: str) -> dict[str, str]:
        served = {name: _served(each) for name, each in schemas.get(struct, {}).get("properties", {}).items()}
        newer = {name: _newer(each) for name, each in _client_fields(struct).items() if name not in served}
        return dict(sorted((served | newer | _BETWEEN_THE_TWO.get(struct, {})).items()))

    lines = (
        f"{json.dumps(name)}: {json.dumps(each)}" for name, each in sorted(_reachable(fields_of).items())
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _reachable(fields_of: Callable[[str], dict[str, str]]) -> Structs:
    structs: Structs = {}
    due = set(_ROOTS)
    while due:
        name = due.pop()
        structs[name] = fields_of(name)
        named = {each.lstrip("[]{}") for each in structs[name].values()}
        due |= {each for each in named if each[0].isupper()} - structs.keys()
    return structs


def _served(schema: Manifest) -> str:
    """A list of X is written []X, and a map {}X."""
    if reference := schema.get("allOf", [schema])[0].get("$ref"):
        name: str = reference.rpartition(".")[2]
        return _SCALARS.get(name, name)
    if "items" in schema:
        return "[]" + _served(schema["items"])
    if "additionalProperties" in schema:
        return "{}" + _served(schema["additionalProperties"])
    return str(schema["format" if schema["type"] == "integer" else "type"])


def _client_fields(struct: str) -> dict[str, str]:
    model = getattr(models, f"V1{struct}", None)
    return {model.attribute_map[name]: each for name, each in model.openapi_types.items()} if model else {}


def _newer(python_type: str) -> str:
    if match := re.fullmatch(r"List\[(.+)\]|Dict\[str, (.+)\]", python_type):
        return "[]" + _newer(match[1]) if match[1] else "{}" + _newer(match[2])
    return python_type[2:] if python_type.startswith("V1") else _PYTHON_SCALARS[python_type]


if __name__ == "__main__":
    with ControlPlane(crds=[]) as plane:
        TYPES_FILE.write_text(types_text(plane.client))
