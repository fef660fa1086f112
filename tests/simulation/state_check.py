"""Fails a simulation in which `decide`, or an effect's own code, changes the actor's state.

To check every test that runs actors: pytest -p tests.simulation.state_check tests/kinds
"""

import io
import pickle
from contextlib import contextmanager
from unittest import mock

import pytest

from ray_operator.engine.actor import Actor
from ray_operator.run.settings import RunSettings


class _Snapshot(pickle.Pickler):
    def persistent_id(self, value):
        # Settings and functions are no state, and not all of them can be pickled.
        is_constant = isinstance(value, RunSettings) or (callable(value) and not isinstance(value, type))
        return "constant" if is_constant else None


def _state_of(observed):
    """By attribute."""
    slots = (name for each in type(observed).__mro__ for name in getattr(each, "__slots__", ()))
    state = {}
    for name in (*slots, *getattr(observed, "__dict__", ())):
        snapshot = _Snapshot(buffer := io.BytesIO())
        # With no memo, the bytes depend on values alone, and not on which objects are shared.
        snapshot.fast = True
        snapshot.dump(getattr(observed, name, None))
        state[name] = buffer.getvalue()
    return state


class StateCheck:
    def __init__(self):
        self.violations = set()
        # The names of the functions that were watched.
        self.checked = set()

    @contextmanager
    def unchanged(self, observed, culprit):
        before = _state_of(observed)
        try:
            yield
        finally:
            self.checked.add(culprit)
            changed = {name for name, _ in before.items() ^ _state_of(observed).items()}
            self.violations |= {f"{culprit} changed {type(observed).__name__}.{name}" for name in changed}

    def watched(self, observed, effect):
        result = None
        while True:
            with self.unchanged(observed, effect.__qualname__):
                try:
                    step = effect.send(result)
                except StopIteration as end:
                    return end.value
            result = yield step


@contextmanager
def checking_state():
    check, construct, perform = StateCheck(), Actor.__init__, Actor._perform

    def checked_init(actor, controller, *arguments):
        def decide(observed, now):
            with check.unchanged(observed, f"decide of {controller.kind}"):
                return controller.decide(observed, now)

        construct(actor, controller, *arguments)
        actor._decide = decide

    def checked_perform(actor, effect):
        return perform(actor, check.watched(actor._observed, effect))

    with mock.patch.multiple(Actor, __init__=checked_init, _perform=checked_perform):
        yield check


@pytest.fixture(autouse=True)
def only_absorb_changes_state():
    with checking_state() as check:
        yield check
    assert not check.violations
