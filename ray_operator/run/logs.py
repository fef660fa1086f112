"""The end of a failed driver's log and its root exception, for the verdict and for status."""

import msgspec

from ray_operator.core.effects import Effect
from ray_operator.core.last_words import LastWords, Written, read_last_words
from ray_operator.model.policy import layers_of
from ray_operator.model.records import Record
from ray_operator.model.root_cause import RootCause
from ray_operator.model.status import Failure
from ray_operator.model.workload import Workload
from ray_operator.run.facts import LastWordsRead, LogRequested
from ray_operator.run.observed import ObservedRun
from ray_operator.run.step import RunStep
from ray_operator.spark.inputs import digest_of

# The final status waits for the log, and the node may be lost.
_LOG_TRIES = 3


def has_read_log(step: RunStep) -> bool:
    """Whether the log of the recorded driver has been read, if it has one. If not, that is done first."""
    driver = step.last_driver()
    if not driver or driver.phase == "Pending" or _words_of(step):
        return True
    step.do(_read_last_words(step.observed, step.resource, driver, step.policy.log_tail_lines))
    return False


def root_cause_of(step: RunStep) -> RootCause | None:
    """Its text is redacted, or empty if none may be kept."""
    return words.cause if (words := _words_of(step)) else None


def logged_failure(step: RunStep) -> Failure | None:
    """None if the log was not read, or none of it may be kept."""
    words, driver = _words_of(step), step.last_driver()
    if not (words and step.policy.log_tail_lines):
        return None
    # A driver that a signal ended did not die of an exception, whatever it had logged.
    killed = driver and driver.ending and driver.ending.signalled
    cause = (not killed and words.cause) or RootCause("")
    return Failure(
        run_number=step.status.run_number,
        termination_message=words.termination_message,
        log_tail=words.log_tail,
        exception=cause.exception,
        stack_trace="\n".join(cause.lines),
        fault=cause.fault.value if cause.fault else "",
    )


def _words_of(step: RunStep) -> LastWords | None:
    number, words = step.observed.evidence.last_words
    return words if number == step.status.run_number else None


def _read_last_words(
    observed: ObservedRun, resource: Workload, driver: Record, lines: int
) -> Effect[LastWordsRead]:
    status, policies = resource.status, observed.spark_policies
    unchanged = driver.details.spec_hash == resource.spec_hash and (
        not status.policies or status.policies.digest == digest_of(policies)
    )
    written = Written([msgspec.json.decode(resource.spec), *layers_of(policies)], unchanged)
    yield LogRequested()
    insist = observed.evidence.log_tries < _LOG_TRIES
    words = yield from read_last_words(observed, driver, lines, written, insist)
    return LastWordsRead(status.run_number, words)
