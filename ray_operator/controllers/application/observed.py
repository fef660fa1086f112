"""An application actor's state, and what each piece of news means for it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from msgspec.structs import replace

from ray_operator.controllers.application import progress
from ray_operator.controllers.application.progress import (
    NO_NAMES,
    EditCheck,
    Evidence,
    ExecutorCheck,
    FreshPass,
    Mounts,
    Resizes,
    Submission,
)
from ray_operator.controllers.application.unwatched import possibly_left, recorded_names
from ray_operator.core.effects import Effect, Fact
from ray_operator.core.messages import Event, Question, Reply, Retry, Signal
from ray_operator.core.observed import StatusStored, Via
from ray_operator.core.placement import DEDICATED, PACKED, Claim
from ray_operator.core.plan import Plan
from ray_operator.core.policy import Policy
from ray_operator.core.refusals import Refusal, RefusedError, Severity
from ray_operator.core.workload import ObservedWorkload
from ray_operator.model import conditions, labels
from ray_operator.model.application import Application
from ray_operator.model.durations import moment
from ray_operator.model.errors import ApiError
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Kind, Resource
from ray_operator.model.policy import SparkPolicy, applying_to
from ray_operator.model.quota import LimitRange, Quota
from ray_operator.model.records import Origin, Record
from ray_operator.model.run import RunIdentity
from ray_operator.model.snapshot import ObservedPod, Snapshot
from ray_operator.model.status import (
    ApplicationState,
    Condition,
    Reconciliation,
    State,
    Status,
)
from ray_operator.model.tasks import ArchiveNews
from ray_operator.model.wire import WireObject

_EXECUTOR_EVENT_INTERVAL = 60.0
_DRIVER_RUNS = (State.RUNNING, State.UNKNOWN)
_BEFORE_TEARDOWN = (State.SUCCEEDING, State.FAILING, State.INVALIDATING, State.SUSPENDING)


@dataclass(frozen=True, slots=True)
class ApplicationPlan(Plan):
    # What the effects change, in words.
    changes: tuple[str, ...] = ()
    # The status, stored or not, accounts for every executor event so far.
    executors_counted: bool = False


_NO_MOUNTS = Mounts()


class ObservedApplication(ObservedWorkload[Application]):
    def __init__(
        self, policy: Policy, kind: Resource, parse: Callable[[WireObject], Application], key: Key, now: float
    ) -> None:
        super().__init__(kind, parse, key, now)
        self.policy = policy
        self.submission = Submission()
        # By UID, the quotas, limit ranges and policies of its namespace.
        self.rules: dict[str, Quota | LimitRange | SparkPolicy] = {}
        self.evidence = Evidence()
        self.mounts = _NO_MOUNTS
        self.resizes = Resizes()
        self.executor_check: ExecutorCheck | None = None
        self.edit_check: EditCheck | None = None
        # For each caller that waits for an answer, whether it wants a fresh pass first.
        self.questions: dict[int, bool] = {}
        self.fresh_pass: FreshPass | None = None
        self.status_written_at = 0.0
        self.finalizer_dropped = False
        self.sidecars_stopped_in: frozenset[str] = frozenset()
        # The hash and JSON of the spec before an edit. Status keeps only the hash.
        self.edited_spec = ("", b"")
        self._announced_at: dict[str, float] = {}

    @property
    def claim(self) -> Claim | None:
        """From when the driver runs, and then for as long as there are executors to remove."""
        application = self.resource
        applied = application.status.policies if application else None
        usual = applied.options.get(labels.PLACEMENT_OPTION) if applied else None
        wish = application.options.get(labels.PLACEMENT_OPTION, usual) if application else None
        running = application and not application.deleting and application.status.state in _DRIVER_RUNS
        removing = self.teardown.unanswered > 0 or (
            application and self.objects.executors and application.status.state in _BEFORE_TEARDOWN
        )
        if wish == PACKED or not (running or (removing and self.place.placement == DEDICATED)):
            return None
        return Claim(wish == DEDICATED, len(self.objects.executors))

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

    def askers(self, afresh: bool) -> tuple[int, ...]:
        return tuple(asker for asker, wanted in self.questions.items() if wanted == afresh)

    # News

    def learn(self, resource: Application, via: Via) -> None:
        super().learn(resource, via)
        states, pods = resource.status.executor_state, self.objects.executors
        if states and pods and via is Via.WATCH:
            # The decoder copies every executor's name. In place, because the router keeps this status too.
            shared = {pods[name].name if name in pods else name: state for name, state in states.items()}
            states.clear()
            states.update(shared)

    def resource_changed(self, before: Application | None, via: Via) -> None:
        application, objects = self.resource, self.objects
        super().resource_changed(before, via)
        if application is None:
            if before:
                self.log("The application was deleted")
            return
        status = application.status
        if before and before.spec_hash == status.spec_hash != application.spec_hash:
            self.edited_spec = before.spec_hash, before.spec
        for archived in status.archives:
            self.evidence.archives.pop(archived.run_number, None)
        if before is None or before.status.run_number != status.run_number:
            self._run_changed(application, via, first=before is None)
        if before and before.status.state is not status.state:
            self.teardown.polls, self.teardown.problem = 0, ""
            if via is not Via.OWN_WRITE:
                # Whoever wrote it may have seen the driver end, and a finished one is to be kept.
                objects.doubt(*(each.object_name for each in objects.drivers() if not each.ending))
        if application.status_problem and not (before and before.status_problem):
            message = f"Leaving the application alone; its status is unreadable: {application.status_problem}"
            self.log(message, "ERROR")
            self.report(Event("StatusUnreadable", message, warning=True))

    def _run_changed(self, application: Application, via: Via, first: bool) -> None:
        status = application.status
        self.objects.forget_reads()
        self.submission.not_to_repair = NO_NAMES
        self.evidence.log_tries = 0
        if via is Via.OWN_WRITE:
            return
        self.objects.doubt(*possibly_left(application, self.policy.build))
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
            self.objects.doubt((Kind.POD, status.driver_info.pod_name), *readable)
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
        if refusal := self.submission.refusal:
            self.submission.refusal = refusal._replace(at=0.0)

    def message_received(self, message: object) -> None:
        if isinstance(message, Question):
            self.questions[message.asker] = message.afresh
        elif isinstance(message, ArchiveNews):
            began_at, _ = self.evidence.archives.get(message.run_number, (self.now, None))
            self.evidence.archives[message.run_number] = began_at, message
            if message.problem:
                self.report(Retry("ArchiveFailed", f"archiving run {message.run_number}: {message.problem}"))
        else:
            super().message_received(message)

    def signalled(self, signal: Signal) -> None:
        super().signalled(signal)
        if signal is Signal.NAMESAKE:
            self.submission.predecessors = []
            self._look_for_restored()

    # What effects have learnt

    def absorb_fact(self, fact: Fact) -> None:
        submission, evidence = self.submission, self.evidence
        match fact:
            case StatusStored(before, status):
                self._status_stored(before, status)
            case progress.Refused(identity, error):
                self._refused(identity, error)
            case progress.Postponed():
                submission.refusal = None
            case progress.DriverCreated(identity, run, policies):
                submission.built, submission.policies, submission.refusal = (identity, run), policies, None
            case progress.Provisioned(succeeded):
                submission.built, submission.refusal = None, None if succeeded else submission.refusal
            case progress.Unrepairable(names):
                submission.not_to_repair |= names
            case progress.PredecessorsLeft(pods):
                submission.predecessors = pods
            case progress.TicketDrawn(version, ticket):
                submission.ticket = version, ticket
            case progress.Unqueued(submission_id):
                submission.unqueued = submission_id
            case progress.MemoryRefused(version, kept, why):
                submission.less_memory = version, kept, why
            case progress.GrowthFound(run_number, growth):
                evidence.growth = run_number, growth
            case progress.LogRequested():
                evidence.log_tries += 1
            case progress.LastWordsRead(run_number, words):
                evidence.last_words = run_number, words
            case progress.EvictionRead(driver_uid, message):
                evidence.eviction = driver_uid, message
            case progress.Replayed(recorded, driver):
                evidence.replayed = recorded, driver
            case progress.ArchiveBegun(run_number):
                self.message_received(ArchiveNews(run_number))
            case Mounts():
                self.mounts = fact
            case ExecutorCheck():
                self.executor_check = fact
            case EditCheck():
                self.edit_check = fact
            case progress.EarlierSpec(spec_hash, spec):
                self.edited_spec = spec_hash, spec
            case progress.FinalizerSet(present):
                self.finalizer_dropped = not present
            case progress.SidecarsStopped(pod_uids):
                self.sidecars_stopped_in = pod_uids
            case progress.ResizeBegun(again):
                asked = {e.uid: None for e in self.objects.undersized.values() if e.uid in self.resizes.asked}
                self.resizes = Resizes() if again else Resizes(asked, self.resizes.refused_at)
            case progress.ResizeAnswered(pod, refusal):
                self._resize_answered(pod, refusal)
            case progress.ReadAfresh(version, askers):
                self._begin_fresh_pass(version, askers)
            case progress.Acknowledged(askers, result):
                self.fresh_pass = None
                self.answer(askers, result, ())
            case _:
                super().absorb_fact(fact)

    def _resize_answered(self, pod: Record, refusal: str) -> None:
        self.resizes.asked[pod.uid] = None
        self.revision += 1
        if refusal and not self.resizes.refused_at:
            self.resizes.refused_at = self.now
            message = f"spec.executor.memoryLimit: cannot raise the limit of pod {pod.name}: {refusal}"
            self.log(message, "WARNING")
            self.report(Event("SparkExecutorResizeFailed", message, warning=True))

    def _begin_fresh_pass(self, version: int, askers: tuple[int, ...]) -> None:
        fresh = self.fresh_pass = self.fresh_pass or FreshPass()
        fresh.version, fresh.askers = version, askers
        if self.objects.watch_gap:
            # Whoever asks for a decision now does not want us to wait for the watch.
            self.objects.distrust_watch()
        if refusal := self.submission.refusal:
            # Whoever has just raised a quota should not have to sit out our pause.
            self.submission.refusal = refusal._replace(at=0.0)
        if self.edit_check and self.edit_check.severity:
            self.edit_check = None
        self.status_written_at = 0.0

    def _refused(self, identity: RunIdentity, error: RefusedError) -> None:
        last = self.submission.refusal
        times = last.times + 1 if last and last.run_number == identity.number else 1
        self.submission.refusal = Refusal(
            error.severity, error.reason, error.message, identity.number, identity.spec_hash, self.now, times
        )
        if error.severity in (Severity.BLOCKED, Severity.PASSING):
            self.report(Retry(error.reason, error.message))

    # Plans

    def store(self, status: Status) -> Effect[None]:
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

    def _status_stored(self, before: Application, status: Status) -> None:
        self.status_written_at = self.now
        change = f"{before.status.state or 'NEW'} -> {status.state}"
        if status.state is not before.status.state or status.run_number != before.status.run_number:
            self.log(": ".join(filter(None, (change, status.application_state.error_message))))
        if (fresh := self.fresh_pass) and self.resource:
            fresh.note("update status" if status.state is before.status.state else change)
            if fresh.version == before.version:
                fresh.version = self.resource.version
            # The limit on the rate of writes must not keep part of the result from the caller.
            self.status_written_at = 0.0

    def store_crashes(self, message: str) -> Effect[None]:
        application = self.resource
        assert application
        status = application.status
        if status.state is State.NEW:
            # Clients misread an empty state.
            status = replace(
                status,
                application_state=ApplicationState(state=State.SUBMITTED),
                spec_hash=application.spec_hash,
                observed_generation=application.generation,
            )
        # Writing a status that is unreadable or pruned would lose what it hides (G2).
        if application.status_problem or not status.spec_hash:
            return
        old = status.condition(conditions.ACTOR_UNSTABLE)
        now = datetime.fromtimestamp(int(self.now), UTC)
        new = Condition(
            type=conditions.ACTOR_UNSTABLE,
            status="True",
            reason="ActorKeepsFailing",
            message=message,
            last_transition_time=old.last_transition_time if old and old.status == "True" else now,
        )
        if new != old:
            others = (each for each in status.conditions if each is not old)
            yield from self.store(replace(status, conditions=(*others, new)))

    def absorb_plan(self, plan: Plan, now: float) -> None:
        self.now = now
        for event in plan.events:
            if event.reason.startswith("SparkExecutor"):
                if now < self._announced_at.get(event.reason, 0.0) + _EXECUTOR_EVENT_INTERVAL:
                    continue
                self._announced_at[event.reason] = now
            self.report(event)
        if isinstance(plan, ApplicationPlan):
            if plan.executors_counted:
                self.objects.executors_changed = False
                self.objects.departed_executors.clear()
            for words in plan.changes:
                if self.fresh_pass:
                    self.fresh_pass.note(words)

    def before_sleep(self, plan: Plan) -> None:
        if self.resource and (askers := self.askers(afresh=False)):
            pods = tuple(
                ObservedPod(each.name, each.role.value, each.phase, each.run_number, bool(each.deletion))
                for each in self.objects
                if each.kind is Kind.POD
            )
            self.answer(askers, self.outcome(plan), pods)

    def outcome(self, plan: Plan, actions: tuple[str, ...] = ()) -> Reconciliation:
        assert self.resource
        wake_up = moment(plan.wake_at)
        return Reconciliation(
            time=datetime.fromtimestamp(int(self.now), UTC),
            state=self.resource.status.state,
            actions=actions,
            next_wake_up=wake_up,
            wake_reason=plan.wake_reason if wake_up else "",
            shard=self.place.shard,
            placement=self.place.placement,
        )

    def answer(self, askers: tuple[int, ...], result: Reconciliation, pods: tuple[ObservedPod, ...]) -> None:
        if askers and self.resource:
            self.report(Reply(askers, Snapshot(status=self.resource.status, pods=pods, last_pass=result)))
            for asker in askers:
                del self.questions[asker]
