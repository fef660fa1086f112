"""G14: for any spec and policies, the run is refused or every override and limit holds in it."""

import random
from collections import Counter
from dataclasses import replace
from fnmatch import fnmatchcase

import pytest

from ray_operator.kinds.connect.as_application import application_spec, server_options
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Kind
from ray_operator.model.policy import policy_of
from ray_operator.run.settings import check_options
from ray_operator.spark.conf.file_format import render_properties
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.manifests import BuildOptions
from tests.spark.as_spark_runs import MIB, outcome_of
from tests.spark.building import IDENTITY, PLAIN
from tests.spark.ways_to_say import OF_THE_RUN, joined, settings_of
from tests.support.server_fields import missing_fields

ROLES = ("driver", "executor")
SETTINGS = {(role, each.name): each for role in ROLES for each in settings_of(role)}
SETTINGS |= {("run", each.name): each for each in OF_THE_RUN}
NAMES = sorted({name for _, name in SETTINGS})
LIMITS = {"maxExecutors": (1, 5), "maxMemory": ("3g", "8g"), "maxCores": (2, 4), "images": (["ours/*"],)}
CASES = 400


def leaves(part, path=()):
    for name, value in part.items():
        yield from leaves(value, (*path, name)) if isinstance(value, dict) else [(*path, name)]


def says(draw, names, with_tricks=False, at_most=1):
    """Each thing said: the settings that it is about, its value, and its part of a spec."""
    for name in names:
        keys = [key for key in SETTINGS if key[1] == name]
        for _ in range(draw.randint(0, at_most) or draw.randint(0, 1)):
            setting = SETTINGS[key := draw.choice(keys)]
            way = draw.choice([*setting.ways, *setting.shared, *(setting.tricks * 2 if with_tricks else ())])
            value = draw.choice(setting.values)
            yield (keys if way in setting.shared else [key]), value, way(value)


def policies_of(*rules):
    policies = [policy_of(Key("jobs", f"p{n}", "uid"), each, check_options) for n, each in enumerate(rules)]
    assert not any(each.problem for each in policies)
    return policies


def inputs_for(kind, own):
    labels, defaults = own.pop("labels", {}), own.pop("defaults", {})
    spec, identity = joined(PLAIN | {"image": "ours/spark", "sparkVersion": "4.3.0"}, own), IDENTITY
    if kind == "server":
        spec = application_spec("pi", {**spec, "server": spec.get("driver", {})}, "token")
        identity = replace(identity, kind=Kind.CONNECT)
    spec |= {"sparkConfigMap": "site"} if defaults else {}
    options = BuildOptions(submitter="spark-submit" if kind == "spark-submit" else "built-in")
    text = "".join(f"{key} {value}\n" for key, value in defaults.items())
    options = server_options(options, "token") if kind == "server" else options
    return RunInputs(spec, labels, identity, replace(options, enable_ui_service=False), text)


def check_limits(outcome, limits):
    assert outcome.most_executors <= limits.get("maxExecutors", 2**31)
    for role in ROLES:
        assert outcome.amount(role, "memory") <= int(limits.get("maxMemory", "999g")[:-1]) * 1024 * MIB
        assert outcome.amount(role, "cpu") <= limits.get("maxCores", 999)
        assert all(
            fnmatchcase(each["image"], *limits.get("images", "*")) for each in outcome.containers(role)
        )


def check_case(kind, seed, seen):
    draw = random.Random(f"{kind} {seed}")
    # Few enough that the layers meet.
    names = draw.sample(NAMES, 4) + draw.sample(
        ["heap", "overhead", "executors", "cpu limit"], draw.randint(0, 1)
    )
    names = list(dict.fromkeys(names))
    own = joined(*(part for _, _, part in says(draw, names, with_tricks=True, at_most=4)))
    forced = [list(says(draw, names)) for _ in range(draw.randint(1, 2))]
    rules = [
        {
            "defaults": joined(*(part for _, _, part in says(draw, names[:2]))),
            "overrides": joined(*(part for _, _, part in said)),
            "limits": {name: draw.choice(values) for name, values in LIMITS.items() if draw.random() < 0.25},
        }
        for said in forced
    ]
    policies = policies_of(*rules)
    try:
        inputs = inputs_for(kind, own).under(policies)
        run = inputs.build()
    except InvalidApplicationError as error:
        assert kind != "server" or not missing_fields(str(error)), error
        seen["refused"] += 1
        return
    assert kind != "server" or not missing_fields(" ".join(run.warnings)), run.warnings
    outcome = outcome_of(run)
    for each in rules:
        check_limits(outcome, each["limits"])
        check_limits(outcome_of(run, old_spark=True), each["limits"])
    if kind == "server":
        assert outcome.variable("driver", "SPARK_CONNECT_AUTHENTICATE_TOKEN") == "token"

    taken, replaced = set(), set()
    for number, said in reversed(list(enumerate(forced))):
        for keys, value, part in said:
            paths = set(leaves(part))
            holds = [SETTINGS[key].read(outcome) == value for key in keys]
            # A later policy's list replaces this one's, with all that is in it.
            if not paths & replaced or not any(path[-1] == "containers" for path in paths):
                assert all(ok for key, ok in zip(keys, holds, strict=True) if key not in taken), (keys, value)
                seen.update(key for key in keys if key not in taken)
                taken.update(keys)
            listed = any(inputs.origins.get(path) == f"override of SparkPolicy p{number}" for path in paths)
            if listed and not any(path[-1] in ("containers", "volumeMounts") for path in paths):
                assert any(holds), f"status says that {paths} applied"
        replaced |= set(leaves(rules[number]["overrides"]))


@pytest.mark.parametrize("kind", ["built-in", "spark-submit", "server"])
def test_g14_every_override_and_limit_holds(kind):
    seen = Counter()
    for seed in range(CASES):
        try:
            check_case(kind, seed, seen)
        except AssertionError as error:
            error.add_note(f"seed {seed}")
            raise
    # Refusing is always safe, so it must not be what passes the test.
    assert seen["refused"] < CASES * 0.45 and all(seen[key] >= 2 for key in SETTINGS), seen


def test_g14_a_custom_feature_step_needs_a_policy_that_gives_it():
    own = {"sparkConf": {"spark.kubernetes.driver.pod.featureSteps": "com.example.Step"}}
    limits = {"limits": {"maxCores": 4}}
    with pytest.raises(InvalidApplicationError, match=r"featureSteps.*under SparkPolicy p0"):
        inputs_for("spark-submit", own).under(policies_of(limits))
    assert inputs_for("spark-submit", {}).under(policies_of(limits | {"overrides": own})).build().invocation


def test_g14_a_pod_group_of_ones_own_does_not_get_round_a_queue():
    own = {"batchScheduler": "volcano", "driver": {"annotations": {"scheduling.k8s.io/group-name": "mine"}}}
    inputs = replace(inputs_for("built-in", own), options=BuildOptions(enable_batch_scheduler=True))
    with pytest.raises(
        InvalidApplicationError, match=r"^spec.batchSchedulerOptions.queue: cannot be enforced"
    ):
        inputs.under(policies_of({"overrides": {"batchSchedulerOptions": {"queue": "etl"}}})).build()


def test_g14_a_limit_counts_what_spark_submit_will_make_of_the_driver():
    own = {"driver": {"coreLimit": "9", "gpu": {"name": "cpu", "quantity": 1}}}
    with pytest.raises(InvalidApplicationError, match=r"limits\.maxCores"):
        inputs_for("spark-submit", own).under(policies_of({"limits": {"maxCores": 4}}))


def test_a_policy_may_give_one_role_another_value_than_both():
    overrides = {"executor": {"image": "gpu"}, "image": "plain"}
    outcome = outcome_of(inputs_for("built-in", {}).under(policies_of({"overrides": overrides})).build())
    assert [outcome.container(role)["image"] for role in ROLES] == ["plain", "gpu"]


def test_g14_a_limit_holds_in_a_spark_that_ignores_the_newer_keys():
    own = {"memoryOverheadFactor": "5", "sparkConf": {"spark.executor.memoryOverheadFactor": "0"}}
    own["driver"] = {"memoryOverhead": "1g"}
    run = inputs_for("built-in", own).under(policies_of({"limits": {"maxMemory": "2g"}})).build()
    assert outcome_of(run, old_spark=True).amount("executor", "memory") == 1408 * MIB


def test_g14_a_servers_own_file_of_defaults_cannot_change_what_was_judged():
    limits = {"maxMemory": "2g", "maxCores": 1, "maxExecutors": 2}
    run = inputs_for("server", {}).under(policies_of({"limits": limits})).build()
    in_file = {
        "spark.executor.memoryOverhead": "100g",
        "spark.unsafe.offHeap": "true",
        "spark.memory.offHeap.size": "100g",
        "spark.kubernetes.executor.request.cores": "64",
        "spark.dynamicAllocation.enabled": "true",
    }
    data = run.config_map["data"]
    data["spark.properties"] = render_properties(in_file) + data["spark.properties"]
    check_limits(outcome_of(run), limits)
