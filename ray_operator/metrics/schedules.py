"""The ticks that started no run, from two versions of a schedule's stored status."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from ray_operator.controllers.schedule.timetable import parse_timetable
from ray_operator.engine.router import Entry
from ray_operator.metrics import measures
from ray_operator.metrics.measures import LabelSets, Samples
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.schedule import SCHEDULED, Schedule

_LATE, _FORBID = "Late", "Forbid"
# Counting takes a step for each tick, and an outage may have been long.
_MOST_TICKS = 1000


class ScheduleMetrics:
    def __init__(
        self, local_zone: str, serves: Callable[[str], bool], clock: Callable[[], float] = time.time
    ) -> None:
        self.totals = Samples()
        self._local_zone = local_zone
        self._serves = serves
        self._clock = clock
        self._namespaces = LabelSets()

    def schedule_changed(self, entry: Entry, schedule: Schedule) -> None:
        """Call it while the entry still holds the previous version."""
        if not self._serves(schedule.key.namespace):
            return
        namespace = self._namespaces.admit((schedule.key.namespace,))
        late, skipped = self._missed(entry.resource, schedule) if entry.resource else (0, 0)
        self.totals.add(measures.MISSED_TICKS, (*namespace, _LATE), late)
        self.totals.add(measures.MISSED_TICKS, (*namespace, _FORBID), skipped)

    def add_gauges(self, entries: Iterable[Entry], gauges: Samples) -> None:
        now = self._clock()
        for entry in entries:
            schedule: Schedule | None = entry.resource
            if schedule is None or entry.deleted or not self._serves(schedule.key.namespace):
                continue
            due = schedule.status.next_run
            if due and schedule.status.schedule_state == SCHEDULED and not schedule.suspended:
                namespace = self._namespaces.admit((schedule.key.namespace,))
                gauges.raise_to(measures.SCHEDULE_OVERDUE, namespace, now - due.timestamp())

    def _missed(self, previous: Schedule, schedule: Schedule) -> tuple[int, int]:
        before, after, rules = previous.status, schedule.status, schedule.rules
        # Ticks that an edit or a suspension dropped were not wanted.
        edited = before.observed_generation != after.observed_generation
        if edited or isinstance(rules, str) or not (before.next_run and after.next_run):
            return 0, 0
        tick, ticks = before.next_run.timestamp(), 0
        with suppress(InvalidApplicationError):
            timetable = parse_timetable(rules.schedule, rules.time_zone, self._local_zone)
            while tick < after.next_run.timestamp() and ticks <= _MOST_TICKS:
                tick, ticks = timetable.after(tick, tick), ticks + 1
        return (ticks - 1, int(before.last_run_uid == after.last_run_uid)) if ticks else (0, 0)
