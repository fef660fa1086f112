"""G3: a server that waits for the queue or for executors says why, and does not wait for ever."""

from ray_operator.engine.effects import Verb
from ray_operator.model.kinds import Kind
from tests.simulation.cluster import SPARK
from tests.simulation.servers import Server
from tests.simulation.teams import Teams

FULL = "exceeded quota: team"


def test_executors_that_the_api_server_refuses_are_named(world):
    server = Server(world)
    world.cluster.paused.add(SPARK)
    server.submit()
    world.run(5)
    world.refuse(Verb.CREATE, Kind.POD, 403, FULL, seconds=100)
    world.run(25)
    trouble = server.resource.condition("ExecutorTrouble")
    assert trouble["reason"] == "ExecutorsRefused"
    assert trouble["message"] == f"the API server refuses the executors: {FULL}"
    stored = server.resource
    world.restart_operator()
    world.run(30)
    assert server.resource == stored
    world.run(200)
    assert server.resource.condition("ExecutorTrouble") is None


def test_a_server_with_executors_makes_no_dry_run(world):
    Server(world).start()
    world.run(3600)
    assert not [each for each in world.requests(Verb.CREATE) if "dryRun" in each.call.params]


def test_a_waiting_server_whose_event_was_lost_is_admitted_in_the_end(world):
    Teams(world, cores=3)
    server = Server(world)
    world.watch(Kind.CONNECT).loses = lambda change: "queue" in change.new.status
    server.submit()
    world.run(60)
    world.watch(Kind.CONNECT).loses = lambda _: False
    assert server.waiting[0] == "Queued"
    world.run(1800)
    assert server.resource.state == "Ready"
