"""A forked child inherits a client's sockets and locks, but not the thread that serves them."""

import os
import weakref
from typing import Protocol


class _Renewable(Protocol):
    def renew(self) -> None:
        """Resets the object. Called in the child, before it has a second thread."""


_live: weakref.WeakSet[_Renewable] = weakref.WeakSet()
_inherited: list[object] = []


def renew_after_fork(each: _Renewable) -> None:
    _live.add(each)


def _in_child() -> None:
    for each in list(_live):
        # Keeps the inherited sockets from being collected, which would end the parent's connections.
        _inherited.append(dict(vars(each)))
        each.renew()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_in_child)
