"""Which tests share a worker under xdist, and in what order they run."""

import pytest

# These start first, or one worker would still run one long after the others are done.
SLOWEST_GROUPS = (
    "packed",
    "dedicated",
    "benchmarks",
    "test_leadership",
    "parity",
    "test_demo",
    "simulation",
)
# Their files each take long, and share nothing but the worker's control plane.
SPLIT_FOLDERS = ("e2e", "sandbox")


def group_of(item):
    return item.get_closest_marker("xdist_group").args[0]


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Keeps a folder's or a file's tests on one worker, unless they name a group, so they share fixtures."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            folder = item.path.parent.name
            item.add_marker(pytest.mark.xdist_group(item.path.stem if folder in SPLIT_FOLDERS else folder))
    yield
    rank = {group: position for position, group in enumerate(SLOWEST_GROUPS)}

    def position(item):
        # Tests that wait for servers go before those that only compute, which fill the gaps at the end.
        return rank.get(group_of(item), len(rank) + (item.path.parent.name not in SPLIT_FOLDERS))

    items.sort(key=position)
