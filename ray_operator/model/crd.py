"""The CustomResourceDefinitions, generated from the models so that the two cannot drift apart."""

from typing import Any

import msgspec
from msgspec import inspect

from ray_operator.model.connect import ConnectStatus
from ray_operator.model.kinds import GROUP, Kind, Manifest
from ray_operator.model.policy import PolicyStatus
from ray_operator.model.schedule import ScheduleStatus
from ray_operator.model.spec.kubernetes import schema_of
from ray_operator.model.spec.rules import add_rules
from ray_operator.model.spec.schema import spec_schema
from ray_operator.model.status import Status

# The API server refuses a CRD in a k8s.io group without this annotation.
_UNAPPROVED = {"api-approved.kubernetes.io": "unapproved, compatible with the Kubeflow Spark Operator"}

_STATUS_SCALARS: dict[type[inspect.Type], Manifest] = {
    inspect.StrType: {"type": "string"},
    inspect.EnumType: {"type": "string"},
    inspect.IntType: {"type": "integer"},
    inspect.FloatType: {"type": "number"},
    inspect.BoolType: {"type": "boolean"},
    inspect.DateTimeType: schema_of("time") | {"nullable": True},
}
_INT32_IN_STATUS = ("executionAttempts", "submissionAttempts", "webUIPort")

_APPLICATION_COLUMNS = (
    ("Suspend", "boolean", ".spec.suspend"),
    ("Status", "string", ".status.applicationState.state"),
    ("Attempts", "string", ".status.executionAttempts"),
    ("Start", "string", ".status.lastSubmissionAttemptTime"),
    ("Finish", "string", ".status.terminationTime"),
    ("Age", "date", ".metadata.creationTimestamp"),
)
_SCHEDULE_COLUMNS = (
    ("Schedule", "string", ".spec.schedule"),
    ("TimeZone", "string", ".spec.timeZone"),
    ("Suspend", "boolean", ".spec.suspend"),
    ("Last Run", "date", ".status.lastRun"),
    ("Last Run Name", "string", ".status.lastRunName"),
    ("Age", "date", ".metadata.creationTimestamp"),
)
# For --field-selector. A cluster before 1.31 drops them.
_SELECTABLE = {
    Kind.APPLICATION: (".status.applicationState.state", ".spec.suspend"),
    Kind.CONNECT: (".status.state", ".spec.suspend"),
    Kind.SCHEDULE: (".status.scheduleState", ".spec.suspend"),
}


def application_definition() -> Manifest:
    return _definition(
        Kind.APPLICATION,
        "sparkapp",
        "A Spark application and the record of its runs.",
        Status,
        _APPLICATION_COLUMNS,
    )


def schedule_definition() -> Manifest:
    return _definition(
        Kind.SCHEDULE,
        "scheduledsparkapp",
        "Creates a SparkApplication at the times of a schedule.",
        ScheduleStatus,
        _SCHEDULE_COLUMNS,
    )


def connect_definition() -> Manifest:
    return _definition(
        Kind.CONNECT,
        "sparkconn",
        "A Spark Connect server, which is kept running.",
        ConnectStatus,
        (
            ("Age", "date", ".metadata.creationTimestamp"),
            ("Status", "string", ".status.state"),
            ("PodName", "string", ".status.server.podName"),
        ),
    )


def policy_definition() -> Manifest:
    return _definition(
        Kind.POLICY,
        "sparkpol",
        "Defaults, overrides and limits for the Spark applications of a namespace.",
        PolicyStatus,
        (("State", "string", ".status.state"), ("Age", "date", ".metadata.creationTimestamp")),
    )


def _definition(
    kind: Kind,
    short_name: str,
    description: str,
    status_model: type,
    columns: tuple[tuple[str, str, str], ...],
) -> Manifest:
    # Through JSON, so that each caller gets a copy of its own.
    spec = msgspec.json.decode(msgspec.json.encode(spec_schema(kind)))
    # Kubeflow's SDK lists nothing in a namespace if one resource lacks a role.
    if kind in (Kind.APPLICATION, Kind.SCHEDULE):
        run = spec if kind is Kind.APPLICATION else spec["properties"]["template"]
        for role in ("driver", "executor"):
            run["properties"][role]["default"] = {}
        add_rules(run)
    if kind is Kind.CONNECT:
        spec["required"] += ["server", "executor"]
    status = _status_schema(inspect.type_info(status_model))
    # The operator always writes a state, but a client of Kubeflow's CRD need not.
    status.pop("required", None)
    schema = {
        "type": "object",
        "description": description,
        "required": ["spec"],
        "properties": {
            "apiVersion": {"type": "string"},
            "kind": {"type": "string"},
            "metadata": {"type": "object"},
            "spec": spec | {"description": "What to run, and how."},
            "status": status | {"description": "Written by the operator."},
        },
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": f"{kind.plural}.{kind.group}",
            **({"annotations": _UNAPPROVED} if kind.group == GROUP else {}),
        },
        "spec": {
            "group": kind.group,
            "scope": "Namespaced",
            "names": {
                "kind": kind.value,
                "listKind": f"{kind.value}List",
                "plural": kind.plural,
                "singular": kind.value.lower(),
                "shortNames": [short_name],
            },
            "versions": [
                {
                    "name": kind.version,
                    "served": True,
                    "storage": True,
                    "subresources": {"status": {}},
                    "additionalPrinterColumns": [
                        {"name": name, "type": column_type, "jsonPath": path}
                        for name, column_type, path in columns
                    ],
                    "selectableFields": [{"jsonPath": path} for path in _SELECTABLE.get(kind, ())],
                    "schema": {"openAPIV3Schema": schema},
                }
            ],
        },
    }


def _status_schema(info: Any) -> Manifest:
    """Reads msgspec's type tree, because its JSON Schema does not tell a timestamp from a string."""
    match info:
        case inspect.Metadata():
            return _status_schema(info.type) | (info.extra_json_schema or {})
        case inspect.UnionType():
            (present,) = (option for option in info.types if not isinstance(option, inspect.NoneType))
            return _status_schema(present)
        case inspect.StructType():
            properties = {field.encode_name: _status_schema(field.type) for field in info.fields}
            properties |= {name: dict(schema_of("int32")) for name in _INT32_IN_STATUS if name in properties}
            required = [field.encode_name for field in info.fields if field.required]
            return {"type": "object", "properties": properties} | ({"required": required} if required else {})
        case inspect.DictType():
            return {"type": "object", "additionalProperties": _status_schema(info.value_type)}
        case inspect.CollectionType():
            items = _status_schema(info.item_type)
            return {"type": "array", "items": items, "x-kubernetes-list-type": "atomic"}
    return dict(_STATUS_SCALARS[type(info)])
