"""SparkPolicy, in virtual time."""

import pytest

from ray_operator.engine.effects import Verb
from ray_operator.model import labels
from ray_operator.model.errors import OperatorError
from ray_operator.model.kinds import Kind
from ray_operator.run.settings import RunSettings
from ray_operator.settings import load_settings
from tests.simulation.api_server import USER
from tests.simulation.servers import Server
from tests.simulation.teams import Teams
from tests.simulation.world import simulated_world

OPTIONS = "spark.driver.extraJavaOptions"
DYNAMIC = "spark.dynamicAllocation."


def properties(world):
    text = world.server.all(Kind.CONFIG_MAP)[0].body["data"]["spark.properties"]
    return dict(line.split("=", 1) for line in text.splitlines() if "=" in line)


def test_layers_apply_in_order_and_status_says_where_each_value_came_from():
    def conf(origin, *keys):
        return {"sparkConf": {f"spark.{key}": origin for key in keys}}

    everywhere = load_settings(
        {"default_policy": {"defaults": conf("setting", "a", "b"), "overrides": conf("setting", "f")}}
    ).default_policy
    with simulated_world(RunSettings(default_policy=everywhere)) as world:
        teams = Teams(world)
        teams.policy("second", defaults=conf("second", "c", "d"), overrides=conf("second", "e", "f"))
        teams.policy("first", defaults=conf("first", "b", "c"), overrides=conf("first", "e"))
        teams.policy("other", selector={"matchLabels": {"team": "ml"}}, overrides=conf("other", "a"))
        world.start(conf("own", "d", "e"))
        effective = [properties(world)[f"spark.{key}"] for key in "abcdef"]
        assert effective == ["setting", "first", "second", "own", "second", "setting"]
        applied = world.application.status["policies"]
        assert applied["names"] == ["first", "second", "default_policy"]
        assert applied["fields"]["spec.sparkConf[spark.b]"] == "default of SparkPolicy first"
        assert "spec.sparkConf[spark.d]" not in applied["fields"]
        assert world.application.spec["sparkConf"] == conf("own", "d", "e")["sparkConf"]


@pytest.mark.parametrize(
    ("rules", "spec", "key", "value"),
    [
        (
            {"overrides": {"sparkConf": {OPTIONS: "forced"}}},
            {"driver": {"javaOptions": "own"}},
            OPTIONS,
            "forced",
        ),
        (
            {"defaults": {"driver": {"javaOptions": "usual"}}},
            {"sparkConf": {OPTIONS: "own"}},
            OPTIONS,
            "own",
        ),
        (
            {"defaults": {"driver": {"javaOptions": "usual"}}},
            {"driver": {"javaOptions": ""}},
            OPTIONS,
            "usual",
        ),
        (
            {"overrides": {"image": "forced"}},
            {"executor": {"image": "own"}},
            "spark.kubernetes.executor.container.image",
            "forced",
        ),
        (
            {"overrides": {"dynamicAllocation": {"maxExecutors": 7}}},
            {"sparkConf": {f"{DYNAMIC}enabled": "true", f"{DYNAMIC}maxExecutors": "900"}},
            f"{DYNAMIC}maxExecutors",
            "7",
        ),
        (
            {"limits": {"maxExecutors": 9}},
            {"dynamicAllocation": {"enabled": True}},
            f"{DYNAMIC}maxExecutors",
            "9",
        ),
    ],
)
def test_a_layer_wins_however_either_is_spelt(world, rules, spec, key, value):
    Teams(world).policy(**rules)
    world.start(spec)
    assert properties(world)[key] == value


SIDECAR = {"name": "proxy", "image": "elsewhere/proxy", "resources": {"limits": {"cpu": "8"}}}


@pytest.mark.parametrize(
    ("limits", "spec", "field"),
    [
        ({"maxExecutors": 5}, {"executor": {"instances": 6}}, "spec.executor.instances"),
        (
            {"maxExecutors": 5},
            {"sparkConf": {f"{DYNAMIC}enabled": "TRUE", f"{DYNAMIC}maxExecutors": "6"}},
            f"spec.sparkConf[{DYNAMIC}maxExecutors]",
        ),
        ({"maxMemory": "2g"}, {"executor": {"memoryOverhead": "2g"}}, "spec.executor.memoryOverhead"),
        (
            {"maxMemory": "2Gi"},
            {"driver": {"memory": None}, "sparkConf": {"spark.driver.memory": "3g"}},
            "spec.sparkConf",
        ),
        ({"maxCores": 4}, {"driver": {"coreLimit": "5"}}, "spec.driver.coreLimit"),
        ({"maxCores": 4}, {"executor": {"sidecars": [SIDECAR]}}, "spec.executor"),
        ({"images": ["spark:*"]}, {"executor": {"initContainers": [SIDECAR]}}, "spec.executor"),
    ],
)
def test_an_application_over_a_limit_fails_and_names_the_policy_and_the_field(world, limits, spec, field):
    teams = Teams(world)
    teams.policy("etl", limits=limits)
    world.submit({**spec, "restartPolicy": {"type": "Always"}})
    teams.submit("within")
    world.run()
    assert (world.application.state, teams["within"].state) == ("FAILED", "RUNNING")
    assert all(words in world.error for words in (field, "SparkPolicy etl", f"limits.{next(iter(limits))}"))


def test_a_policy_acts_when_a_run_starts_and_an_edit_changes_no_run(world):
    teams = Teams(world)
    retry = {"type": "OnFailure", "onFailureRetries": 1}
    teams.policy(defaults={"restartPolicy": retry}, options={"run-timeout": "100s"})
    world.start()
    teams.policy(defaults={"timeToLiveSeconds": 60}, options={"run-timeout": "20s"})
    world.restart_operator()
    world.run(90)
    assert (world.application.state, world.runs) == ("RUNNING", 1)
    world.run(60)
    assert (world.application.state, world.runs) == ("FAILED", 2) and "within 20s" in world.error
    world.run(60)
    assert world.application is None


def test_g9_a_driver_that_has_not_started_is_replaced_if_its_policy_changed_during_a_crash(world):
    teams = Teams(world)
    teams.policy(defaults={"sparkConf": {"spark.a": "old"}})
    world.refuse(Verb.CREATE, Kind.CONFIG_MAP, 500, "down", seconds=3)
    world.submit()
    world.run(1)
    world.stop_operator()
    teams.policy(defaults={"sparkConf": {"spark.a": "new"}})
    world.start_operator()
    world.run(20)
    assert (world.application.state, world.runs, properties(world)["spark.a"]) == ("RUNNING", 1, "new")


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (
            {"limits": {"maxExecutor": 5}},
            "spec.limits.maxExecutor: no such field (did you mean maxExecutors?)",
        ),
        ({"limits": {"maxMemory": 64}}, "spec.limits.maxMemory: should be a size"),
        (
            {"overrides": {"driver": {"servicAccount": "x"}}},
            "spec.overrides.driver.servicAccount: no such field",
        ),
        (
            {"overrides": {"driver": {"secrets": [{"name": "a", "path": "/a", "secretTyp": "Generic"}]}}},
            "spec.overrides.driver.secrets[0].secretTyp: no such field (did you mean secretType?)",
        ),
        (
            {"defaults": {"executor": {"envSecretKeyRefs": {"A": {"name": "a", "kye": "b"}}}}},
            "spec.defaults.executor.envSecretKeyRefs.A.kye: no such field (did you mean key?)",
        ),
        (
            {"overrides": {"driver": {"tolerations": [{"key": "a", "efect": "NoSchedule"}]}}},
            "spec.overrides.driver.tolerations[0].efect: no such field (did you mean effect?)",
        ),
        (
            {"defaults": {"driver": {"template": {"spec": {"securityContext": {"runAsNonRot": True}}}}}},
            "spec.defaults.driver.template.spec.securityContext.runAsNonRot: no such field",
        ),
        (
            {"overrides": {"driver": {"securityContext": {"runAsUsr": 185}}}},
            "spec.overrides.driver.securityContext.runAsUsr: no such field",
        ),
        (
            {"overrides": {"driver": {"sidecars": [{"name": "a", "image": "b", "readinessProbe": [{}]}]}}},
            "spec.overrides.driver.sidecars[0].readinessProbe: should be an object",
        ),
        (
            {"defaults": {"volumes": [{"name": "a", "emptyDir": {"sizeLimit": "10GB"}}]}},
            "spec.defaults.volumes[0].emptyDir.sizeLimit: should be a quantity",
        ),
        ({"defaults": {"executor": {"instances": "many"}}}, "spec.defaults.executor.instances"),
        ({"defaults": {"suspend": True}}, "spec.defaults.suspend"),
        ({"options": {"run-timeout": "soon"}}, "spec.options[run-timeout]: must be a duration"),
        ({"options": {"submitter": "sparksubmit"}}, "spec.options.submitter: must be"),
        ({"options": {"learnt-memory": "driver.memory=1m"}}, "spec.options[learnt-memory]"),
        ({"queue": {"maxResources": {"cpus": "4"}}}, "spec.queue.maxResources.cpus"),
        ({"selector": {"matchLabels": "etl"}}, "spec.selector.matchLabels"),
    ],
)
def test_a_malformed_policy_says_so_and_holds_back_what_it_selects(world, rules, words):
    teams = Teams(world)
    teams.policy(**{"selector": {"matchLabels": {"team": "etl"}}, **rules})
    teams.submit("selected", labels={"team": "etl"})
    teams.submit("other")
    world.run(60)
    status = world.server.get(Kind.POLICY, "rules").status
    assert status["state"] == "Invalid" and words in status["message"]
    assert teams["selected"].condition("Waiting")["reason"] == "PolicyInvalid" and words in teams.message(
        "selected"
    )
    assert teams.in_state("RUNNING") == ([] if "selector" in rules else ["other"])
    teams.policy()
    world.run()
    assert teams.in_state("RUNNING") == ["other", "selected"]
    assert world.server.get(Kind.POLICY, "rules").status["state"] == "Valid"


def test_an_annotation_wins_over_a_policys_option(world):
    Teams(world).policy(options={"run-timeout": "10s"})
    world.start(annotations={labels.OURS + "run-timeout": "1h"})
    world.run(60)
    assert world.application.state == "RUNNING"


def test_a_malformed_default_policy_stops_the_operator_from_starting():
    with pytest.raises(OperatorError, match=r"--default-policy.*limits\.maxCore: no such field"):
        load_settings({"default_policy": '{"limits": {"maxCore": 4}}'})


def test_a_secret_that_a_policy_gave_stays_out_of_status(world):
    Teams(world).policy(defaults={"hadoopConf": {"fs.s3a.secret.key": "hunter2"}})
    server = Server(world)
    server.start()
    world.server.log = b"cannot sign in with hunter2"
    world.cluster.exit(server.pod, 1)
    world.run(1)
    assert server.resource.status["lastFailure"]["logTail"] == "cannot sign in with [redacted]"
    world.server.delete(server.resource, USER)
    world.run()
    world.start()
    world.finish(1)
    world.run()
    assert world.application.status["lastFailure"]["logTail"] == "cannot sign in with [redacted]"
