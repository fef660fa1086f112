import copy
import traceback
from typing import Any

import pytest

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.spec import limits, parse_spec

LEAST = {"mainApplicationFile": "local:///opt/job.py"}


def nested(depth: int) -> Any:
    value: Any = "leaf"
    for _ in range(depth):
        value = {"a": value}
    return value


@pytest.mark.parametrize(
    ("given", "text"),
    [(2, "2"), (True, "true"), (False, "false"), (0.25, "0.25"), (1e-7, "0.0000001"), ("x", "x")],
)
def test_numbers_and_booleans_stand_for_text(given: object, text: str) -> None:
    variables = [{"name": "A", "value": given}]
    driver = {"labels": {"a": given}, "env": variables, "coreLimit": given, "sidecars": [{"env": variables}]}
    spec = parse_spec(LEAST | {"sparkConf": {"a": given}, "arguments": [given], "driver": driver})

    assert spec.spark_conf == spec.driver.labels == {"a": text}
    assert spec.arguments == [spec.driver.core_limit] == [text]
    assert spec.driver.env == spec.driver.sidecars[0]["env"] == [{"name": "A", "value": text}]


def test_unknown_fields_and_nulls_are_pruned_but_free_form_ones_stay() -> None:
    driver = {"securityContext": {"runAsUser": 1, "fsGroup": 2}, "memory": None, "affinity": {"future": 1}}
    spec = parse_spec(LEAST | {"labels": {"a": "b"}, "executor": None, "driver": driver})

    assert spec.driver.security_context == {"runAsUser": 1}
    assert spec.driver.affinity == {"future": 1}
    assert (spec.driver.memory, spec.executor.instances) == ("", None)


def test_the_result_shares_nothing_with_the_input() -> None:
    raw = LEAST | {"driver": {"affinity": {"terms": [1]}}}
    before = copy.deepcopy(raw)

    parse_spec(raw).driver.affinity["terms"].append(2)

    assert raw == before


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"mainApplicationFile": None}, "spec.mainApplicationFile"),
        ({"type": "Go"}, "spec.type"),
        ({"driver": []}, "spec.driver"),
        ({"driver": {"memory": ["1g"]}}, "spec.driver.memory"),
        ({"driver": {"cores": True}}, "spec.driver.cores"),
        ({"driver": {"env": [{"value": "x"}]}}, "spec.driver.env[0].name"),
        ({"executor": {"template": {"spec": {"containers": {}}}}}, "spec.executor.template.spec.containers"),
        ({"sparkConf": {"spark.a": {}}}, "spec.sparkConf[spark.a]"),
        ({"dynamicAllocation": {"enabled": True, "minExecutors": -1}}, "spec.dynamicAllocation.minExecutors"),
        ({"sparkUIOptions": {"servicePort": 0}}, "spec.sparkUIOptions.servicePort"),
        ({"suspend": "yes"}, "spec.suspend"),
        ({"timeToLiveSeconds": 2**62}, "spec.timeToLiveSeconds"),
        ({"restartPolicy": {"onFailureRetryInterval": 0}}, "spec.restartPolicy.onFailureRetryInterval"),
        ({"executor": {"instances": limits.EXECUTORS + 1}}, "spec.executor.instances"),
        ({"driverIngressOptions": [{}] * (limits.DRIVER_INGRESSES + 1)}, "spec.driverIngressOptions"),
        ({"arguments": ["x" * limits.SPEC_BYTES]}, "spec.arguments"),
        ({"driver": {"affinity": nested(5000)}}, "spec.driver.affinity.a"),
        ({"mainClass": "\ud800"}, "spec.mainClass"),
    ],
)
def test_a_bad_field_is_named(fields: dict[str, Any], field: str) -> None:
    with pytest.raises(InvalidApplicationError) as raised:
        parse_spec(LEAST | fields)

    assert raised.value.field == field


def test_an_error_and_its_traceback_quote_no_value() -> None:
    raw = LEAST | {"sparkConf": {"spark.password": ["hunter2"]}}

    with pytest.raises(InvalidApplicationError) as raised:
        parse_spec(raw)

    assert "hunter2" not in "".join(traceback.format_exception(raised.value))
