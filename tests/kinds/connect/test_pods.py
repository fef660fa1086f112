"""A server's template means what it does under Kubeflow, where it is the whole pod."""

import pytest

from ray_operator.model import labels
from ray_operator.run.settings import RunSettings
from tests.simulation.servers import Server
from tests.simulation.world import simulated_world


def container_from(world, given, **spec):
    server = Server(world)
    template = {"spec": {"containers": [{"name": labels.DRIVER_CONTAINER, **given}]}}
    server.start(server={"template": template}, **spec)
    return server.pod.spec["containers"][0]


def test_its_pull_policy_stands(world):
    assert container_from(world, {"imagePullPolicy": "Always"})["imagePullPolicy"] == "Always"


def test_its_command_is_ignored_with_a_warning(world):
    container = container_from(world, {"command": ["sleep"], "args": ["inf"]})

    assert "command" not in container
    assert container["args"][0] == "driver" and "inf" not in container["args"]
    (warning,) = (each.message for each in world.notices if each.warning)
    assert "spec.server.template" in warning and "command" in warning


@pytest.mark.parametrize(("version", "reads_defaults"), [("3.5.7", False), ("4.0.1", True)])
def test_sparks_own_folder_of_configuration_is_left_to_it(world, version, reads_defaults):
    mount = {"name": "site", "mountPath": "/opt/spark/conf"}
    container = container_from(world, {"volumeMounts": [mount]}, sparkVersion=version)

    assert [each for each in container["volumeMounts"] if each["mountPath"] == mount["mountPath"]] == [mount]
    assert "SPARK_CONF_DIR" not in [each["name"] for each in container["env"]]
    assert ("--load-spark-defaults" in container["args"]) == reads_defaults


def test_the_old_key_for_the_account_wins_over_the_default():
    with simulated_world(RunSettings(default_service_account="spark")) as world:
        server = Server(world)
        server.start(server={"template": {"spec": {"serviceAccount": "own", "containers": []}}})
        assert (server.pod.spec["serviceAccount"], server.pod.spec.get("serviceAccountName", "own")) == (
            "own",
            "own",
        )


def test_the_empty_values_that_a_go_program_writes_mean_nothing(world):
    template = {"metadata": {"creationTimestamp": None}, "spec": {"containers": None}}
    service = {
        "metadata": {"creationTimestamp": None},
        "spec": {"ports": [{"port": 15002, "targetPort": 0}]},
        "status": {"loadBalancer": {}},
    }
    server = Server(world)
    server.start(
        server={"template": template, "service": service},
        executor={"template": template},
        sparkConf={"spark.connect.grpc.binding.port": "16000"},
    )
    assert [(each["port"], each["targetPort"]) for each in server.service.spec["ports"]] == [(15002, 16000)]
