"""A higher layer wins, whichever way each layer spells a setting."""

from itertools import permutations

import pytest

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.keys import Key
from ray_operator.model.policy import policy_of
from ray_operator.run.settings import check_options
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.manifests import BuildOptions
from tests.spark.building import IDENTITY, PLAIN, environment, properties, spark_container
from tests.support.applications import merged

K = "spark.kubernetes."


def under(spec, **rules):
    policy = policy_of(Key("jobs", "etl", "uid"), rules, check_options)
    assert not policy.problem
    return RunInputs(merged(PLAIN, spec), {}, IDENTITY, BuildOptions()).under([policy])


def at(path, value):
    """Steps are separated by slashes."""
    for step in reversed(path.split("/")):
        value = {step: value}
    return value


def pod(role, *path):
    def read(inputs):
        value = inputs.sizing.pods[role]
        for step in path:
            value = value[step]
        return value

    return read


def conf(key):
    return lambda inputs: properties(inputs.build())[key]


def of_role(role):
    template = f"{role}/template"
    yield (
        pod(role, "spec", "nodeSelector", "pool"),
        [
            "nodeSelector/pool",
            f"{role}/nodeSelector/pool",
            f"sparkConf/{K}node.selector.pool",
            f"sparkConf/{K}{role}.node.selector.pool",
            f"{template}/spec/nodeSelector/pool",
        ],
    )
    for field, word in (("labels", "label"), ("annotations", "annotation")):
        paths = [f"{role}/{field}/a", f"sparkConf/{K}{role}.{word}.a", f"{template}/metadata/{field}/a"]
        yield pod(role, "metadata", field, "a"), paths
    for field, more in (
        ("priorityClassName", []),
        ("schedulerName", [f"sparkConf/{K}{role}.scheduler.name", f"sparkConf/{K}scheduler.name"]),
    ):
        yield pod(role, "spec", field), [f"{role}/{field}", f"{template}/spec/{field}", *more]
    accounts = [f"{role}/serviceAccount", f"{template}/spec/serviceAccountName"]
    yield pod(role, "spec", "serviceAccountName"), accounts


SPELLINGS = [
    *of_role("driver"),
    *of_role("executor"),
    (conf("spark.hadoop.a"), ["hadoopConf/a", "sparkConf/spark.hadoop.a"]),
    (lambda run: environment(run.build().driver)["A"], ["driver/envVars/A", f"sparkConf/{K}driverEnv.A"]),
    (conf("spark.executorEnv.A"), ["executor/envVars/A", "sparkConf/spark.executorEnv.A"]),
]


@pytest.mark.parametrize(("read", "paths"), SPELLINGS, ids=[paths[1] for _, paths in SPELLINGS])
def test_the_higher_layer_wins(read, paths):
    for high, low in permutations(paths, 2):
        assert read(under(at(low, "low"), overrides=at(high, "high"))) == "high", (high, low)
        assert read(under(at(high, "high"), defaults=at(low, "low"))) == "high", (high, low)


def test_a_setting_for_one_role_leaves_the_other_its_default():
    inputs = under(at("driver/nodeSelector/pool", "own"), defaults=at("nodeSelector/pool", "usual"))
    assert [each["spec"]["nodeSelector"]["pool"] for each in inputs.sizing.pods.values()] == ["own", "usual"]


@pytest.mark.parametrize(
    ("field", "forced", "own"),
    [
        ("hostNetwork", False, True),
        ("shareProcessNamespace", False, True),
        ("tolerations", [], [{"operator": "Exists"}]),
    ],
)
def test_a_template_does_not_bring_back_what_an_override_turns_off(field, forced, own):
    inputs = under(at(f"driver/template/spec/{field}", own), overrides=at(f"driver/{field}", forced))
    assert not inputs.build().driver["spec"].get(field)


def test_an_entry_of_env_loses_to_a_higher_variable():
    own = [{"name": "A", "value": "own"}, {"name": "B", "value": "own"}]
    variables = environment(
        under(at("driver/env", own), overrides=at("driver/envVars/A", "forced")).build().driver
    )
    assert (variables["A"], variables["B"]) == ("forced", "own")


def test_an_applications_own_jars_and_template_image_beat_defaults():
    own = at("driver/template/spec/containers", [{"name": "spark", "image": "own"}])
    own |= {"image": None, "sparkConf": {"spark.files": "local:///own"}}
    inputs = under(own, defaults={"image": "usual", "deps": {"files": ["local:///usual"]}})
    assert [spark_container(each)["image"] for each in inputs.sizing.pods.values()] == ["own", "usual"]
    assert properties(inputs.build())["spark.files"] == "local:///own"


def test_an_overhead_factor_for_both_roles_beats_a_lower_one_for_either():
    own = {"sparkConf": {"spark.driver.memoryOverheadFactor": "9"}}
    inputs = under(own, overrides={"memoryOverheadFactor": "0.5"})
    assert spark_container(inputs.build().driver)["resources"]["limits"]["memory"] == "1536Mi"


def test_a_spark_config_map_does_not_get_round_an_override():
    rules = {"overrides": {"nodeSelector": {"pool": "forced"}}}
    policy = policy_of(Key("jobs", "etl", "uid"), rules, check_options)
    defaults = f"{K}executor.node.selector.pool own"
    bare = RunInputs(PLAIN | {"sparkConfigMap": "conf"}, {}, IDENTITY, BuildOptions(), defaults)
    assert bare.under([policy]).sizing.pods["executor"]["spec"]["nodeSelector"] == {"pool": "forced"}


def test_a_minimum_over_the_limit_names_the_policy():
    with pytest.raises(InvalidApplicationError, match=r"minExecutors.*SparkPolicy etl \(limits.maxExecutors"):
        under({"dynamicAllocation": {"enabled": True, "minExecutors": 9}}, limits={"maxExecutors": 5})


def test_a_limit_above_the_operators_own_fails_nobody():
    inputs = under({"dynamicAllocation": {"enabled": True}}, limits={"maxExecutors": 10**6})
    assert properties(inputs.build())["spark.dynamicAllocation.maxExecutors"] == "50000"


def test_a_pods_own_resources_hide_nothing_from_a_limit():
    """A cluster that does not know the field drops it, and runs the containers as they are."""
    small = {"requests": {"memory": "1Gi"}, "limits": {"memory": "1Gi"}}
    with pytest.raises(InvalidApplicationError, match=r"limits\.maxMemory"):
        under(
            {"driver": {"memory": "8g", "template": {"spec": {"resources": small}}}},
            limits={"maxMemory": "2g"},
        )


@pytest.mark.filterwarnings("ignore:.*has no field")
@pytest.mark.parametrize(
    "requirement",
    [
        {"operator": "In", "value": ["etl"]},
        {"operator": "In"},
        {"operator": "DoesNotExist", "values": ["etl"]},
    ],
)
def test_a_typo_in_a_selector_lifts_no_limit(requirement):
    rules = {"selector": {"matchExpressions": [{"key": "team", **requirement}]}, "limit": {}}
    assert policy_of(Key("jobs", "etl", "uid"), rules, check_options).spec.selector.selects({"team": "etl"})
    del rules["limit"]
    problem = policy_of(Key("jobs", "etl", "uid"), rules, check_options).problem
    assert problem.startswith("spec.selector.matchExpressions[0].value")
