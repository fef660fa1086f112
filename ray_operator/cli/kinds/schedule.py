"""A ScheduledSparkApplication in a table, and why it does or does not start runs."""

import time
from contextlib import suppress

from ray_operator.cli.kinds.application import ApplicationItem
from ray_operator.cli.kinds.item import Explained, Item, age
from ray_operator.client.changes import list_objects
from ray_operator.client.errors import ForbiddenError
from ray_operator.client.explanation import in_sections, stamp
from ray_operator.client.objects import Objects
from ray_operator.client.problems import Problem
from ray_operator.client.schedules import NEW, SUSPENDED, schedule_problem, schedule_state
from ray_operator.kube.watch import Query
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.model.schedule import FAILED_VALIDATION, SCHEDULED, owning_schedule, schedule_from

_SHOWN_RUNS = 10


class ScheduleItem(Item):
    KIND = Kind.SCHEDULE
    STATES = (NEW, SCHEDULED, SUSPENDED, FAILED_VALIDATION)
    COLUMNS = ("SCHEDULE", "LAST", "NEXT")

    def __init__(self, json: bytes) -> None:
        super().__init__(json)
        self._schedule = schedule_from(self.wire)
        self._status = self._schedule.status

    @property
    def state(self) -> str:
        return schedule_state(self._schedule)

    @property
    def message(self) -> str:
        return self._status.reason

    @property
    def changed_at(self) -> float:
        return self._status.last_run.timestamp() if self._status.last_run else self.created_at

    def problem(self, now: float) -> Problem | None:
        return schedule_problem(self._schedule, self.created_at, now)

    def cells(self, now: float) -> tuple[str, ...]:
        last, due = self._status.last_run, self._status.next_run
        return (
            self._times(),
            f"{age(now - last.timestamp())} ago" if last else "-",
            f"in {age(due.timestamp() - now)}" if due and self.state == SCHEDULED else "-",
        )

    async def explain(self, objects: Objects) -> Explained:
        now, runs = time.time(), await self._runs(objects)
        problem, why, upcoming = self.problem(now), self._why(), self._next()
        recent = [
            {"name": run.metadata.name, "state": run.state, "message": run.message} for run in runs or ()
        ]
        lines = [f"{each['name']}  {each['state']}  {each['message']}".rstrip() for each in recent]
        sections = {
            "Schedule": [str(self)],
            "State": [f"{self.state}: {why}"],
            "Times": [self._times()],
            "Blocked by": [problem.message if problem else "nothing"],
            "Next": [upcoming],
            "Runs": lines or ["you may not list them" if runs is None else "none"],
        }
        data = {
            "namespace": self.metadata.namespace,
            "name": self.metadata.name,
            "state": self.state,
            "why": why,
            "blockedBy": [problem.message] if problem else [],
            "next": [upcoming],
            "runs": recent,
        }
        return Explained(in_sections(sections), data)

    def _times(self) -> str:
        rules = self._schedule.rules
        return "-" if isinstance(rules, str) else f"{rules.schedule} {rules.time_zone}".strip()

    def _why(self) -> str:
        if self._schedule.manager:
            return f"spec.template.managedBy leaves it to {self._schedule.manager}"
        if self.state == SUSPENDED:
            return "spec.suspend is true"
        if self._status.observed_generation not in (0, self.metadata.generation):
            return "no operator has answered the last change of the spec"
        return (
            "no operator has written a status"
            if self.state == NEW
            else self.message or "it waits for its time"
        )

    def _next(self) -> str:
        rules, due = self._schedule.rules, self._status.next_run
        if self._schedule.manager:
            return "no run from this operator"
        if self.state == SUSPENDED:
            return "no run on the clock until it is resumed; then one at once, if a time was missed"
        if self.state == FAILED_VALIDATION or isinstance(rules, str):
            return "no run until the spec is corrected"
        if due is None:
            return "an operator computes the first time"
        overlap = {
            "Forbid": ", unless the last has not finished",
            "Replace": ", in place of an unfinished one",
        }
        return f"a run at {stamp(due)}{overlap.get(rules.concurrency_policy, '')}"

    async def _runs(self, objects: Objects) -> list[ApplicationItem] | None:
        """The newest first. None if the user may not list applications."""
        query = Query(Kind.APPLICATION.path(self.metadata.namespace), labels.SCHEDULE_NAME)
        with suppress(ForbiddenError):
            found, _ = await list_objects(objects.session, query, ApplicationItem)
            ours = [run for run in found if owning_schedule(run.metadata) == self._schedule.key]
            return sorted(ours, key=lambda run: (run.created_at, run.metadata.name), reverse=True)[
                :_SHOWN_RUNS
            ]
        return None
