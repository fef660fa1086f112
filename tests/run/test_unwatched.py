"""G4, G5 and G9 for pod groups, budgets and claims, which no watch shows, and for sparkConfigMap."""

import pytest

from ray_operator.engine.effects import Verb
from ray_operator.model.kinds import Kind
from ray_operator.run.settings import RunSettings
from tests.simulation.api_server import USER
from tests.simulation.network import Fault
from tests.simulation.world import World, simulated_world
from tests.spark.building import load_properties, spark_container
from tests.support.applications import ALL_OBJECTS

POLICY = RunSettings(enable_driver_pdb=True, enable_batch_scheduler=True)
GROUP = Kind.VOLCANO_GROUP, "spark-job-pg"


@pytest.fixture
def world():
    with simulated_world(POLICY, dedicated=True) as started:
        yield started


def set_defaults(world, text):
    body = {"kind": "ConfigMap", "metadata": {"name": "site"}, "data": {"spark-defaults.conf": text}}
    existing = world.server.get(Kind.CONFIG_MAP, "site")
    world.server.patch(existing, body, USER) if existing else world.server.create(body, USER)


def fail_then_succeed(world):
    set_defaults(world, "spark.a 1")
    retry = {"restartPolicy": {"type": "OnFailure", "onFailureRetries": 1}}
    world.submit(ALL_OBJECTS | retry | {"sparkConfigMap": "site"})
    for exit_code in (1, 0):
        world.run(40)
        assert {GROUP[0], Kind.DISRUPTION_BUDGET, Kind.VOLUME_CLAIM} <= set(world.kinds_left())
        world.finish(exit_code)
    world.run(40)


@pytest.mark.parametrize("mishap", [World.restart_operator, *Fault])
def test_g9_a_mishap_at_any_one_request_leaves_only_what_the_driver_keeps(mishap):
    with simulated_world(POLICY) as undisturbed:
        fail_then_succeed(undisturbed)
    for skip in range(len(undisturbed.requests())):
        with simulated_world(POLICY, dedicated=True) as world:
            world.network.plan(skip, mishap if isinstance(mishap, Fault) else lambda: mishap(world))
            fail_then_succeed(world)
            left = ["ConfigMap", "ConfigMap", "PersistentVolumeClaim", "Pod"]
            outcome = (world.application.state, world.runs, world.kinds_left())
            assert outcome == ("COMPLETED", 2, left), f"at {skip}\n{world.history()}"


def test_the_group_exists_before_the_driver_does(world):
    world.start(ALL_OBJECTS)

    created = [change.new.kind for change in world.server.changes if change.old is None]
    assert created[:3] == [Kind.APPLICATION, Kind.VOLCANO_GROUP, Kind.POD]


def test_g4_a_group_that_was_never_recorded_is_found_after_a_crash(world):
    world.server.listeners.append(
        lambda change: change.new.kind is GROUP[0] and world.soon(world.stop_operator)
    )
    world.submit(ALL_OBJECTS)
    world.run()
    assert world.kinds_left() == [GROUP[0]]
    world.server.listeners.pop()

    world.edit(suspend=True, batchScheduler=None)
    world.start_operator()
    world.run()

    assert (world.application.state, world.kinds_left()) == ("SUSPENDED", [])


def test_g6_all_goes_with_the_application_while_the_operator_is_down(world):
    world.start(ALL_OBJECTS)
    world.stop_operator()

    world.server.delete(world.application, USER)
    world.run(60)

    assert world.kinds_left() == []


def test_g5_a_foreign_group_of_that_name_fails_the_submission_and_stays(world):
    foreign = {"apiVersion": GROUP[0].api_version, "kind": "PodGroup", "metadata": {"name": GROUP[1]}}
    world.server.create(foreign, USER)

    world.submit(ALL_OBJECTS)
    world.run(60)

    assert (world.application.state, world.kinds_left()) == ("FAILED", [GROUP[0]])
    assert "does not belong to this resource" in world.error


def test_a_deleted_budget_is_made_again(world):
    world.start(ALL_OBJECTS)

    world.server.delete(world.server.get(Kind.DISRUPTION_BUDGET, "job-driver"), USER)
    world.run(1.25 * POLICY.recheck_interval + 5)

    assert world.server.get(Kind.DISRUPTION_BUDGET, "job-driver")


def test_a_run_ends_although_its_kinds_are_no_longer_ours_to_read(world):
    world.start(ALL_OBJECTS)
    world.settings = RunSettings()
    for kind in POLICY.optional_kinds:
        world.refuse(Verb.GET, kind, 403, "forbidden")
    world.restart_operator()
    world.run()

    world.finish()
    world.run()

    assert world.application.state == "COMPLETED" and world.application.condition("CleanedUp")


def test_a_missing_or_faulty_config_map_is_waited_for(world):
    world.submit({"sparkConfigMap": "site"})
    world.run(100)
    assert "waiting for configmap site" in world.application.condition("Waiting")["message"]

    set_defaults(world, "spark.ui.port http")
    world.run(40)
    assert "spec.sparkConfigMap[spark.ui.port]" in world.application.condition("Waiting")["message"]

    set_defaults(world, "spark.ui.port 4050")
    world.run(40)
    assert (world.application.state, world.application.status["submissionAttempts"]) == ("RUNNING", 1)


@pytest.mark.parametrize("skip", range(8))
def test_g9_pod_and_properties_agree_when_the_defaults_change_during_a_crash(world, skip):
    def mishap():
        set_defaults(world, "spark.ui.port 4002")
        world.restart_operator()

    set_defaults(world, "spark.ui.port 4001")
    world.network.plan(skip, mishap)
    world.submit({"sparkConfigMap": "site"})
    world.run(60)

    (ours,) = (each for each in world.server.all(Kind.CONFIG_MAP) if each.name != "site")
    port = load_properties(ours.body["data"]["spark.properties"])["spark.ui.port"]
    assert spark_container(world.driver.body)["ports"][-1]["containerPort"] == int(port)
    assert (world.application.state, world.runs) == ("RUNNING", 1)


def test_what_was_adjusted_is_announced(world):
    world.start({"executor": {"env": [{"name": "SPARK_DRIVER_URL", "value": "x"}]}})

    (notice,) = (each for each in world.notices if each.reason == "SparkApplicationSpecAdjusted")
    assert notice.warning and notice.message.startswith("spec.executor.env[0]")
