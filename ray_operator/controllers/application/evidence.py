"""What must outlive a driver pod: the end of a failed log in status, and the whole log in the archive."""

import msgspec

from ray_operator.controllers.application.observed import ObservedApplication
from ray_operator.controllers.application.progress import ArchiveBegun, LastWordsRead, LogRequested
from ray_operator.controllers.application.step import ApplicationStep
from ray_operator.core.effects import Effect, Task, require
from ray_operator.core.last_words import Written, read_last_words
from ray_operator.core.teardown import kept_executors
from ray_operator.model.application import Application
from ray_operator.model.durations import format_duration
from ray_operator.model.policy import layers_of
from ray_operator.model.records import Record
from ray_operator.model.root_cause import RootCause
from ray_operator.model.status import Archived, Failure, State
from ray_operator.model.tasks import ARCHIVE, Archive
from ray_operator.spark.inputs import digest_of

_KEPT_ARCHIVES = 10
# The archiver gives up by itself. This is only for the case that its answer is lost.
_ANSWER_SLACK = 15.0
# The final status waits for the log, and the node may be lost.
_LOG_TRIES = 3
# The exit codes of SIGKILL and SIGTERM.
_KILLED = (137, 143)


def has_log_tail(step: ApplicationStep) -> bool:
    """Whether the failed driver's last words are known, and kept in status. If not, they are read first."""
    driver, status = step.driver() or step.recorded(step.objects.departed_driver), step.status
    if not driver or driver.phase == "Pending":
        return True
    lines = step.policy.log_tail_lines
    is_stored = status.last_failure is not None and status.last_failure.run_number == status.run_number
    if status.state is State.FAILING and (is_stored or not lines):
        return True
    number, words = step.observed.evidence.last_words
    if words is None or number != status.run_number:
        step.do(_read_last_words(step.observed, step.application, driver, lines))
        return False
    if lines:
        # A driver that a signal ended did not die of an exception, whatever it had logged.
        killed = driver.ending is not None and driver.ending.exit_code in _KILLED
        cause = (not killed and words.cause) or RootCause("")
        failure = Failure(
            run_number=number,
            termination_message=words.termination_message,
            log_tail=words.log_tail,
            exception=cause.exception,
            stack_trace="\n".join(cause.lines),
            fault=cause.fault.value if cause.fault else "",
        )
        step.update(last_failure=failure)
    return True


def root_cause_of(step: ApplicationStep) -> RootCause | None:
    """For the verdict, once `has_log_tail` is true. Its text is redacted, or empty if none may be kept."""
    number, words = step.observed.evidence.last_words
    return words.cause if words and number == step.status.run_number else None


def _read_last_words(
    observed: ObservedApplication, application: Application, driver: Record, lines: int
) -> Effect[LastWordsRead]:
    status, policies = application.status, observed.spark_policies
    unchanged = driver.details.spec_hash == application.spec_hash and (
        not status.policies or status.policies.digest == digest_of(policies)
    )
    written = Written([msgspec.json.decode(application.spec), *layers_of(policies)], unchanged)
    yield LogRequested()
    insist = observed.evidence.log_tries < _LOG_TRIES
    words = yield from read_last_words(observed, driver, lines, written, insist)
    return LastWordsRead(status.run_number, words)


def is_archived(step: ApplicationStep, run_number: int, driver: Record | None) -> bool:
    """Whether the run's driver may go. If not, the archiving is started or waited for."""
    if not step.policy.archive or run_number > step.status.run_number:
        return True
    if any(each.run_number == run_number for each in step.status.archives):
        return True
    began_at, news = step.observed.evidence.archives.get(run_number, (0.0, None))
    if news is None:
        if (change := f"archive run {run_number}") not in step.changes:
            executors = tuple(kept_executors(step.objects, driver)) if driver else ()
            request = Archive(step.application, run_number, driver, step.policy.archive_timeout, executors)
            step.do(_begin_archive(request), change)
    elif step.due(began_at + step.policy.archive_timeout + _ANSWER_SLACK, "give up on the archive"):
        problem = f"no answer in {format_duration(step.now - began_at)}"
        _note(step, Archived(run_number=run_number, problem=problem))
        return True
    elif news.problem:
        stored = step.stored_wait
        if not step.waiting and not (stored and stored.reason == "ArchiveUnavailable"):
            step.announce(
                "ArchiveDelayed", f"The driver stays while archiving fails: {news.problem}", warning=True
            )
        step.wait_for("ArchiveUnavailable", f"the driver stays while archiving fails: {news.problem}")
    else:
        step.wait_for("Archive", "waiting for the driver's log to be archived")
    return False


def _begin_archive(request: Archive) -> Effect[ArchiveBegun]:
    yield from require(Task(ARCHIVE, request))
    return ArchiveBegun(request.run_number)


def note_finished_archives(step: ApplicationStep) -> None:
    for number, (_, news) in step.observed.evidence.archives.items():
        if news.result and not any(each.run_number == number for each in step.status.archives):
            _note(step, news.result)


def _note(step: ApplicationStep, result: Archived) -> None:
    archives = sorted((*step.status.archives, result), key=lambda each: each.run_number)
    step.update(archives=tuple(archives[-_KEPT_ARCHIVES:]))
    if result.problem:
        step.announce(
            "ArchiveFailed", f"Run {result.run_number} is not fully archived: {result.problem}", warning=True
        )
