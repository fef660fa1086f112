"""The chart's checks of the settings: its schema, and the facts for what a schema cannot say.

helm/values.schema.json is the file of that name beside this one, with the settings filled in.

Helm words its own errors, and for a pattern it prints only the pattern. So a rule with a reason is written
as `"else": {"const": REASON}`, which Helm prints as "at '/the/field': value must be 'REASON'".
"""

import json
from pathlib import Path
from typing import Any

from ray_operator.model.setting_forms import SWITCH, Form
from ray_operator.settings import ENV_PREFIX, SETTINGS

Schema = dict[str, Any]

# The chart's other objects depend on these too, so they cannot be given as settings.
_DECIDED_BY = {
    "namespaces": "spark.jobNamespaces",
    "namespace_selector": "spark.jobNamespaceSelector",
    "leader_election": "controller.leaderElection.enable",
    "leader_election_namespace": "the namespace of the release",
    "leader_election_lock_name": "fullnameOverride",
    "http_port": "prometheus.metrics.port",
    "ray_address": "ray.address",
    "ray_listen": "ray.workers.replicas",
}
# Kubernetes expands $(NAME) later, and the operator ignores an empty variable.
_UNKNOWN_TEXT = {"anyOf": [{"const": ""}, {"type": "string", "pattern": r"\$\("}]}


def values_schema() -> Schema:
    schema: Schema = json.loads(Path(__file__).with_name("values.schema.json").read_text())
    schema["definitions"] |= {
        name: {"description": each.help} | _definition(each.form) for name, each in SETTINGS.items()
    }
    schema["definitions"]["variable"] = {"type": "object", "allOf": [*map(_variable, SETTINGS)]}
    schema["properties"]["settings"]["properties"] = {name: _value(name) for name in SETTINGS}
    return schema


def _definition(form: Form[Any]) -> Schema:
    text: Schema = {"type": "string", "pattern": f"^(?:{form.pattern})$"}
    if form.forbidden:
        text["not"] = {"pattern": form.forbidden}
    choices = [{"type": "null"}, text]
    if form.in_yaml == {"type": "array"}:
        choices.append({"type": "array", "items": text})
    elif form.in_yaml:
        choices.append({**form.in_yaml})
    limits = {"minimum": form.least, "maximum": form.most}
    rule = {"if": {"anyOf": choices}, "else": {"const": form.expected}}
    return rule | {name: limit for name, limit in limits.items() if limit is not None and not form.unit}


def _value(name: str) -> Schema:
    if name in _DECIDED_BY:
        return {"const": f"left out, because it is decided by {_DECIDED_BY[name]}"}
    if SETTINGS[name].form is SWITCH:
        # The templates derive roles from these, and to them the text "off" would be true.
        return {"description": SETTINGS[name].help, "type": ["boolean", "null"]}
    return {"$ref": f"#/definitions/{name}"}


def _variable(name: str) -> Schema:
    return {
        "if": {"required": ["name"], "properties": {"name": {"pattern": f"^(?i:{ENV_PREFIX}{name})$"}}},
        "then": {"properties": {"value": {"if": _UNKNOWN_TEXT, "else": {"$ref": f"#/definitions/{name}"}}}},
    }


def setting_forms() -> dict[str, dict[str, Any]]:
    """For _checks.tpl: a schema can neither compare the number in a text, nor look into JSON in one."""
    forms = {}
    for name, each in SETTINGS.items():
        form, in_yaml = each.form, each.form.in_yaml or {}
        members = in_yaml.get("items") or in_yaml.get("additionalProperties") or {}
        facts = {
            "least": form.least,
            "most": form.most,
            "unit": form.unit if form.least else None,
            "members": members.get("type", "").replace("object", "map"),
            "fields": in_yaml.get("propertyNames", {}).get("enum"),
        }
        if facts["members"] or facts["fields"]:
            facts["expected"] = form.expected
        if facts := {key: value for key, value in facts.items() if value}:
            forms[name] = facts
    return forms
