"""The state of an actor whose resource keeps a run, and what each piece of news means for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from ray_operator.core.creation import Builder, default_options
from ray_operator.core.effects import Fact
from ray_operator.core.messages import Event, Retry, Signal
from ray_operator.core.observed import StatusStored, Via
from ray_operator.core.plan import Plan
from ray_operator.core.policy import Policy
from ray_operator.core.refusals import Refusal, RefusedError, Severity
from ray_operator.core.workload import ObservedWorkload
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Kind, Resource
from ray_operator.model.policy import SparkPolicy, applying_to
from ray_operator.model.quota import LimitRange, Quota
from ray_operator.model.records import Origin, Record
from ray_operator.model.status import (
    RunStatus,
)
from ray_operator.model.wire import WireObject
from ray_operator.model.workload import Workload
from ray_operator.run import facts
from ray_operator.run.recorded import possibly_left, recorded_names

_EXECUTOR_EVENT_INTERVAL = 60.0


@dataclass(frozen=True, slots=True)
class RunPlan(Plan):
    # What the effects change, in words.
    changes: tuple[str, ...] = ()
    # The status, stored or not, accounts for every executor event so far.
    executors_counted: bool = False


_NO_MOUNTS = facts.Mounts()


class ObservedRun(ObservedWorkload[Any]):
    resource: Workload | None
    builder: ClassVar[Builder] = Builder()
    # Whether a run that the API server rejects is tried again for ever, where another kind's would fail.
    never_gives_up: ClassVar[bool] = False

    def __init__(
        self, policy: Policy, kind: Resource, parse: Callable[[WireObject], Workload], key: Key, now: float
    ) -> None:
        super().__init__(kind, parse, key, now)
        self.policy = policy
        # By UID, the quotas, limit ranges and policies of its namespace.
        self.rules: dict[str, Quota | LimitRange | SparkPolicy] = {}
        # By task, the latest of a streak.
        self.refusals: dict[str, Refusal] = {}
        self.submission = facts.Submission()
        self.evidence = facts.Evidence()
        self.mounts = _NO_MOUNTS
        self.resizes = facts.Resizes()
        self.executor_check: facts.ExecutorCheck | None = None
        self.edit_check: facts.EditCheck | None = None
        # The hash and JSON of the spec before an edit. Status keeps only the hash.
        self.edited_spec = ("", b"")
        self.status_written_at = 0.0
        self._announced_at: dict[str, float] = {}

    def driver_name(self, status: RunStatus) -> str:
        """Empty if there is none yet."""
        raise NotImplementedError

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
        return self.submission.predecessors is not None or bool(self.resource and self.resource.restored)

    @property
    def spark_policies(self) -> list[SparkPolicy]:
        """Those that would apply to a run that started now."""
        if not (self.resource and (self.rules or self.policy.default_policy)):
            return []
        known = (*self.rules.values(), self.policy.default_policy)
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
            self.edited_spec = before.spec_hash, before.spec
        if before is None or before.status.run_number != resource.status.run_number:
            self._run_changed(resource, via, first=before is None)

    def _run_changed(self, resource: Workload, via: Via, first: bool) -> None:
        status = resource.status
        self.objects.forget_reads()
        self.submission.not_to_repair = facts.NO_NAMES
        self.evidence.log_tries = 0
        if via is Via.OWN_WRITE:
            return
        self.objects.doubt(*possibly_left(resource, self.driver_name(status), self.policy.build))
        # A first word from the watch is as old as the other caches. One from a read may be ahead of them.
        is_news = (via is Via.READ and status.run_number > 0) if first else True
        if is_news and not self.objects.has_seen_driver(status.submission_id):
            # Another leader started this run. Its services prove nothing, since they come by another watch.
            self.objects.distrust_watch()
        if self.may_be_restored:
            self._look_for_restored()

    def restored_driver_found(self) -> None:
        self._look_for_restored()

    def _look_for_restored(self) -> None:
        """What comes back from a backup has the old UID in its labels, so no watch brings it here."""
        if self.resource and (status := self.resource.status).run:
            readable = (
                name for name in recorded_names(status) if name[0] in self.policy.build.readable_kinds
            )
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
        self.edit_check = None
        if self.executor_check and self.executor_check.refusal:
            self.executor_check = None
        self.end_pauses()

    def end_pauses(self) -> None:
        self.refusals = {task: each._replace(at=0.0) for task, each in self.refusals.items()}

    def signalled(self, signal: Signal) -> None:
        super().signalled(signal)
        if signal is Signal.NAMESAKE:
            self.submission.predecessors = []
            self._look_for_restored()

    # What effects have learnt

    def absorb_fact(self, fact: Fact) -> None:
        submission, evidence = self.submission, self.evidence
        match fact:
            case StatusStored():
                self.status_written_at = self.now
            case facts.Refused(task, basis, error):
                self._refused(task, basis, error)
            case facts.Unrefused(task):
                self.refusals = {name: each for name, each in self.refusals.items() if name != task}
            case facts.DriverCreated():
                submission.built = fact
            case facts.Provisioned():
                submission.built = None
            case facts.Unrepairable(names):
                submission.not_to_repair |= names
            case facts.PredecessorsLeft(pods):
                submission.predecessors = pods
            case facts.TicketDrawn(version, ticket):
                submission.ticket = version, ticket
            case facts.Unqueued(submission_id):
                submission.unqueued = submission_id
            case facts.LogRequested():
                evidence.log_tries += 1
            case facts.LastWordsRead(run_number, words):
                evidence.last_words = run_number, words
            case facts.EvictionRead(driver_uid, message):
                evidence.eviction = driver_uid, message
            case facts.Replayed(recorded, driver):
                evidence.replayed = recorded, driver
            case facts.Mounts():
                self.mounts = fact
            case facts.ExecutorCheck():
                self.executor_check = fact
            case facts.EditCheck():
                self.edit_check = fact
            case facts.EarlierSpec(spec_hash, spec):
                self.edited_spec = spec_hash, spec
            case facts.ResizeBegun(again):
                asked = {e.uid: None for e in self.objects.undersized.values() if e.uid in self.resizes.asked}
                self.resizes = facts.Resizes() if again else facts.Resizes(asked, self.resizes.refused_at)
            case facts.ResizeAnswered(pod, refusal):
                self._resize_answered(pod, refusal)
            case _:
                super().absorb_fact(fact)

    def _refused(self, task: str, basis: object, error: RefusedError) -> None:
        last, severity = self.refusals.get(task), error.severity
        times = last.times + 1 if last and last.basis == basis else 1
        self.refusals[task] = Refusal(severity, error.reason, error.message, basis, self.now, times)
        waits_it_out = severity is Severity.REJECTED and self.never_gives_up
        if waits_it_out or severity in (Severity.BLOCKED, Severity.PASSING):
            self.report(Retry(error.reason, error.message))

    def _resize_answered(self, pod: Record, refusal: str) -> None:
        self.resizes.asked[pod.uid] = None
        self.revision += 1
        if refusal and not self.resizes.refused_at:
            self.resizes.refused_at = self.now
            message = f"spec.executor.memoryLimit: cannot raise the limit of pod {pod.name}: {refusal}"
            self.log(message, "WARNING")
            self.report(Event("SparkExecutorResizeFailed", message, warning=True))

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
