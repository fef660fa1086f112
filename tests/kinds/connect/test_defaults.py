"""A server's spark-defaults.conf counts when a pod is made, and never stops one that runs."""

import pytest

from ray_operator.model.kinds import Kind
from tests.simulation.api_server import USER
from tests.simulation.servers import Server
from tests.simulation.teams import Teams

POD = {
    "containers": [{"name": "spark", "volumeMounts": [{"name": "site", "mountPath": "/opt/spark/conf"}]}],
    "volumes": [{"name": "site", "projected": {"sources": [{"configMap": {"name": "site"}}]}}],
}


def defaults(text):
    return {"data": {"spark-defaults.conf": text}}


@pytest.fixture
def server(world):
    Teams(world, cores=8).policy(limits={"maxMemory": "4g"})
    world.server.create({"kind": "ConfigMap", "metadata": {"name": "site"}, **defaults("")}, USER)
    started = Server(world)
    started.start(server={"cores": None, "memory": None, "template": {"spec": POD}})
    return started


@pytest.mark.parametrize(
    "text", ["spark.driver.cores 3", "spark.driver.cores 99", "spark.driver.memory 9g", None]
)
def test_a_new_operator_that_reads_other_sizes_restarts_nothing(world, server, text):
    """So it is after an upgrade from a release that did not read the file."""
    before, stored = server.pod.uid, world.server.get(Kind.CONFIG_MAP, "site")
    world.stop_operator()
    world.server.patch(stored, defaults(text), USER) if text else world.server.delete(stored, USER)

    world.start_operator()
    world.run(3600)

    assert (server.resource.state, server.pod.uid) == ("Ready", before)


def test_a_rerun_takes_the_new_sizes(world, server):
    world.server.patch(world.server.get(Kind.CONFIG_MAP, "site"), defaults("spark.driver.cores 3"), USER)

    server.annotate("rerun", "1")
    world.run(30)

    assert server.resource.state == "Ready"
    assert server.pod.spec["containers"][0]["resources"]["requests"]["cpu"] == "3"
    assert server.resource.status["queue"]["driver"]["containers"][0]["requests"]["cpu"] == "3"


@pytest.mark.parametrize(("size", "reason"), [("9g", "OverLimit"), ("lots", "ConfigMapInvalid")])
def test_a_lost_pod_waits_for_its_defaults_to_be_mended(world, server, size, reason):
    def write(text):
        world.server.patch(world.server.get(Kind.CONFIG_MAP, "site"), defaults(text), USER)

    write(f"spark.driver.memory {size}")
    world.server.delete(server.pod, USER)
    world.run(120)
    assert (server.resource.state, server.waiting[0], server.pod) == ("NotReady", reason, None)

    write("spark.driver.memory 2g")
    world.run(35)
    assert server.resource.state == "Ready"
