"""A sidecar may depend on Spark and outlive it, and holds up neither the verdict nor the cleanup."""

import pytest

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.simulation.api_server import CLUSTER

READER = {"name": "airflow-xcom-sidecar", "image": "alpine", "command": ["sleep", "infinity"]}
WITH_READER = {"driver": {"sidecars": [READER]}}


def end_spark(world, exit_code):
    spark = {"name": labels.DRIVER_CONTAINER, "state": {"terminated": {"exitCode": exit_code}}}
    reader = {"name": READER["name"], "state": {"running": {}}}
    world.server.patch(world.driver, {"status": {"containerStatuses": [reader, spark]}}, CLUSTER)
    world.run()


def is_untouched(world):
    return world.driver is not None and "activeDeadlineSeconds" not in world.driver.spec


def test_a_sidecar_starts_after_spark_unless_it_asks_to_be_native(world):
    proxy = {"name": "proxy", "image": "proxy", "restartPolicy": "Always"}
    world.start({"driver": {"sidecars": [proxy, READER]}})

    assert [each["name"] for each in world.driver.spec["containers"]] == [
        labels.DRIVER_CONTAINER,
        READER["name"],
    ]
    assert world.driver.spec["initContainers"] == [proxy]


@pytest.mark.parametrize(("exit_code", "state"), [(0, "COMPLETED"), (1, "FAILED")])
def test_g4_a_sidecar_outlives_spark_but_not_for_ever(world, exit_code, state):
    world.start(WITH_READER)
    end_spark(world, exit_code)
    world.run(5)

    assert world.application.state == state
    assert world.server.all(Kind.POD) == [world.driver] and not world.server.all(Kind.SERVICE)
    world.restart_operator()
    world.run(560)
    assert is_untouched(world)
    world.run(60)
    assert not is_untouched(world)


def test_a_sidecar_gets_its_time_whatever_the_drivers_retention(world):
    options = {"sidecar-timeout": "1h", "keep-succeeded-driver": "0s"}
    world.start(WITH_READER, annotations={labels.OURS + name: value for name, value in options.items()})
    end_spark(world, 0)
    world.run(3500)
    assert is_untouched(world)

    world.server.patch(world.driver, {"status": {"phase": "Succeeded"}}, CLUSTER)
    world.run(5)
    assert world.driver is None


def test_g4_failed_executors_that_are_kept_have_their_sidecars_stopped(world):
    world.start({"executor": {"sidecars": [READER], "deleteOnTermination": False}}, executors=11)
    for pod in world.executors[:10]:
        spark = {"name": labels.EXECUTOR_CONTAINER, "state": {"terminated": {"exitCode": 1}}}
        reader = {"name": READER["name"], "state": {"running": {}}}
        world.server.patch(pod, {"status": {"containerStatuses": [reader, spark]}}, CLUSTER)
    world.run()
    world.finish(1)
    world.run(60)

    assert [each.spec.get("activeDeadlineSeconds") for each in world.executors] == [1] * 10
