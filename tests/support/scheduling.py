"""Which tests share a worker under xdist, and in what order they run.

Tests that wait for servers are at the front of the queue, and those that only compute at the back. The last
worker takes from the back, at a low priority, so it fills the others' waits and starts no control plane.
"""

import inspect
import os

import pytest
from xdist.scheduler import LoadGroupScheduling

# The long groups start early, or one worker would still run one long after the others are done.
FIRST = ("own-planes", "usual-operator", "dedicated", "packed", "e2e/test_leadership", "e2e/test_ray_cluster")
LAST = ("application/test_unwatched", "connect/test_servers", "simulation/test_guarantees")
# With fewer, the tests that wait could not spare one.
WORKERS_WITH_A_FILLER = 5


def is_filler(worker):
    count = worker["workercount"]
    return count >= WORKERS_WITH_A_FILLER and worker["workerid"] == f"gw{count - 1}"


class FromBothEnds(LoadGroupScheduling):
    def _assign_work_unit(self, node):
        if is_filler(node.workerinput):
            self.workqueue.move_to_end(next(reversed(self.workqueue)), last=False)
        super()._assign_work_unit(node)


def pytest_xdist_make_scheduler(config, log):
    return FromBothEnds(config, log) if config.getvalue("dist") == "loadgroup" else None


def pytest_configure(config):
    if worker := getattr(config, "workerinput", None):
        # Its servers inherit this. Their many timers then interrupt no work, which halves context switches.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        os.nice(5 if is_filler(worker) else 0)


def group_of(item):
    return item.get_closest_marker("xdist_group").args[0]


def default_group(item):
    folder = item.path.parent.name
    if "bare_plane" in item.fixturenames or item.path.stem == "test_demo":
        return "own-planes"
    if folder == "e2e" and "scene" in item.fixturenames and not hasattr(item.module, "scene"):
        return "usual-operator"
    return f"{folder}/{item.path.stem}"


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Keeps tests that can share an operator or other fixtures on one worker, unless they name a group."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(default_group(item)))
    yield
    rank = {group: position for position, group in enumerate(FIRST, -len(FIRST))}
    rank |= {group: position for position, group in enumerate(LAST, 1)}
    with_plane = {group_of(item) for item in items if "control_plane" in item.fixturenames}
    with_server = {group_of(item) for item in items if item.get_closest_marker("server")}

    def position(item):
        group = group_of(item)
        lateness = item.path.parent.name != "e2e", group not in with_plane, group not in with_server
        # Last in its group, a test that changes the operator's settings costs one restart instead of two.
        restarts = "scene_with" in inspect.signature(item.function).parameters
        return rank.get(group, 0), "bare_plane" in item.fixturenames, lateness, group, restarts

    items.sort(key=position)
