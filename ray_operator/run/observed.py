"""The state of an actor whose resource keeps a run, and what each piece of news means for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from msgspec.structs import replace

from ray_operator.engine.effects import Effect, Fact
from ray_operator.engine.messages import Retry, Signal
from ray_operator.engine.observed import StatusStored, Via
from ray_operator.engine.plan import Plan
from ray_operator.model.errors import ApiError
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Kind, Resource
from ray_operator.model.pods.records import ObjectName, Origin, Record
from ray_operator.model.policy import SparkPolicy, applying_to
from ray_operator.model.quota import LimitRange, Quota
from ray_operator.model.status.fields import RunStatus
from ray_operator.model.wire import WireObject
from ray_operator.model.workload import Workload
from ray_operator.run import facts
from ray_operator.run.create.recorded import possibly_left, recorded_names
from ray_operator.run.create.refusals import Refusal, RefusedError, Severity
from ray_operator.run.create.requests import Builder, default_options
from ray_operator.run.settings import RunSettings
from ray_operator.run.workload import ObservedWorkload

_EXECUTOR_EVENT_INTERVAL = 60.0
_NO_NAMES: frozenset[ObjectName] = frozenset()
_N = TypeVar("_N", bound=facts.Note)


@dataclass(frozen=True, slots=True)
class RunPlan(Plan):
    # What the effects change, in words.
    changes: tuple[str, ...] = ()
    # The status, stored or not, accounts for every executor event so far.
    executors_counted: bool = False


class ObservedRun(ObservedWorkload[Any]):
    resource: Workload | None
    builder: ClassVar[Builder] = Builder()
    # Whether a run that the API server rejects is tried again for ever, where another kind's would fail.
    never_gives_up: ClassVar[bool] = False

    def __init__(
        self,
        settings: RunSettings,
        kind: Resource,
        parse: Callable[[WireObject], Workload],
        key: Key,
        now: float,
    ) -> None:
        super().__init__(kind, parse, key, now)
        self.settings = settings
        # By UID, the quotas, limit ranges and policies of its namespace.
        self.rules: dict[str, Quota | LimitRange | SparkPolicy] = {}
        # By task, the latest of a streak.
        self.refusals: dict[str, Refusal] = {}
        self.not_to_repair = _NO_NAMES
        self._notes: dict[type, Any] = {}
        self.status_written_at = 0.0
        self._announced_at: dict[str, float] = {}

    def driver_name(self, status: RunStatus) -> str:
        """Empty if there is none yet."""
        raise NotImplementedError

    def last(self, note: type[_N]) -> _N | None:
        return self._notes.get(note)

    def spec_in_force(self, status: RunStatus) -> bytes | None:
        """After an edit, if this actor saw the spec before it."""
        earlier = self.last(facts.EarlierSpec)
        return earlier.spec if earlier and earlier.spec_hash == status.spec_hash else None

    def options_of(self, resource: Workload) -> dict[str, str]:
        """Its annotations, over the defaults of its policies."""
        policies = self.spark_policies
        return default_options(policies) | resource.options if policies else resource.options

    @property
    def attempt(self) -> int | None:
        return self.resource.status.run_number if self.resource else None

    @property
    def recorded_run(self) -> tuple[str, str]:
        status = self.resource.status if self.resource else None
        return (status.submission_id, status.run.driver_uid if status.run else "") if status else ("", "")

    @property
    def may_be_restored(self) -> bool:
        left = self.last(facts.PredecessorsLeft)
        return bool(left and left.names is not None) or bool(self.resource and self.resource.restored)

    @property
    def spark_policies(self) -> list[SparkPolicy]:
        """Those that would apply to a run that started now."""
        if not (self.resource and (self.rules or self.settings.default_policy)):
            return []
        known = (*self.rules.values(), self.settings.default_policy)
        return applying_to(self.resource.labels, (each for each in known if isinstance(each, SparkPolicy)))

    # News

    def learn(self, resource: Workload, via: Via) -> None:
        super().learn(resource, via)
        states, pods = resource.status.executor_state, self.objects.executors
        if states and pods and via is Via.WATCH:
            # The decoder copies every executor's name. In place, because the router keeps this status too.
            shared = {pods[name].name if name in pods else name: state for name, state in states.items()}
            states.clear()
            states.update(shared)

    def resource_changed(self, before: Any, via: Via) -> None:
        super().resource_changed(before, via)
        if (resource := self.resource) is None:
            return
        if before and before.spec_hash == resource.status.spec_hash != resource.spec_hash:
            self.absorb_fact(facts.EarlierSpec(before.spec_hash, before.spec))
        if before is None or before.status.run_number != resource.status.run_number:
            self._run_changed(resource, via, first=before is None)

    def _run_changed(self, resource: Workload, via: Via, first: bool) -> None:
        status = resource.status
        self.objects.forget_reads()
        self.not_to_repair = _NO_NAMES
        self.teardown.polls, self.teardown.problem = 0, ""
        if via is Via.OWN_WRITE:
            return
        self.objects.doubt(*possibly_left(resource, self.driver_name(status), self.settings))
        # A first version from the watch is as old as the other caches. One from a read may be newer.
        is_news = (via is Via.READ and status.run_number > 0) if first else True
        if is_news and not self.objects.has_seen_driver(status.submission_id):
            # Another leader started this run. Its services prove nothing, since they come by another watch.
            self.objects.distrust_watch()
        if self.may_be_restored:
            self.look_for_restored()

    def look_for_restored(self) -> None:
        """What comes back from a backup has the old UID in its labels, so no watch brings it here."""
        if self.resource and (status := self.resource.status).run:
            readable = (name for name in recorded_names(status) if name[0] in self.settings.readable_kinds)
            self.objects.doubt((Kind.POD, self.driver_name(status)), *readable)
            self.objects.distrust_watch()

    def restored_objects(self) -> list[Record]:
        if not any(each.origin is Origin.RESTORED for each in self.objects.others.values()):
            return []
        return [each for each in self.objects if each.origin is Origin.RESTORED]

    def object_changed(self, item: Record | Quota | LimitRange | SparkPolicy, deleted: bool) -> None:
        if isinstance(item, Record):
            super().object_changed(item, deleted)
        else:
            self._rule_changed(item, deleted)

    def _rule_changed(self, rule: Quota | LimitRange | SparkPolicy, deleted: bool) -> None:
        self.rules[rule.uid] = rule
        if deleted:
            del self.rules[rule.uid]
        if (check := self.last(facts.ExecutorCheck)) and check.refusal:
            del self._notes[facts.ExecutorCheck]
        self.end_pauses()

    def end_pauses(self) -> None:
        """What was refused is tried again at once."""
        self._notes.pop(facts.EditCheck, None)
        self.refusals = {task: each._replace(at=0.0) for task, each in self.refusals.items()}

    def signalled(self, signal: Signal) -> None:
        super().signalled(signal)
        if signal is Signal.NAMESAKE:
            self.absorb_fact(facts.PredecessorsLeft([]))
            self.look_for_restored()

    # What effects have learnt

    def absorb_fact(self, fact: Fact) -> None:
        match fact:
            case StatusStored():
                self.status_written_at = self.now
            case facts.Refused(task, basis, error):
                self._refused(task, basis, error)
            case facts.Unrefused(task):
                self.refusals = {name: each for name, each in self.refusals.items() if name != task}
            case facts.Provisioned():
                self._notes.pop(facts.DriverCreated, None)
            case facts.Unrepairable(names):
                self.not_to_repair |= names
            case facts.Note():
                self._notes[type(fact)] = fact
                # Resizing takes many passes that change nothing else.
                self.revision += isinstance(fact, facts.Resizes)
            case _:
                super().absorb_fact(fact)

    def _refused(self, task: str, basis: object, error: RefusedError) -> None:
        last, severity = self.refusals.get(task), error.severity
        times = last.times + 1 if last and last.basis == basis else 1
        self.refusals[task] = Refusal(severity, error.reason, error.message, basis, self.now, times)
        waits_it_out = severity is Severity.REJECTED and self.never_gives_up
        if waits_it_out or severity in (Severity.BLOCKED, Severity.PASSING):
            self.report(Retry(error.reason, error.message))

    def store(self, status: RunStatus) -> Effect[None]:
        before = self.resource
        assert before
        try:
            yield from self.store_unseen(status)
        except ApiError as error:
            too_large = error.code == 413 or any(e in error.message for e in ("too large", "larger than max"))
            if not (too_large and status.executor_state):
                raise
            # The state matters more than the list of executors.
            if (smaller := replace(status, executor_state={})) != before.status:
                yield from self.store_unseen(smaller)
        yield StatusStored(before, status)

    def absorb_plan(self, plan: Plan, now: float) -> None:
        self.now = now
        for event in plan.events:
            if event.reason.startswith("SparkExecutor"):
                if now < self._announced_at.get(event.reason, 0.0) + _EXECUTOR_EVENT_INTERVAL:
                    continue
                self._announced_at[event.reason] = now
            self.report(event)
        if isinstance(plan, RunPlan) and plan.executors_counted:
            self.objects.executors_changed = False
            self.objects.departed_executors.clear()
