"""G3: an attempt that waits too long fails, says why, and follows the restart policy."""

import pytest

from ray_operator.engine.effects import Verb
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.simulation.api_server import CLUSTER, USER, timestamp
from tests.simulation.cluster import KUBELET

ONE_RETRY = {"restartPolicy": {"type": "OnFailure", "onFailureRetries": 1}}
UNSCHEDULABLE = {
    "type": "PodScheduled",
    "status": "False",
    "reason": "Unschedulable",
    "message": "0/3 nodes fit",
}


def options(**values):
    return {labels.OURS + name.replace("_", "-"): value for name, value in values.items()}


def pending(world, spec=None, **deadlines):
    world.cluster.paused.add(KUBELET)
    world.submit(spec, annotations=options(**deadlines))
    world.run()


def report(world, pod=None, **status):
    world.server.patch(pod or world.driver, {"status": status}, CLUSTER)


def scheduled(world, reason):
    waiting = {
        "name": labels.DRIVER_CONTAINER,
        "state": {"waiting": {"reason": reason, "message": "spark:typo"}},
    }
    condition = {"type": "PodScheduled", "status": "True", "lastTransitionTime": timestamp(world.now)}
    report(world, conditions=[condition], containerStatuses=[waiting])


def test_g3_a_driver_that_cannot_pull_says_so_at_once_and_fails_after_15_minutes(world):
    pending(world)
    scheduled(world, "ImagePullBackOff")
    world.run(2)
    assert "its image cannot be pulled: ImagePullBackOff: spark:typo" in world.error
    assert world.application.condition("Waiting")["reason"] == "ImagePullBackOff"

    world.run(500)
    world.restart_operator()
    world.run(390)
    assert world.application.state == "SUBMITTED"
    world.run(15)

    assert world.application.state == "FAILED"
    assert "did not start within 15m (driver_start_timeout): its image cannot be pulled" in world.error
    assert world.driver.deleting


def test_time_in_the_schedulers_queue_has_its_own_limit(world):
    pending(world)
    report(world, conditions=[UNSCHEDULABLE])
    world.run(7200)
    assert "it cannot be scheduled: Unschedulable: 0/3 nodes fit" in world.error

    scheduled(world, "ContainerCreating")
    world.run(800)

    assert (world.application.state, world.error) == ("SUBMITTED", "")


def test_the_capacity_timeout_ends_a_wait_for_a_node(world):
    pending(world, capacity_timeout="1m")
    report(world, conditions=[UNSCHEDULABLE])

    world.run(65)

    assert world.application.state == "FAILED"
    assert "within 1m (capacity_timeout)" in world.error


def test_a_full_quota_is_named_and_waited_for_until_the_capacity_timeout(world):
    world.refuse(Verb.CREATE, Kind.POD, 403, "exceeded quota: compute")
    world.submit(annotations=options(capacity_timeout="1h"))
    world.run(3500)
    assert world.application.state == "SUBMITTED"
    assert "exceeded quota: compute" in world.application.condition("Waiting")["message"]
    assert "exceeded quota: compute" in world.error

    world.run(120)

    assert world.application.state == "FAILED"
    assert "was not created within 1h (capacity_timeout)" in world.error


def creating_with_a_secret(world):
    pending(world, {"driver": {"secrets": [{"name": "keys", "path": "/keys", "secretType": "Generic"}]}})
    scheduled(world, "ContainerCreating")


def kubelet_says(world, reason, message):
    event = {"kind": Kind.EVENT, "metadata": {"name": reason}, "reason": reason, "message": message}
    world.server.create(event | {"involvedObject": {"uid": world.driver.uid}}, USER)


def test_volumes_that_never_mount_are_named_until_they_do(world):
    creating_with_a_secret(world)
    kubelet_says(world, "FailedMount", 'secret "keys" not found')

    world.run(8)
    assert "a volume cannot be mounted: FailedMount: check that these exist: secret keys" in world.error

    restarted_at = world.now
    world.restart_operator()
    world.run(5)
    assert not world.requests(Verb.UPDATE_STATUS, since=restarted_at)

    kubelet_says(world, "Pulling", "Pulling image")
    world.run(30)
    assert world.error == ""


@pytest.mark.parametrize("failed_mount", [None, 'configmap "spark-drv-1-conf-map" not found'])
def test_a_slow_image_pull_is_no_failed_mount_and_costs_one_read(world, failed_mount):
    creating_with_a_secret(world)
    if failed_mount:
        kubelet_says(world, "FailedMount", failed_mount)
    kubelet_says(world, "Pulling", "Pulling image")

    world.run(200)

    assert (world.error, world.application.condition("Waiting")["reason"]) == ("", "DriverPending")
    assert len(world.requests(Verb.LIST, Kind.EVENT)) == 1


def test_without_the_right_to_read_events_the_volumes_are_named_as_a_guess(world):
    world.refuse(Verb.LIST, Kind.EVENT, 403, "forbidden")
    creating_with_a_secret(world)

    world.run(8)

    assert "check that these exist: secret keys" in world.error


def test_the_run_timeout_counts_for_each_attempt_and_follows_the_restart_policy(world):
    world.start(ONE_RETRY, annotations=options(run_timeout="10m"))

    world.run(900)
    assert (world.application.state, world.runs) == ("RUNNING", 2)
    world.run(400)

    assert (world.application.state, world.runs) == ("FAILED", 2)
    assert world.error == "the run did not end within 10m (run_timeout)"
    assert world.kinds_left() == []


def test_g2_a_good_run_is_not_failed_for_a_late_event(world):
    world.start(annotations=options(run_timeout="1m"))
    world.watch(Kind.POD).stalled = True
    world.finish()

    world.run(70)

    assert world.application.state == "COMPLETED"


def test_executors_that_never_start_are_explained_and_time_out(world):
    pending(world, executor_timeout="5m")
    report(world, phase="Running")
    world.run()
    for pod in world.executors:
        report(world, pod, conditions=[UNSCHEDULABLE])
    world.run()
    assert "cannot start: it cannot be scheduled" in world.error
    assert world.application.condition("ExecutorTrouble")["reason"] == "ExecutorsPending"

    world.run(300)

    assert world.application.state == "FAILED"
    assert world.error.startswith("no executor ran within 5m (executor_timeout); executor ")


def test_executors_that_keep_dying_are_explained_and_time_out(world):
    pending(world, executor_timeout="2m")
    report(world, phase="Running")
    killed = {
        "name": labels.EXECUTOR_CONTAINER,
        "state": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}},
    }
    errors = set()
    for _ in range(20):
        for phase, status in (("Pending", {"phase": "Running"}), ("Running", {"phase": "Failed"})):
            world.run(4)
            for pod in (each for each in world.executors if each.phase == phase):
                report(world, pod, **status, containerStatuses=[killed] if phase == "Running" else [])
        errors.add((world.application.state, world.error.rpartition("; ")[2]))

    advice = "out of memory: raise spec.executor.memoryOverhead, or spec.executor.memory"
    assert ("RUNNING", advice) in errors and world.application.state == "FAILED"
    attempt = world.application.status["attemptHistory"][-1]
    assert (attempt["cause"], attempt["shortage"]["role"]) == ("OutOfMemory", "executor")


def test_healthy_executors_meet_the_executor_timeout(world):
    world.start(annotations=options(executor_timeout="30s"))

    world.run(3600)

    assert (world.application.state, world.error) == ("RUNNING", "")


@pytest.mark.parametrize("after", ["never", "2m"])
def test_g1_a_driver_on_a_lost_node_is_reported_and_forced_out_only_on_request(world, after):
    world.start(ONE_RETRY, annotations=options(force_delete_after=after), executors=1)
    world.cluster.paused.add(KUBELET)
    lost = world.server.delete(world.driver, USER)

    world.run(60)
    assert world.application.condition("Waiting")["reason"] == "NodeLost"
    assert "its node may be lost" in world.error
    world.run(500)

    replaced = world.driver.uid != lost.uid
    assert (replaced, world.application.state) == (
        (True, "SUBMITTED") if after == "2m" else (False, "RUNNING")
    )


def test_g2_a_success_whose_pod_is_already_gone_waits_for_the_late_event(world):
    world.start(annotations=options(run_timeout="1m"))
    world.watch(Kind.POD).stalled = True
    world.finish()
    world.server.delete(world.driver, USER)
    world.server.compacted = len(world.server.changes)
    world.run(70)
    assert world.application.condition("Waiting")["reason"] == "DriverGone"

    world.soon(world.watch(Kind.POD).resume)
    world.run()

    assert world.application.state == "COMPLETED"


@pytest.mark.parametrize("state", ["FAILING", "FAILED"])
def test_g4_a_driver_that_ends_just_after_its_deadline_is_removed_and_changes_no_verdict(world, state):
    def end_first(_):
        if world.application.state == state and world.driver and world.driver.phase == "Running":
            world.finish()

    world.start(annotations={"ray-operator.dev/run-timeout": "20s"})
    world.server.admission.append(end_first)
    world.run(60)

    assert "Succeeded" in [each.new.phase for each in world.server.changes]
    assert (world.application.state, world.runs, world.kinds_left()) == ("FAILED", 1, [])
