"""G8: Kubeflow's Go types read all that the CRDs let in. One resource that they cannot fails a whole list."""

import json
import random

import pytest

from ray_operator.kinds.registry import crds
from ray_operator.model.kinds import Kind
from ray_operator.model.spec.schema import part_of, structural_schema
from ray_operator.model.spec.type_errors import faults_in
from tests.clients_go.go_types import DEFINITIONS, resource_with

VALUES = (
    *(None, True, False, 0, 7, -1, 2000, 2**31 - 1, 2**31, -(2**31) - 1, 2**63 - 1, 2**63, -(2**63) - 1),
    *(0.5, 3.0, 1.000001, 1e19, 1e21, 1e300, [], [7], ["a"], [None], [{}], {}, {"key": 7}, {"key": "a"}),
    *(
        "",
        "a",
        "7",
        "true",
        "10GB",
        "10Gi",
        "1K",
        "1.5g",
        ".5",
        "5.",
        ".",
        "+1",
        "1e3",
        "1e1.5",
        "1e",
        "1Gi\n",
    ),
    *("2030-01-02T03:04:05Z", "2030-01-02T03:04:05.5+01:00", "2030-01-02t03:04:05z", "2030-01-02", "٣"),
    *("2030-02-30T03:04:05Z", "2030-01-02T25:04:05Z", "2030-01-02T03:04:05+99:99", "2030-01-02T03:04:60Z"),
)
# A value of the type and, where there is one, another that is just outside it.
NEAR = {
    "string": ("a", 7),
    "bool": (True, "true"),
    "int32": (2000, 2**31),
    "int64": (2**40, "7"),
    "Quantity": (0.5, "10GB"),
    "IntOrString": ("http", 2**31),
    "Time": ("2030-01-02T03:04:05Z", "noon"),
    "struct": ({}, "a"),
    "map": ({}, []),
    "slice": ([], {}),
    "FieldsV1": ({},),
}
kinds = pytest.mark.parametrize("kind", DEFINITIONS)


def undecodable(go, resources):
    answers = zip(resources, go.answers(resources), strict=True)
    return [(answer["error"], each) for each, answer in answers if "error" in answer]


def is_stored(kind, path):
    """A closed struct drops what it does not list, and no ephemeral container is taken."""
    schema = structural_schema(crds()[kind].spec)
    for step in path[1:]:
        if (schema.get("type"), schema.get("maxItems")) == ("array", 0):
            return False
        if not (inner := part_of(schema, 0 if step == "[]" else step)):
            return "x-kubernetes-preserve-unknown-fields" in schema
        schema = inner
    return True


@kinds
def test_g8_the_schema_has_every_field_of_the_go_types_and_agrees_on_its_type(go, kind):
    fields = go.fields(kind)
    lacking = [each.path for each in fields if not is_stored(kind, each.path)]
    places = [(each.path, value) for each in fields if each.path not in lacking for value in NEAR[each.type]]
    resources = [resource_with(kind, place) for place in places]

    disputed = [
        place
        for place, resource, answer in zip(places, resources, go.answers(resources), strict=True)
        if ("error" in answer) != any(faults_in(resource["spec"], crds()[kind].spec))
    ]

    assert [path for path in lacking if "ephemeralContainers" not in path] == []
    assert len(places) > 4000 and disputed == []


@kinds
def test_g8_all_that_the_api_server_accepts_decodes(go, kube, namespace, kind):
    chance, fields = random.Random(kind.value), go.fields(kind)
    # Most fields are deep in a pod, so each type is drawn both from all of them and from the shallow ones.
    shallow = [each for each in fields if len(each.path) <= 5]
    pools = [[each for each in pool if each.type == name] for pool in (fields, shallow) for name in NEAR]
    cases = [[(chance.choice(pool).path, value)] for pool in filter(None, pools) for value in VALUES]
    for _ in range(300):
        chosen = chance.sample(fields, 6)
        cases.append([(each.path, NEAR[each.type][0]) for each in chosen[1:]])
        cases[-1].append((chosen[0].path, chance.choice(VALUES)))

    path = kind.path(namespace) + "?dryRun=All"
    answers = [kube.send("POST", path, resource_with(kind, *case)) for case in cases]
    accepted = [json.loads(body) for code, body in answers if code == 201]

    assert {code for code, _ in answers} == {201, 422}
    assert len(accepted) > 150 and undecodable(go, accepted) == []


@kinds
def test_g8_every_status_that_the_api_server_accepts_decodes(go, kube, namespace, kind):
    created = kube.create(resource_with(kind), namespace)
    path = kind.path(namespace, "any") + "/status?dryRun=All"
    fields = go.fields(kind, "status")
    values = {
        each.type: VALUES if each.type == "Time" else (*NEAR.get(each.type, ()), 0.5) for each in fields
    }
    statuses = [
        resource_with(kind, (each.path, value))["status"] for each in fields for value in values[each.type]
    ]

    answers = [kube.send("PUT", path, created | {"status": each}) for each in statuses]
    accepted = [json.loads(body) for code, body in answers if code == 200]

    assert len(accepted) > 10 and undecodable(go, accepted) == []


def test_the_audit_names_the_one_value_that_no_schema_can_refuse(go, kube, namespace):
    """The API server takes a number within a billionth of an integer for one, under any CRD."""
    resource = resource_with(Kind.APPLICATION, (["spec", "driver", "cores"], 1.0000000001))

    stored = kube.create(resource, namespace, dryRun="All")

    assert undecodable(go, [stored])
    assert [each.field for each in faults_in(stored["spec"])] == ["spec.driver.cores"]


def test_what_go_writes_back_is_accepted(go, kube, namespace):
    """It adds fields, such as an empty `type`."""
    for kind in DEFINITIONS:
        role = ["spec", *["template"] * (kind is Kind.SCHEDULE), "executor", "template", "spec"]
        probe = [*role, "containers", "[]", "livenessProbe", "httpGet", "path"]
        created = kube.create(resource_with(kind, (probe, "/")), namespace)

        assert kube.replace(go.round_trip(created))["metadata"]["generation"] == 2
