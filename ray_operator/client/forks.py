"""A forked child inherits a client's sockets and locks, but not the thread that serves them."""

import os
import weakref
from typing import Protocol


class _Renewable(Protocol):
    def renew(self) -> None:
        """Starts afresh. It runs in the child, while that has one thread."""


_live: weakref.WeakSet[_Renewable] = weakref.WeakSet()
_inherited: list[object] = []


def renew_after_fork(each: _Renewable) -> None:
    _live.add(each)


def _in_child() -> None:
    for each in list(_live):
        # The parent still uses these. Closing them, as the garbage collector would, ends its connections.
        _inherited.append(dict(vars(each)))
        each.renew()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_in_child)
