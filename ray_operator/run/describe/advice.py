"""What a failure came of, and what to change, in the names that the kind gives its fields."""

import re
from typing import NamedTuple

from ray_operator.model import labels
from ray_operator.model.description import Problem
from ray_operator.model.logs.root_cause import Fault
from ray_operator.model.reasons import Reason
from ray_operator.model.spec.field_names import FieldNames
from ray_operator.model.status.fields import Failure, Shortage

_MEMORY_FAULTS = (Fault.HEAP, Fault.PYTHON_MEMORY)
_LEADING_FIELD = re.compile(r"(?:spec|metadata)(?:\.\w++|\[[^\]]*+\])++(?=: )")
_ACCOUNT = "spec.driver.serviceAccount"
# By fault or reason: the advice, and the fields that it names, as an application has them.
_ADVICE: dict[str, tuple[str, ...]] = {
    Fault.MAIN_CLASS: ("change {}, or the jar in {}", "spec.mainClass", "spec.mainApplicationFile"),
    Fault.MAIN_FILE: ("change {}", "spec.mainApplicationFile"),
    Fault.METASPACE: (
        "raise -XX:MaxMetaspaceSize or -XX:CompressedClassSpaceSize in {} or {}",
        *("spec.driver.javaOptions", "spec.executor.javaOptions"),
    ),
    Fault.THREADS: ("start fewer threads, or raise the node's limit of processes for a pod",),
    Fault.ARRAY_SIZE: ("split the data into smaller parts, as no heap allows a larger array",),
    Reason.DRIVER_FORBIDDEN: ("change {}, or give that account the permission", _ACCOUNT),
    Reason.SERVICE_ACCOUNT_MISSING: ("change {}, or create that account", _ACCOUNT),
    Reason.IMAGE_PULL_BACK_OFF: ("check {} and {}", "spec.image", "spec.imagePullSecrets"),
    Reason.FAILED_MOUNT: ("change {}, or create what they name", "spec.volumes"),
    Reason.START_TIMEOUT: (f"the annotation {labels.OURS}driver-start-timeout gives it longer",),
    Reason.EXECUTOR_TIMEOUT: (f"the annotation {labels.OURS}executor-timeout gives it longer",),
    Reason.STALLED: (f"the annotation {labels.OURS}stall-timeout says how long work may stand still",),
    Reason.RUN_TIMEOUT: (f"the annotation {labels.OURS}run-timeout gives it longer",),
}


class Advice(NamedTuple):
    text: str = ""
    # The field to change, if there is one.
    field: str = ""


def is_the_cause(failure: Failure, reason: str) -> bool:
    """Whether the exception in the log is why the run failed. A driver that is stopped logs some too."""
    if reason == Reason.OUT_OF_MEMORY:
        return failure.fault in _MEMORY_FAULTS
    return reason in (Reason.DRIVER_ERROR, Reason.DRIVER_FORBIDDEN)


def advice_on(fields: FieldNames, reason: str, fault: str = "", shortage: Shortage | None = None) -> Advice:
    """For the reason of a failure or a wait. There is none if the kind lacks a field that it would name."""
    template, *paths = _ADVICE.get(fault) or _ADVICE.get(reason) or ("",)
    if shortage:
        template, paths = "raise {}", [shortage.field]
    if not all(map(fields.has, paths)):
        return Advice()
    names = [fields.name(each) for each in paths]
    return Advice(template.format(*names), *names[:1])


def refused_field(problem: Problem | None) -> str:
    """The refusal of a spec needs no advice, as it starts with the field to change."""
    named = problem and _LEADING_FIELD.match(problem.message)
    return named[0] if named else ""
