"""Every field that a message about a server names is one that a SparkConnect has."""

import pytest

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.spec import SparkApplicationSpec
from ray_operator.model.spec.cel_rules import FORBIDDEN_KEYS
from ray_operator.model.spec.connect import SERVER_FIELDS
from ray_operator.model.spec.schema import structural_schema
from ray_operator.spark.pods.dry_run_errors import pod_refusal
from tests.spark.building import server_inputs
from tests.support.server_fields import missing_fields

K = "spark.kubernetes."


def said(**fields):
    try:
        return "; ".join(server_inputs(**fields).build().warnings)
    except InvalidApplicationError as error:
        return str(error)


def paths_in(schema, path="spec", depth=3):
    yield path
    for name, each in schema.get("properties", {}).items() if depth else ():
        yield from paths_in(each, f"{path}.{name}", depth - 1)


def test_the_check_finds_a_field_that_a_server_lacks():
    message = "spec.server.serviceAccount, spec.driver, spec.server.template.spec.serviceAccountName."
    assert missing_fields(message) == ["spec.server.serviceAccount", "spec.driver"]


def test_each_field_of_an_application_has_a_true_name_for_a_server():
    names = {path: SERVER_FIELDS.name(path) for path in paths_in(structural_schema(SparkApplicationSpec))}

    assert len(names) > 200 and missing_fields(" ".join(names.values())) == []
    assert all(name.startswith("spec") == SERVER_FIELDS.has(path) for path, name in names.items())


@pytest.mark.parametrize("key", FORBIDDEN_KEYS)
def test_a_refused_property_is_answered_with_a_field_that_exists(key):
    for message in (said(sparkConf={key: "x"}), said(defaults=f"{key} x")):
        assert "is not allowed" in message and key in message and missing_fields(message) == []


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        (
            {"sparkConf": {f"{K}authenticate.driver.serviceAccountName": "spark"}},
            "use spec.server.template.spec.serviceAccountName",
        ),
        ({"image": ""}, "unless spec.server.template.spec.containers[spark-kubernetes-driver].image is set"),
        ({"server": {"memory": "much"}}, "spec.server.memory: should be"),
        ({"server": {"cores": 2, "coreLimit": "1"}}, "spec.server.coreLimit: should be at least"),
        ({"server": {"template": {"metadata": {"labels": {"a b": "c"}}}}}, "spec.server.template"),
        (
            {"server": {"memory": "9g"}, "policy": {"limits": {"maxMemory": "2g"}}},
            "spec.server.memory: makes",
        ),
        ({"defaults": "spark.driver.memory much"}, "spark-defaults.conf[spark.driver.memory]: should be"),
        (
            {"policy": {"defaults": {"executor": {"memoryOverhead": "much"}}}},
            "spec.sparkConf[spark.executor.memoryOverhead]: should be",
        ),
        (
            {"policy": {"defaults": {"driver": {"volumeMounts": [{"name": "v", "mountPath": "/v"}]}}}},
            "a policy's driver.volumeMounts[0].name: names no entry of spec.server.template.spec.volumes",
        ),
    ],
)
def test_an_error_names_the_servers_own_field(fields, words):
    message = said(**fields)

    assert words in message and missing_fields(message) == []


@pytest.mark.parametrize("role", ["driver", "executor"])
@pytest.mark.parametrize(
    "refusal", ["must specify limits.cpu", "memory usage per Pod", "violates PodSecurity"]
)
def test_advice_on_a_refused_pod_names_fields_that_exist(role, refusal):
    message = pod_refusal(role, "dry-run", refusal, SERVER_FIELDS)

    assert "spec." in message and missing_fields(message) == []


def test_what_the_user_wrote_is_never_reworded():
    key = f"{K}driver.label.spec.driver.memoryOverhead"
    assert said(sparkConf={key: "not a label"}).startswith(f"spec.sparkConf[{key}]: ")

    denial = "denied by the rule on spec.driver.image for each driver"
    assert denial in pod_refusal("driver", "dry-run", denial, SERVER_FIELDS)
