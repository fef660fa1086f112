"""The first thing to say of a failed attempt, and what to change. Pure, and from the stored verdict alone."""

import re
from typing import NamedTuple

from ray_operator.model import labels
from ray_operator.model.reasons import CAUSES, DISRUPTIONS, Reason, as_failure
from ray_operator.model.root_cause import Fault
from ray_operator.model.status import Attempt, Failure, State, Status

FAILED_STATES = (State.FAILED, State.FAILING, State.SUBMISSION_FAILED)
# What the last column of `list` holds.
_LINE = 100
_PACKAGE = re.compile(r"^(?:[a-z_]\w*+\.)++(?=[A-Z_][\w$]*+(?::|$))")
# The API server's refusal names the account only after what a table has room for.
_BEFORE_THE_ACCOUNT = re.compile(r'^.*? is forbidden: User "system:serviceaccount:[^:"]*+:')
_ACCOUNT = "spec.driver.serviceAccount"
_MEMORY_FAULTS = (Fault.HEAP, Fault.PYTHON_MEMORY)
_FIELDS: dict[str, str] = {
    Fault.MAIN_CLASS: "spec.mainClass",
    Fault.MAIN_FILE: "spec.mainApplicationFile",
    Reason.DRIVER_FORBIDDEN: _ACCOUNT,
    Reason.SERVICE_ACCOUNT_MISSING: _ACCOUNT,
}
_ADVICE: dict[str, str] = {
    Fault.MAIN_CLASS: "change spec.mainClass, or the jar in spec.mainApplicationFile",
    Fault.MAIN_FILE: "change spec.mainApplicationFile",
    Fault.METASPACE: "raise -XX:MaxMetaspaceSize or -XX:CompressedClassSpaceSize in javaOptions",
    Fault.THREADS: "start fewer threads, or raise the node's limit of processes for a pod",
    Fault.ARRAY_SIZE: "split the data into smaller parts, as no heap allows a larger array",
    Reason.DRIVER_FORBIDDEN: f"change {_ACCOUNT}, or give that account the permission",
    Reason.SERVICE_ACCOUNT_MISSING: f"change {_ACCOUNT}, or create that account",
    Reason.IMAGE_PULL_BACK_OFF: "check spec.image and spec.imagePullSecrets",
    Reason.FAILED_MOUNT: "change spec.volumes, or create what they name",
    Reason.START_TIMEOUT: f"the annotation {labels.OURS}driver-start-timeout gives it longer",
    Reason.EXECUTOR_TIMEOUT: f"the annotation {labels.OURS}executor-timeout gives it longer",
    Reason.RUN_TIMEOUT: f"the annotation {labels.OURS}run-timeout gives it longer",
    **dict.fromkeys(DISRUPTIONS, f"the annotation {labels.OURS}disruption-retries has such a run repeated"),
}


class Headline(NamedTuple):
    attempt: int
    reason: str
    # The root exception if that is what ended the attempt, and otherwise the attempt's message.
    text: str
    # The field or option to change, if there is one.
    advice: str
    # Both, for a table.
    line: str


def headline_of(status: Status) -> Headline | None:
    """Of the latest attempt that failed, unless one has succeeded since."""
    if (attempt := _unmended(status)) is None:
        return None
    reason, failure = as_failure(attempt.cause), status.last_failure
    if not (failure and failure.run_number == attempt.number and _is_the_cause(failure, reason)):
        failure = Failure(run_number=attempt.number)
    key = failure.fault if failure.fault in _ADVICE else reason
    if attempt.shortage and _is_capped(attempt):
        advice = f"make the job need less memory, or lift the cap on {attempt.shortage.field}"
        brief = "; its memory is capped"
    elif attempt.shortage:
        advice, brief = _more_memory(status, attempt), f"; raise {attempt.shortage.field}"
    else:
        advice, brief = _ADVICE.get(key, ""), f"; change {_FIELDS[key]}" if key in _FIELDS else ""
    if attempt.recovery:
        advice = brief = ""
    is_current = status.state in FAILED_STATES and attempt.number == status.run_number
    # An attempt's own message is cut shorter.
    message = (is_current and status.application_state.error_message) or attempt.message
    short = _BEFORE_THE_ACCOUNT.sub('service account "', _PACKAGE.sub("", failure.exception))
    if reason is Reason.SERVICE_ACCOUNT_MISSING:
        short = CAUSES[reason]
    line = _cut(short, _LINE - len(brief)) + brief if short else message
    return Headline(attempt.number, reason.value, failure.exception or message, advice, line)


def failure_line(status: Status) -> str:
    """In a state of failure, its headline for a table."""
    headline = headline_of(status) if status.state in FAILED_STATES else None
    return headline.line if headline and headline.attempt == status.run_number else ""


def sizes_that_failed(status: Status) -> dict[str, str]:
    """The learnt memory with which the last failed attempt ran out again, by field without `spec.`."""
    attempt = _unmended(status)
    if not (attempt and attempt.shortage and status.recovery) or attempt.recovery:
        return {}
    names = (attempt.shortage.field.removeprefix("spec."), f"{attempt.shortage.role}.memoryLimit")
    return {name: size for name, size in status.recovery.memory.items() if name in names}


def _unmended(status: Status) -> Attempt | None:
    ended = (each for each in reversed(status.attempt_history) if each.failed or each.outcome == "Succeeded")
    attempt = next(ended, None)
    return attempt if attempt and attempt.failed else None


def _is_the_cause(failure: Failure, reason: Reason) -> bool:
    """A driver that is stopped from outside logs exceptions too."""
    if reason is Reason.OUT_OF_MEMORY:
        return failure.fault in _MEMORY_FAULTS
    return reason in (Reason.DRIVER_ERROR, Reason.DRIVER_FORBIDDEN)


def _is_capped(attempt: Attempt) -> bool:
    """A retry with more memory was due, and none could be added. Only the user raises Python's limit."""
    sizes_the_pod = attempt.shortage is not None and not attempt.shortage.field.startswith("spec.sparkConf")
    return sizes_the_pod and bool(attempt.remedy) and not attempt.recovery


def _more_memory(status: Status, attempt: Attempt) -> str:
    assert attempt.shortage
    if failed := sizes_that_failed(status):
        sizes = " and ".join(f"spec.{name} above {size}" for name, size in failed.items())
        return f"raise {sizes}, which was not enough"
    advice = f"raise {attempt.shortage.field}"
    return advice if attempt.remedy or status.recovery else f"{advice}, or set {labels.OURS}oom-retries"


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."
