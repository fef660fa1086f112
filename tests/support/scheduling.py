"""Which tests share a worker under xdist, and in what order they run."""

import inspect

import pytest

# These start first, or one worker would still run one long after the others are done.
SLOWEST_GROUPS = (
    "own-planes",
    "usual-operator",
    "dedicated",
    "packed",
    "test_leadership",
    "test_ray_cluster",
)
# Their files each take long, and share nothing but the worker's control plane.
SPLIT_FOLDERS = ("e2e", "sandbox")
SIMULATED_FOLDERS = ("simulation", "application", "connect")


def group_of(item):
    return item.get_closest_marker("xdist_group").args[0]


def default_group(item):
    folder = item.path.parent.name
    if "bare_plane" in item.fixturenames or item.path.stem == "test_demo" or folder in SIMULATED_FOLDERS:
        # Together they keep one worker busy, which is spared the shared control plane.
        return "own-planes"
    if folder == "e2e" and "scene" in item.fixturenames and not hasattr(item.module, "scene"):
        return "usual-operator"
    return item.path.stem if folder in SPLIT_FOLDERS else folder


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Keeps tests that can share an operator or other fixtures on one worker, unless they name a group."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(default_group(item)))
    yield
    rank = {group: position for position, group in enumerate(SLOWEST_GROUPS)}
    with_plane = {group_of(item) for item in items if "control_plane" in item.fixturenames}

    def position(item):
        group = group_of(item)
        # Tests that wait for servers go before those that only compute, which fill the gaps at the end.
        lateness = (item.path.parent.name not in SPLIT_FOLDERS) + (group not in with_plane)
        slowness = rank.get(group, len(rank) + lateness)
        # Last in its group, a test that changes the operator's settings costs one restart instead of two.
        return slowness, group, "scene_with" in inspect.signature(item.function).parameters

    items.sort(key=position)
