"""G9: memory is a cache. Whatever is killed, each attempt has one driver and nothing is left."""

import os
import signal
import threading

import psutil
import pytest

from ray_operator.model.kinds import Kind
from tests.support.operators import shard_pids
from tests.support.scene import on_failure

NAMES = [f"job{number}" for number in range(6)]


def dedicated_pids(scene):
    return [each["pid"] for each in scene.actors() if each["placement"] == "dedicated"]


def pool_processes(scene):
    return [psutil.Process(pid) for pid in dedicated_pids(scene)]


@pytest.fixture
def scene(scene_with):
    """Two applications are dedicated and the rest are packed, all in the first of two attempts."""
    scene = scene_with(dedicated_actors=2)
    for name in NAMES:
        scene.submit(name, spec=on_failure(), run_time=["forever", "500ms"])
    for name in NAMES:
        scene.running(name)
    scene.wait(lambda: len(pool_processes(scene)) == 2, "the pool to be full")
    return scene


def fail_first_attempts(scene):
    for name in NAMES:
        scene.end(name, exit_code=1)


def assert_one_driver_for_each_attempt(scene):
    for name in NAMES:
        assert scene.cleaned(name=name)["executionAttempts"] == 2
        assert scene.runs(name) == [1, 2]
    assert scene.objects(kinds=(Kind.POD, Kind.SERVICE, Kind.INGRESS)) == [
        f"Pod/{name}-driver" for name in NAMES
    ]


def test_g9_killing_an_applications_actor(scene):
    for process in pool_processes(scene):
        process.kill()
    fail_first_attempts(scene)

    assert_one_driver_for_each_attempt(scene)
    assert any("The actor died; starting another" in scene.logs(name) for name in NAMES)


def test_g9_killing_a_nodes_pool_takes_its_processes_along_and_others_follow(scene):
    old = pool_processes(scene)
    (pool,) = scene.operator.processes_named("ray::NodePool")

    pool.kill()

    assert psutil.wait_procs(old, timeout=30)[1] == []
    scene.wait(lambda: len({*dedicated_pids(scene)} - {each.pid for each in old}) == 2, "new processes")
    fail_first_attempts(scene)
    assert_one_driver_for_each_attempt(scene)


def test_g9_killing_the_shards_takes_their_dedicated_actors_along(scene):
    children = pool_processes(scene)
    pids = shard_pids(scene.operator)
    assert len(pids) == len(children) == 2

    for pid in pids.values():
        os.kill(pid, signal.SIGKILL)

    assert psutil.wait_procs(children, timeout=30)[1] == []
    fail_first_attempts(scene)
    assert_one_driver_for_each_attempt(scene)


def test_g9_killing_the_shards_as_the_drivers_fail(scene):
    fail_first_attempts(scene)
    for pid in shard_pids(scene.operator).values():
        os.kill(pid, signal.SIGKILL)

    assert_one_driver_for_each_attempt(scene)
    scene.wait(lambda: len(scene.operator.processes_named("ray::Dedicated")) <= 2, "the limit to hold")


def test_g9_killing_the_whole_operator_between_a_driver_and_its_record(scene):
    killed = threading.Event()

    def kill(_):
        scene.operator.kill(descendants=False)
        scene.wait(lambda: not scene.operator.processes(), "Ray to die with the operator")
        killed.set()

    with scene.proxy.after_write(kill, verb="create", resource="pods", namespace=scene.namespace):
        fail_first_attempts(scene)
        scene.wait(killed.is_set, "the kill")
    (old_folder,) = scene.operator.log.parent.glob("ray-op-*")
    assert old_folder.stat().st_mode & 0o077 == 0, "other users could replace Ray's sockets (G14)"
    scene.operator.start()

    assert_one_driver_for_each_attempt(scene)
    assert not old_folder.exists()
