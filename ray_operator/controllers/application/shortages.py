"""Tells whether a run failed for lack of memory, and of which."""

import re
from typing import NamedTuple

from ray_operator.model import causes
from ray_operator.model.status import Status
from ray_operator.spark.submission import Role

# An executor that ran out of memory earlier than this was survived, and something else failed the run.
_RECENT = 120.0
_FULL_HEAP = re.compile(
    r"OutOfMemoryError:? (Java heap space|GC overhead|Direct buffer|Cannot reserve|Not enough memory)"
    r"|SparkOutOfMemoryError|Not enough memory to build and broadcast"
)
# The driver's log quotes the errors of executors in lines like these.
_OF_A_TASK = re.compile(r"Lost task|Lost executor|Job aborted|TaskSetManager")
_ABORTED, _END_OF_ABORT = "Job aborted due to stage failure", "Driver stacktrace:"


class Shortage(NamedTuple):
    role: Role
    # Or else the container as a whole.
    heap: bool


def shortage_of(status: Status, log: str) -> Shortage | None:
    """`log` is the end of the driver's, and may be empty."""
    cause = status.attempt_history[-1].cause
    if cause in causes.MEMORY:
        return Shortage("driver", cause == causes.OUT_OF_HEAP)
    if cause not in (causes.ERROR, ""):
        return None
    last = status.executor_failures[-1] if status.executor_failures else None
    ended = status.termination_time
    recent = last and ended and (ended - last.time).total_seconds() <= _RECENT
    of_executors = (
        Shortage("executor", last.cause == causes.OUT_OF_HEAP)
        if last and recent and last.cause in causes.MEMORY
        else None
    )
    # When Spark gives a job up, it says what the last failure was.
    if "Lost task" in (aborted := _last_abort(log)):
        if _FULL_HEAP.search(aborted) or "exit code 52" in aborted:
            return Shortage("executor", True)
        return of_executors if "ExecutorLostFailure" in aborted else None
    if of_executors:
        return of_executors
    in_driver = any(_FULL_HEAP.search(line) and not _OF_A_TASK.search(line) for line in log.splitlines())
    return Shortage("driver", True) if in_driver and cause else None


def _last_abort(log: str) -> str:
    """Spark's whole message. It quotes the task's stack trace, where the error may be only a cause."""
    _, found, rest = log.rpartition(_ABORTED)
    end = _END_OF_ABORT if _END_OF_ABORT in rest else "\n"
    return rest.partition(end)[0] if found else ""
