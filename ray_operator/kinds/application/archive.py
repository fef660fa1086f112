"""Keeps a driver until its log is in the archive."""

from typing import TYPE_CHECKING

from ray_operator.engine.effects import Effect, Task, require
from ray_operator.kinds.application.observed import ArchiveBegun
from ray_operator.model.durations import format_duration
from ray_operator.model.pods.records import Record
from ray_operator.model.status.fields import Archived
from ray_operator.model.tasks import ARCHIVE, Archive
from ray_operator.run.teardown import kept_executors

if TYPE_CHECKING:
    from ray_operator.kinds.application.step import ApplicationStep

_KEPT_ARCHIVES = 10
# The archiver gives up by itself. This is only for the case that its answer is lost.
_ANSWER_SLACK = 15.0


def is_archived(step: "ApplicationStep", run_number: int, driver: Record | None) -> bool:
    """Whether the run's driver may go. If not, the archiving is started or waited for."""
    if not step.settings.archive_url or run_number > step.status.run_number:
        return True
    if any(each.run_number == run_number for each in step.status.archives):
        return True
    began_at, news = step.observed.archives.get(run_number, (0.0, None))
    if news is None:
        if (change := f"archive run {run_number}") not in step.changes:
            executors = tuple(kept_executors(step.objects, driver)) if driver else ()
            request = Archive(step.resource, run_number, driver, step.settings.archive_timeout, executors)
            step.do(_begin_archive(request), change)
    elif step.due(began_at + step.settings.archive_timeout + _ANSWER_SLACK, "give up on the archive"):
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


def note_finished_archives(step: "ApplicationStep") -> None:
    for number, (_, news) in step.observed.archives.items():
        if news.result and not any(each.run_number == number for each in step.status.archives):
            _note(step, news.result)


def _note(step: "ApplicationStep", result: Archived) -> None:
    archives = sorted((*step.status.archives, result), key=lambda each: each.run_number)
    step.update(archives=tuple(archives[-_KEPT_ARCHIVES:]))
    if result.problem:
        step.announce(
            "ArchiveFailed", f"Run {result.run_number} is not fully archived: {result.problem}", warning=True
        )
