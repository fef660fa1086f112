"""A schedule actor's state: its runs, from the watch and from its own requests."""

from collections import deque
from typing import Any

from ray_operator.engine.effects import Call, Fact, Outcome, Result, Verb
from ray_operator.engine.messages import Signal
from ray_operator.engine.observed import Observed, Via
from ray_operator.engine.plan import Plan
from ray_operator.kinds.schedule.api import Schedule, ScheduledRun, owning_schedule, run_from
from ray_operator.model.errors import ApiError
from ray_operator.model.policy import SparkPolicy
from ray_operator.model.quota import Quota
from ray_operator.model.wire import decode_object
from ray_operator.run.settings import RunSettings

_MOST_TOMBSTONES = 64


class RunCreated(Fact, frozen=True):
    run: ScheduledRun


class ObservedSchedule(Observed[Schedule]):
    def __init__(self, settings: RunSettings, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.settings = settings
        # By UID, the quotas and policies of its namespace.
        self.rules: dict[str, Quota | SparkPolicy] = {}
        self.runs: dict[str, ScheduledRun] = {}
        # The names of the runs that were read directly, found or not, since the schedule last changed.
        self.confirmed: set[str] = set()
        self._watched: set[str] = set()
        # Runs that we know to be gone. The watch may lag, and must not bring them back.
        self._tombstones: deque[str] = deque(maxlen=_MOST_TOMBSTONES)

    def resource_changed(self, before: Schedule | None, via: Via) -> None:
        self.confirmed.clear()

    def absorb_plan(self, plan: Plan, now: float) -> None:
        super().absorb_plan(plan, now)
        for event in plan.events:
            self.log(event.message)

    def absorb_fact(self, fact: Fact) -> None:
        if isinstance(fact, RunCreated):
            self.runs[fact.run.uid] = fact.run
        else:
            super().absorb_fact(fact)

    def absorb_failure(self, error: ApiError) -> None:
        super().absorb_failure(error)
        self.confirmed.clear()

    def object_changed(self, item: ScheduledRun | Quota | SparkPolicy, deleted: bool) -> None:
        if not isinstance(item, ScheduledRun):
            self.rules[item.uid] = item
            if deleted:
                del self.rules[item.uid]
            return
        if deleted:
            self.runs.pop(item.uid, None)
            self._watched.discard(item.uid)
            return
        self._watched.add(item.uid)
        known = self.runs.get(item.uid)
        if item.uid not in self._tombstones and not (known and known.version >= item.version):
            self.runs[item.uid] = item

    def signalled(self, signal: Signal) -> None:
        if signal is Signal.RELISTED:
            # No deletion is reported for a run that the watch never saw. One that matters is read again.
            self.runs = {uid: run for uid, run in self.runs.items() if uid in self._watched}
            self.confirmed.clear()

    def call_answered(self, call: Call, result: Result) -> None:
        if result.outcome is not Outcome.DONE and (call.verb, result.outcome) != (Verb.GET, Outcome.GONE):
            return
        wire = decode_object(result.body) if result.body and call.verb is not Verb.DELETE else None
        found = run_from(wire) if wire and owning_schedule(wire.metadata) == self.key else None
        for run in [each for each in self.runs.values() if each.name == call.name]:
            if not found or found.uid != run.uid:
                self._tombstones.append(run.uid)
                del self.runs[run.uid]
                self.revision += 1
        if found:
            self.revision += self.runs.get(found.uid) != found
            self.runs[found.uid] = found
        if call.verb is Verb.GET:
            self.confirmed.add(call.name)
