import gc
import platform
import subprocess
import sys
import weakref
from types import SimpleNamespace

import pytest

from ray_operator.runtime import heap


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture
def clock(monkeypatch):
    """The automatic collector is off, so that only the heap's own tidying frees a cycle."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(heap, "time", SimpleNamespace(monotonic=lambda: clock.now))
    gc.disable()
    yield clock
    gc.enable()
    gc.unfreeze()


@pytest.mark.parametrize(("takes", "interval"), [(0.001, 30), (0.2, 200)])
def test_garbage_goes_at_an_interval_that_grows_with_the_cost_of_tidying(clock, takes, interval):
    tidied = heap.Heap()
    first = weakref.finalize(Cycle(), lambda: setattr(clock, "now", clock.now + takes))
    clock.now = 30
    tidied.tidy_if_due()
    assert not first.alive

    second = weakref.ref(Cycle())
    clock.now = 30 + interval - 1
    tidied.tidy_if_due()
    assert second() is not None
    clock.now = 30 + interval + 1
    tidied.tidy_if_due()
    assert second() is None


_BUFFERS = """
import psutil
from ray_operator.runtime import heap

def heap_size():
    return sum(each.size for each in psutil.Process().memory_maps() if each.path == "[heap]")

# Freeing this would make glibc take smaller buffers from the heap.
bytes(4 << 20)
heap.prepare()
before = heap_size()
buffers = [bytes(256 << 10) for _ in range(100)]
print(heap_size() - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it is about glibc's allocator")
def test_large_buffers_do_not_extend_the_heap():
    assert int(subprocess.check_output([sys.executable, "-c", _BUFFERS])) < 1 << 20
