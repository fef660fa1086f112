"""Gives a long-lived process's unused memory back to the system.

Left alone, the C heap's free gaps are touched one after the other and stay resident, and the shards' lazy
garbage collector keeps cycles for many minutes. Both look like a slow leak.
"""

import ctypes
import gc
import time

_SHORTEST_INTERVAL = 30.0
# A large heap takes longer to tidy, and so is tidied less often.
_MOST_SHARE_OF_TIME = 0.001

# Only glibc has malloc_trim, and this option of mallopt.
_libc = ctypes.CDLL(None)
_malloc_trim = getattr(_libc, "malloc_trim", None)
_M_MMAP_THRESHOLD, _LARGE = -3, 128 << 10


def prepare() -> None:
    """Call it once the imports are done."""
    # Objects made by imports never become garbage, so the collector can skip them.
    gc.freeze()
    if _malloc_trim:
        # TLS and each of Ray's calls take buffers of 256 KiB. Unless this limit is fixed, glibc raises it
        # above them, and then extends the heap whenever small objects have split the gaps that they left.
        _libc.mallopt(_M_MMAP_THRESHOLD, _LARGE)


def tidy() -> None:
    gc.collect()
    if _malloc_trim:
        _malloc_trim(ctypes.c_size_t(0))


class Heap:
    def __init__(self) -> None:
        prepare()
        self._due_at = time.monotonic() + _SHORTEST_INTERVAL

    def tidy_if_due(self) -> None:
        if time.monotonic() >= self._due_at:
            self.tidy()

    def tidy(self) -> None:
        began = time.monotonic()
        tidy()
        self._due_at = began + max(_SHORTEST_INTERVAL, (time.monotonic() - began) / _MOST_SHARE_OF_TIME)
