"""G8: no spec holds up a shard, with a quota and a policy in place. Work is counted in steps, not timed."""

import pytest

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.keys import Key
from ray_operator.model.policy import policy_of
from ray_operator.model.quota import charge
from ray_operator.model.spec import limits
from ray_operator.run.settings import check_options
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.sizing import shape_of
from tests.simulation.teams import Teams
from tests.spark.building import IDENTITY, PLAIN
from tests.spark.test_growth import EVERYTHING, SHAPES, claims, ingresses, named, steps

RULES = {
    "defaults": {"driver": {"labels": {"team": "etl"}}},
    "overrides": {
        role: {"serviceAccount": "spark", "envVars": {"A": "a"}, "podSecurityContext": {"runAsUser": 185}}
        for role in ("driver", "executor")
    },
    "limits": {"maxExecutors": 10**6, "maxMemory": "64g", "maxCores": 100, "images": ["*"]},
}


def sidecars(count):
    return [{"name": name, "image": "a"} for name in named(count)]


def asking_for(count):
    return {
        "name": "wide",
        "image": "a",
        "resources": {"limits": {f"a/{name}": "1" for name in named(count)}},
    }


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"a": value}
    return value


# Each makes a spec that has so many of the thing.
STATED = {
    "containers": (limits.CONTAINERS, lambda count: {"driver": {"sidecars": sidecars(count - 1)}}),
    "containers of a template": (
        limits.CONTAINERS,
        lambda count: {"executor": {"template": {"spec": {"initContainers": sidecars(count - 1)}}}},
    ),
    "resources": (limits.RESOURCE_NAMES, lambda count: {"executor": {"sidecars": [asking_for(count - 2)]}}),
    "executors": (
        limits.EXECUTORS,
        lambda count: {"dynamicAllocation": {"enabled": True, "maxExecutors": count}},
    ),
    "ingresses": (limits.DRIVER_INGRESSES, lambda count: {"driverIngressOptions": ingresses(named(count))}),
    "URL": (
        limits.URL_LENGTH,
        lambda count: {
            "driverIngressOptions": [{"servicePort": 1, "ingressURLFormat": "a/".ljust(count, "b")}]
        },
    ),
    "claims": (limits.DRIVER_CLAIMS, lambda count: {"sparkConf": claims(named(count))}),
    "directories": (
        limits.LIST_ENTRIES,
        lambda count: {"sparkConf": {"spark.local.dir": ",".join(named(count))}},
    ),
    "nesting": (limits.NESTING_DEPTH, lambda count: {"driver": {"affinity": nested(count - 3)}}),
    "seconds": (limits.SECONDS, lambda count: {"timeToLiveSeconds": count}),
    # With room for the rest of the spec, and for what the policy adds.
    "bytes": (
        limits.SPEC_BYTES,
        lambda count: {"arguments": ["a" * (count - 2000 * (count <= limits.SPEC_BYTES))]},
    ),
}


@pytest.fixture
def teams(world):
    teams = Teams(world, cores=200)
    teams.policy(**RULES)
    return teams


@pytest.mark.parametrize("what", STATED)
def test_g8_a_spec_runs_at_each_stated_limit_and_fails_just_past_it(world, teams, what):
    most, spec_with = STATED[what]
    teams.submit("past", spec=spec_with(most + 1))
    teams.submit("at", spec=spec_with(most))
    world.run(10)

    assert (teams["at"].state, teams["past"].state) == ("RUNNING", "FAILED"), teams.message("at")
    assert str(most) in teams.message("past")


def test_g8_thousands_of_sidecars_and_resources_are_refused_and_stall_nobody(world, teams):
    wide = {"name": "wide", "resources": {"limits": {f"a/{number}": 1 for number in range(10_000)}}}
    teams.submit("huge", spec={"driver": {"sidecars": [wide, *({"name": str(n)} for n in range(8000))]}})
    teams.submit("other")
    world.run(5)

    assert (teams["huge"].state, teams["other"].state) == ("FAILED", "RUNNING")
    assert "spec.driver.sidecars: makes a pod of 8002 containers; the limit is 64" in teams.message("huge")


@pytest.mark.parametrize("source", ["spec.sparkConfigMap", "metadata.labels"])
def test_g8_properties_are_counted_wherever_they_come_from(source):
    def under_policy(count):
        text = "".join(f"spark.{name} a\n" for name in named(count)) if "Map" in source else ""
        tags = {} if text else dict.fromkeys(named(count // 2), "")
        inputs = RunInputs(PLAIN | {"sparkConfigMap": "site"}, tags, IDENTITY, EVERYTHING, text)
        return inputs.under([policy_of(Key("jobs", "etl", "uid"), RULES, check_options)])

    assert under_policy(limits.PROPERTIES - 100).sizing.pods
    with pytest.raises(InvalidApplicationError, match=rf"^{source}: .* the limit is {limits.PROPERTIES}"):
        under_policy(limits.PROPERTIES)


# That volume is wide with fields that Kubernetes lacks, and a policy may have none of those.
GIVERS = dict.fromkeys(SHAPES, ("spec", "defaults", "overrides")) | {"one wide scratch volume": ("spec",)}


@pytest.mark.parametrize(("shape", "giver"), [(shape, giver) for shape in SHAPES for giver in GIVERS[shape]])
def test_g8_each_further_entry_costs_the_same_under_a_policy_and_a_quota(shape, giver):
    def work(fields):
        text = fields.pop("defaults", "")
        rules = RULES | ({} if giver == "spec" else {giver: fields})
        policy = policy_of(Key("jobs", "etl", "uid"), rules, check_options)
        assert not policy.problem
        spec = PLAIN | (fields if giver == "spec" else {})
        inputs = RunInputs(spec, {}, IDENTITY, EVERYTHING, text).under([policy])
        assert all(charge(shape_of(pod)) for pod in inputs.sizing.pods.values()) and inputs.build()

    work(SHAPES[shape](named(1)))
    small, medium, large = (steps(SHAPES[shape](named(count)), work) for count in (10, 30, 50))

    assert 0 < large - medium <= 1.02 * (medium - small)
