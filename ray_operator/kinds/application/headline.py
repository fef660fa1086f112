"""The first thing to say of a failed attempt, and what to change. Pure, and from the stored verdict alone."""

import re
from typing import NamedTuple

from ray_operator.model import labels
from ray_operator.model.logs.root_cause import Fault
from ray_operator.model.reasons import CAUSES, DISRUPTIONS, Reason, as_failure
from ray_operator.model.spec.field_names import APPLICATION_FIELDS
from ray_operator.model.status.fields import Attempt, Failure, Status
from ray_operator.model.status.migration import FAILED_STATES
from ray_operator.run.describe.advice import Advice, advice_on, is_the_cause

# What the last column of `list` holds.
_LINE = 100
_PACKAGE = re.compile(r"^(?:[a-z_]\w*+\.)++(?=[A-Z_][\w$]*+(?::|$))")
# The API server's refusal names the account only after what a table has room for.
_BEFORE_THE_ACCOUNT = re.compile(r'^.*? is forbidden: User "system:serviceaccount:[^:"]*+:')
# One field mends these, so a table names it too.
_ONE_FIELD = (Fault.MAIN_CLASS, Fault.MAIN_FILE, Reason.DRIVER_FORBIDDEN, Reason.SERVICE_ACCOUNT_MISSING)


class Headline(NamedTuple):
    attempt: int
    reason: str
    # The root exception if that is what ended the attempt, and otherwise the attempt's message.
    text: str
    advice: Advice
    # Both, for a table.
    line: str


def headline_of(status: Status) -> Headline | None:
    """Of the latest attempt that failed, unless one has succeeded since."""
    if (attempt := _unmended(status)) is None:
        return None
    reason, failure = as_failure(attempt.cause), status.last_failure
    if not (failure and failure.run_number == attempt.number and is_the_cause(failure, reason)):
        failure = Failure(run_number=attempt.number)
    advice, brief = _advice(status, attempt, failure.fault)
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


def _advice(status: Status, attempt: Attempt, fault: str) -> tuple[Advice, str]:
    """With its short form for a table. An attempt that the operator repeats by itself needs none."""
    if attempt.recovery:
        return Advice(), ""
    if attempt.cause in DISRUPTIONS:
        return Advice(f"the annotation {labels.OURS}disruption-retries has such a run repeated"), ""
    if attempt.shortage is None:
        advice = advice_on(APPLICATION_FIELDS, as_failure(attempt.cause), fault)
        return (
            advice,
            f"; change {advice.field}" if fault in _ONE_FIELD or attempt.cause in _ONE_FIELD else "",
        )
    field = attempt.shortage.field
    # A retry with more memory was due, and none could be added. Only the user raises Python's limit.
    if attempt.remedy and not field.startswith("spec.sparkConf"):
        words = f"make the job need less memory, or lift the cap on {field}"
        return Advice(words, field), "; its memory is capped"
    if failed := sizes_that_failed(status):
        sizes = " and ".join(f"spec.{name} above {size}" for name, size in failed.items())
        words = f"raise {sizes}, which was not enough"
    elif attempt.remedy or status.recovery:
        words = f"raise {field}"
    else:
        words = f"raise {field}, or set {labels.OURS}oom-retries"
    return Advice(words, field), f"; raise {field}"


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."
