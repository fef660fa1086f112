"""Tells whether a run failed for lack of memory, of which, and what field gives more of it."""

from itertools import chain

import msgspec

from ray_operator.model.logs.root_cause import Fault, RootCause
from ray_operator.model.pods.exit_reasons import cause_of
from ray_operator.model.reasons import Reason
from ray_operator.model.status.fields import Shortage
from ray_operator.run.step import RunStep
from ray_operator.spark.policy.layers import layered

MEMORY = (Reason.OUT_OF_MEMORY, Reason.OUT_OF_HEAP)
# Spark holds each Python worker to this, if it is set, however much room the container has.
_PYTHON_LIMIT = "spark.executor.pyspark.memory"
PYTHON_LIMIT_FIELD = f"spec.sparkConf[{_PYTHON_LIMIT}]"

# An executor that ran out of memory earlier than this was survived, and something else failed the run.
_RECENT = 120.0
_NAMED_EXECUTORS = 3


def shortage_of(step: RunStep, cause: Reason, root: RootCause | None = None) -> Shortage | None:
    """`cause` is how the driver's pod ended, and `root` is what its log shows."""
    if cause in MEMORY:
        return _shortage(step, "driver", heap=cause is Reason.OUT_OF_HEAP)
    if cause is not Reason.ERROR:
        return None
    if root and root.fault in (Fault.HEAP, Fault.PYTHON_MEMORY):
        heap = root.fault is Fault.HEAP
        return _shortage(step, root.role, heap=heap, python=not heap)
    # Any other exception is the job's own, whatever executors it had survived.
    follows_a_loss = root is None or root.fault in (Fault.EXECUTOR_LOST, Fault.STOPPED_CONTEXT)
    return shortage_of_executors(step) if follows_a_loss else None


def shortage_of_executors(step: RunStep) -> Shortage | None:
    """The death of one fails others, as they fetch from it. So any recent one counts, not just the last."""
    status, objects = step.status, step.objects
    deaths = {e.name: (e.time.timestamp(), e.cause) for e in status.executor_failures if e.cause in MEMORY}
    # Status counts executors in batches, so it may lack the latest.
    for pod in chain(objects.departed_executors.values(), objects.executors.values()):
        if pod.ending and pod.submission_id == status.submission_id and (cause := cause_of(pod)) in MEMORY:
            deaths.setdefault(pod.name, (pod.ending.at or step.now, cause))
    driver = step.last_driver()
    ended = (driver.ending.at if driver and driver.ending else None) or step.now
    recent = sorted((at, name, why) for name, (at, why) in deaths.items() if ended - at <= _RECENT)
    if not recent:
        return None
    latest = recent[-1][2]
    names = tuple(name for _, name, why in recent if why == latest)[-_NAMED_EXECUTORS:]
    return _shortage(step, "executor", heap=latest == Reason.OUT_OF_HEAP, executors=names)


def describe_shortage(shortage: Shortage) -> str:
    names = shortage.executors
    who = f"executor{'s' * (len(names) > 1)} {', '.join(names)}" if names else "an executor"
    subject = f"{who} ran " if shortage.role == "executor" else ""
    return f"{subject}out of {'heap ' * shortage.heap}memory: raise {shortage.field}"


def _shortage(
    step: RunStep, role: str, *, heap: bool, python: bool = False, executors: tuple[str, ...] = ()
) -> Shortage:
    spec, _ = layered(msgspec.json.decode(step.resource.spec), step.observed.spark_policies)
    if heap:
        field = f"spec.{role}.memory"
    elif python and role == "executor" and _is_set(spec.get("sparkConf"), _PYTHON_LIMIT):
        field = PYTHON_LIMIT_FIELD
    else:
        # A memoryLimit is what the kernel enforces, whatever the overhead.
        field = f"spec.{role}.{'memoryLimit' if _is_set(spec.get(role), 'memoryLimit') else 'memoryOverhead'}"
    return Shortage(role=role, heap=heap, field=step.fields.name(field), executors=executors)


def _is_set(part: object, key: str) -> bool:
    # The spec may have been edited into anything since the run began.
    return isinstance(part, dict) and bool(part.get(key))
