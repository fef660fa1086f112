"""The state machine, as a table.

A run goes SUBMITTED, RUNNING, then SUCCEEDING or FAILING. Those two store the verdict before anything is
deleted, and the restart policy then picks a final state or PENDING_RERUN. Every way into SUBMITTED passes
one gate, which stays shut until nothing of an earlier run is left. A pass makes at most one transition,
and each is stored before the next, so a crash can lose no step.
"""

from ray_operator.model.status.fields import State

_SUBMIT = {State.SUBMITTED, State.SUBMISSION_FAILED, State.FAILED}
_FOLLOW = {State.RUNNING, State.UNKNOWN, State.SUCCEEDING, State.FAILING}
_INTERRUPT = {State.SUSPENDING, State.INVALIDATING}

TRANSITIONS: dict[State, set[State]] = {
    State.NEW: _SUBMIT | {State.SUSPENDED},
    State.SUBMITTED: _SUBMIT | _FOLLOW | _INTERRUPT,
    State.RUNNING: _FOLLOW | _INTERRUPT,
    State.UNKNOWN: _FOLLOW | _INTERRUPT,
    State.SUBMISSION_FAILED: _SUBMIT | _INTERRUPT,
    State.SUCCEEDING: {State.COMPLETED, State.PENDING_RERUN} | _INTERRUPT,
    State.FAILING: {State.FAILED, State.PENDING_RERUN} | _INTERRUPT,
    State.PENDING_RERUN: _SUBMIT | {State.SUSPENDING},
    State.INVALIDATING: {State.PENDING_RERUN},
    State.SUSPENDING: {State.SUSPENDED},
    State.SUSPENDED: {State.RESUMING},
    State.RESUMING: _SUBMIT | {State.SUSPENDING},
    State.COMPLETED: {State.INVALIDATING},
    State.FAILED: {State.INVALIDATING},
}

# In these no run exists, so an edit has nothing to invalidate: the next run simply uses it.
BETWEEN_RUNS = frozenset(
    {State.NEW, State.PENDING_RERUN, State.INVALIDATING, State.SUSPENDING, State.SUSPENDED, State.RESUMING}
)
FOLLOWING_DRIVER = frozenset({State.SUBMITTED, State.RUNNING, State.UNKNOWN})
RUN_ENDED = frozenset({State.SUCCEEDING, State.FAILING, State.COMPLETED, State.FAILED})
