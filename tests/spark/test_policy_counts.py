"""G14: an override of a number of executors holds in what Spark runs, or is refused, or is not listed."""

import random
from collections import Counter

import pytest

from ray_operator.model.errors import InvalidApplicationError
from tests.spark.as_spark_runs import outcome_of
from tests.spark.test_policies_hold import inputs_for, leaves, policies_of
from tests.spark.ways_to_say import at, conf, joined

KINDS = ("built-in", "spark-submit", "server")
DYNAMIC = "spark.dynamicAllocation."
COUNTS = [
    "executor/instances",
    *(f"dynamicAllocation/{name}Executors" for name in ("initial", "min", "max")),
]


def under(kind, own, **rules):
    return inputs_for(kind, own).under(policies_of(rules))


@pytest.mark.parametrize("kind", KINDS)
def test_g14_a_fixed_count_turns_dynamic_allocation_off(kind):
    own = {"dynamicAllocation": {"enabled": True, "initialExecutors": 6}}
    inputs = under(kind, own, overrides={"executor": {"instances": 2}})
    run = inputs.build()

    assert (outcome_of(run).first_executors, outcome_of(run).most_executors) == (2, 2)
    assert inputs.sizing.least_executors == 2 and list(inputs.origins) == [("executor", "instances")]
    assert any(each.startswith("spec.dynamicAllocation.enabled: is turned off") for each in run.warnings)


@pytest.mark.parametrize("kind", KINDS)
def test_g14_each_count_that_status_lists_holds(kind):
    seen = Counter()
    for seed in range(300):
        draw = random.Random(seed)
        own, forced = (
            joined(
                *(at(path)(draw.randint(1, 9)) for path in COUNTS if draw.random() < odds),
                at("dynamicAllocation/enabled")(draw.random() < 0.8) if draw.random() < 2 * odds else {},
            )
            for odds in (0.45, 0.3)
        )
        own |= draw.choice(
            [{}] * 6
            + [conf("spark.streaming.dynamicAllocation.enabled")("true")]
            + [at("driver/javaOptions")(f"-D{DYNAMIC}initialExecutors=20")]
        )
        try:
            inputs = under(kind, own, overrides=forced)
            outcome = outcome_of(inputs.build())
        except InvalidApplicationError:
            seen["refused"] += 1
            continue
        first, most = outcome.first_executors, outcome.most_executors
        scales = outcome.conf.get(f"{DYNAMIC}enabled") == "true"
        for path in leaves(forced):
            value, name = forced[path[0]][path[1]], path[1]
            if path not in inputs.origins:
                beaten = name in ("instances", "initialExecutors") and first > value
                by_policy = first in forced.get("dynamicAllocation", {}).values() or "executor" in forced
                assert (beaten and by_policy) or (name.endswith("Executors") and not scales), (seed, name)
                continue
            seen[name] += 1
            assert {
                "instances": first == value
                and (most == value or ("dynamicAllocation", "enabled") in inputs.origins),
                "initialExecutors": scales and first == value,
                "minExecutors": scales and first >= value,
                "maxExecutors": scales and most == value,
                "enabled": scales if value else first == most,
            }[name], (seed, name)
    assert seen.pop("refused") < 120 and len(seen) == 5 and min(seen.values()) > 10, seen


def test_g14_a_start_above_the_applications_maximum_is_refused():
    own = {"dynamicAllocation": {"enabled": True, "maxExecutors": 3}}
    with pytest.raises(InvalidApplicationError, match=r"initialExecutors: cannot be.*maxExecutors is only 3"):
        under("built-in", own, overrides={"dynamicAllocation": {"initialExecutors": 5}})


@pytest.mark.parametrize("kind", KINDS)
def test_g14_a_java_option_is_refused_unless_the_properties_beat_it(kind):
    limits = {"maxMemory": "4g", "maxExecutors": 5}
    beaten = "-Dspark.executor.memory=90g -Dspark.executor.instances=99"
    key = conf("spark.driver.extraJavaOptions")
    outcome = outcome_of(under(kind, key(beaten), limits=limits).build())
    assert outcome.conf["spark.executor.memory"] == "1g" and outcome.most_executors <= 2

    with pytest.raises(InvalidApplicationError, match=r"may not set -Dspark\.executor\.memoryOverhead"):
        under(kind, key("-Dspark.executor.memoryOverhead=90g"), limits=limits)
