"""G12 and G2 where time and order matter: the kubelet's last word, and an end that nobody saw."""

import random

import pytest

from ray_operator.engine.effects import Verb
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.simulation.api_server import CLUSTER, USER, timestamp
from tests.simulation.cluster import KUBELET, pod_status
from tests.simulation.world import simulated_world
from tests.support.driver_logs import WORKER_OUT_OF_MEMORY
from tests.support.scene import on_failure

SHUTDOWN = "Pod was terminated in response to imminent node shutdown."


def report(world, pod=None, **status):
    world.server.patch(pod or world.driver, {"status": status}, CLUSTER)


def ended(world, code, name=labels.DRIVER_CONTAINER, ago=0):
    return pod_status(name, code, world.now - ago)["containerStatuses"]


def by_kubelet(world):
    target = {"type": "DisruptionTarget", "status": "True", "reason": "TerminationByKubelet"}
    return [target | {"message": SHUTDOWN, "lastTransitionTime": timestamp(world.now)}]


def outcome(world):
    return world.application.state, world.application.status["attemptHistory"][0].get("cause")


@pytest.mark.parametrize("restart", [False, True])
def test_g12_an_exit_is_not_judged_before_the_kubelet_has_said_why(world, restart):
    world.start()
    report(world, containerStatuses=ended(world, 0))
    world.run(10)
    if restart:
        world.restart_operator()
    world.run(10)
    assert world.application.state == "RUNNING"
    report(world, phase="Succeeded", conditions=by_kubelet(world))
    world.run()
    assert outcome(world) == ("FAILED", "NodeLost")


def test_g3_a_kubelet_that_says_no_more_only_delays_the_verdict(world):
    world.start()
    # The node's clock is a day ahead.
    report(world, containerStatuses=ended(world, 0, ago=-86_400))
    world.run(35)
    assert outcome(world) == ("COMPLETED", None)


@pytest.mark.parametrize(("before", "expected"), [(20, ("FAILED", "NodeLost")), (90, ("COMPLETED", None))])
def test_g12_a_shutdown_spares_a_success_that_a_sidecar_had_long_outlived(world, before, expected):
    world.start()
    world.stop_operator()
    containers = ended(world, 0, ago=before) + ended(world, 137, "proxy")
    report(
        world, phase="Failed", reason="Terminated", conditions=by_kubelet(world), containerStatuses=containers
    )
    world.start_operator()
    world.run()
    assert outcome(world) == expected


@pytest.mark.parametrize(("unwatched_for", "state"), [(5, "SUBMITTED"), (3600, "FAILED")])
def test_g2_a_rejection_that_may_have_wiped_a_run_earns_no_attempt(world, unwatched_for, state):
    world.cluster.paused.add(KUBELET)
    world.submit()
    world.run()
    world.stop_operator()
    world.run(unwatched_for)
    report(world, phase="Failed", reason="OutOfcpu", message="Pod was rejected: no room")
    world.start_operator()
    world.run(20)
    assert outcome(world) == (state, "NodeRejected")


def test_g12_an_executor_out_of_memory_outlasts_any_number_of_later_errors(world):
    world.start(executors=9)
    first, *others = world.executors
    killed = pod_status(labels.EXECUTOR_CONTAINER, 137, world.now)
    killed["containerStatuses"][0]["state"]["terminated"]["reason"] = "OOMKilled"
    report(world, first, **killed)
    world.run()
    for pod in others:
        world.cluster.exit(pod, 1)
    world.run()
    world.server.delete(first, CLUSTER)
    world.restart_operator()
    world.run()
    world.finish(1)
    world.run()
    assert outcome(world) == ("FAILED", "OutOfMemory")
    assert world.application.status["attemptHistory"][0]["shortage"]["executors"] == [first.name]


@pytest.mark.parametrize(
    ("conf", "learnt"),
    [({}, {"executor.memoryOverhead": "576m"}), ({"spark.executor.pyspark.memory": "100m"}, None)],
)
def test_a_python_worker_gets_a_larger_pod_only_if_that_helps(world, conf, learnt):
    world.server.log = WORKER_OUT_OF_MEMORY.encode()
    world.start({"sparkConf": conf}, annotations={labels.OURS + "oom-retries": "1"})
    world.finish(1)
    world.run(15)
    assert outcome(world) == ("RUNNING" if learnt else "FAILED", "OutOfMemory")
    assert world.application.status.get("recovery", {}).get("memory") == learnt


@pytest.mark.parametrize("seed", range(20))
def test_g2_a_lost_success_is_found_if_any_of_it_is_left_and_never_runs_twice(seed):
    chance = random.Random(seed)
    with simulated_world() as world:

        def other_writes():
            for _ in range(chance.randrange(200)):
                name = f"other-{len(world.server.changes)}"
                world.server.create(
                    {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}, USER
                )
            return len(world.server.changes)

        world.start(on_failure())
        world.stop_operator()
        other_writes()
        world.finish()
        last_with_pod = other_writes()
        world.server.delete(world.driver, USER)
        world.server.compacted = chance.randrange(other_writes())
        world.start_operator()
        world.run(60)
        known = world.server.compacted <= last_with_pod
        assert outcome(world) == (("COMPLETED", None) if known else ("FAILED", "OutcomeUnknown"))
        assert world.runs == 1 and len(world.requests(Verb.LIST, Kind.POD)) < 15


@pytest.mark.parametrize(("succeeded", "state"), [(True, "COMPLETED"), (False, "SUSPENDED")])
def test_g2_a_suspension_takes_no_lost_success_away(world, succeeded, state):
    world.start()
    world.stop_operator()
    if succeeded:
        world.finish()
    world.server.delete(world.driver, USER)
    world.run()
    world.edit(suspend=True)
    world.start_operator()
    world.run(20)
    assert world.application.state == state
