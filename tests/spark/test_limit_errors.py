"""The error for a limit names the field that the user wrote and that contributes most."""

import pytest

from ray_operator.model.errors import OverLimitError
from tests.spark.test_policies_hold import inputs_for, policies_of
from tests.spark.ways_to_say import at, conf, joined

LIMITS = {"maxMemory": "4g", "maxCores": 4, "maxExecutors": 5, "images": ["ours/*"]}
PYTHON = {"type": "Python", "mainApplicationFile": "local:///job.py"}
OFF_HEAP = conf("spark.memory.offHeap.enabled")("true")


def blamed(kind, own, limits=LIMITS):
    with pytest.raises(OverLimitError) as caught:
        inputs_for(kind, own).under(policies_of({"limits": limits}))
    return caught.value.field


def beside(**amounts):
    return [
        {"name": "a", "image": "ours/a"},
        {"name": "b", "image": "ours/b", "resources": {"limits": amounts}},
    ]


@pytest.mark.parametrize("kind", ["built-in", "spark-submit", "server"])
@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("spark.yarn.executor.memoryOverhead", "100g"),
        ("spark.executor.memoryOverheadFactor", "50"),
        ("spark.kubernetes.memoryOverheadFactor", "50"),
        ("spark.executor.minMemoryOverhead", "50g"),
        ("spark.memory.offHeap.size", "50g"),
        ("spark.driver.memory", "50g"),
        ("spark.executor.cores", "9"),
        ("spark.kubernetes.executor.request.cores", "9"),
        ("spark.kubernetes.driver.limit.cores", "9"),
    ],
)
def test_a_property_is_named_as_it_was_written(kind, key, value):
    own = joined(OFF_HEAP, at("executor/memory")("2g"), conf(key)(value))
    assert blamed(kind, own) == f"spec.sparkConf[{key}]"


@pytest.mark.parametrize(
    ("own", "field"),
    [
        (PYTHON | conf("spark.executor.pyspark.memory")("50g"), "sparkConf[spark.executor.pyspark.memory]"),
        ({"executor": {"memory": "3g", "memoryLimit": "5g"}}, "executor.memoryLimit"),
        ({"driver": {"memory": "3g", "memoryLimit": "5g"}}, "driver.memoryLimit"),
        ({"executor": {"memory": "3g", "memoryOverhead": "2g"}}, "executor.memory"),
        ({"executor": {"memory": "2g", "memoryOverhead": "3g"}}, "executor.memoryOverhead"),
        ({"memoryOverheadFactor": "9"}, "memoryOverheadFactor"),
        ({"driver": {"memory": "1g", "sidecars": beside(memory="3Gi")}}, "driver.sidecars[1].resources"),
        ({"driver": {"coreLimit": "1", "sidecars": beside(cpu="4")}}, "driver.sidecars[1].resources"),
        ({"driver": {"cores": 3, "sidecars": beside(cpu="2")}}, "driver.cores"),
        ({"executor": {"cores": 64, "coreRequest": "1"}}, "executor.cores"),
        (at("executor/initContainers")(beside(memory="9Gi")), "executor.initContainers[1].resources"),
        (at("executor/template/spec/resources/limits/memory")("9Gi"), "executor.template.spec.resources"),
        (at("driver/template/spec/overhead/memory")("9Gi"), "driver.template.spec.overhead"),
        (
            at("executor/template/spec/containers/*/resources/limits/cpu")("9"),
            "executor.template.spec.containers[0].resources",
        ),
        ({"image": "theirs/a"}, "image"),
        ({"executor": {"image": "theirs/a"}}, "executor.image"),
        ({"driver": {"sidecars": [{"name": "a", "image": "theirs/a"}]}}, "driver.sidecars[0].image"),
    ],
)
def test_the_largest_part_is_named(own, field):
    assert blamed("built-in", own) == f"spec.{field}"


def test_a_servers_template_is_named():
    own = at("driver/template/spec/containers/*/resources/limits/memory")("9Gi")
    assert blamed("server", own) == "spec.driver.template.spec.containers[0].resources"


def test_a_count_that_the_operator_copied_is_not_named():
    own = {"dynamicAllocation": {"enabled": True, "minExecutors": 9}}
    assert blamed("server", own) == "spec.dynamicAllocation.minExecutors"


@pytest.mark.parametrize(
    ("limits", "role"),
    [({"maxMemory": "1g"}, "driver"), ({"maxCores": "500m"}, "driver"), ({"maxExecutors": 1}, "executor")],
)
def test_where_only_defaults_are_over_the_role_is_named(limits, role):
    assert blamed("server", {}, limits) == f"spec.{role}"
