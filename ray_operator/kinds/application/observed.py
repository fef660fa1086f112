"""An application actor's state, and what each piece of news means for it."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace

from ray_operator.engine.effects import Effect, Fact
from ray_operator.engine.messages import Event, Question, Reply, Retry
from ray_operator.engine.observed import StatusStored, Via
from ray_operator.engine.placement import DEDICATED, PACKED, Claim
from ray_operator.engine.plan import Plan
from ray_operator.kinds.application.api import Application
from ray_operator.kinds.application.finished import is_finished
from ray_operator.kinds.application.states import RUN_ENDED
from ray_operator.kinds.profile.messages import Answer
from ray_operator.model import labels
from ray_operator.model.durations import moment
from ray_operator.model.kinds import Kind
from ray_operator.model.status import conditions
from ray_operator.model.status.conditions import with_condition
from ray_operator.model.status.fields import ApplicationState, Reconciliation, State, Status
from ray_operator.model.status.snapshot import ObservedPod, Snapshot
from ray_operator.model.tasks import ArchiveNews
from ray_operator.run.facts import PredecessorsLeft
from ray_operator.run.measure.polling import Reading
from ray_operator.run.observed import ObservedRun, RunPlan

_DRIVER_RUNS = (State.RUNNING, State.UNKNOWN)
_BEFORE_TEARDOWN = (State.SUCCEEDING, State.FAILING, State.INVALIDATING, State.SUSPENDING)
_MOST_ACTIONS = 20


@dataclass(slots=True)
class FreshPass:
    """A pass that somebody waits for, from its direct reads until nothing is left to do."""

    # What those reads are good for: a version of the application, and the callers who had asked by then.
    version: int = 0
    askers: tuple[int, ...] = ()
    actions: list[str] = field(default_factory=list)

    def note(self, words: str) -> None:
        if words not in self.actions[-1:] and len(self.actions) < _MOST_ACTIONS:
            self.actions.append(words)


class ReadAfresh(Fact, frozen=True):
    version: int
    askers: tuple[int, ...]


class Acknowledged(Fact, frozen=True):
    askers: tuple[int, ...]
    result: Reconciliation


class ArchiveBegun(Fact, frozen=True):
    run_number: int


class HandedIn(Fact, frozen=True):
    """When an attempt was last given to the recorder, and its latest answer."""

    run_number: int
    at: float
    answer: Answer | None = None

    @property
    def is_recorded(self) -> bool:
        return self.answer is not None and not self.answer.problem


class ObservedApplication(ObservedRun):
    resource: Application | None

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        # By run number: when archiving began, and its latest news.
        self.archives: dict[int, tuple[float, ArchiveNews]] = {}
        # By run number.
        self.handed_in: dict[int, HandedIn] = {}
        # The application as it last was, once it is gone.
        self.departed: Application | None = None
        # For each caller that waits for an answer, whether it wants a fresh pass first.
        self.questions: dict[int, bool] = {}
        self.fresh_pass: FreshPass | None = None

    def driver_name(self, status: Any) -> str:
        return str(status.driver_info.pod_name)

    def options_of(self, resource: Any) -> dict[str, str]:
        return resource.options_in_force if resource.status.submission_id else super().options_of(resource)

    @property
    def claim(self) -> Claim | None:
        """From when the driver runs, and then for as long as there are executors to remove."""
        application = self.resource
        wish = application.options_in_force.get(labels.PLACEMENT_OPTION) if application else None
        running = application and not application.deleting and application.status.state in _DRIVER_RUNS
        removing = self.teardown.unanswered > 0 or (
            application and self.objects.executors and application.status.state in _BEFORE_TEARDOWN
        )
        if wish == PACKED or not (running or (removing and self.place.placement == DEDICATED)):
            return None
        return Claim(wish == DEDICATED, len(self.objects.executors))

    @property
    def may_rest(self) -> bool:
        if not (self.resource and is_finished(self.resource) and self.objects.as_watched):
            return False
        left = self.last(PredecessorsLeft)
        is_busy = self.questions or self.fresh_pass or self.archives or self.failures.times
        # Only the actor knows that it has stopped a pod's sidecars.
        has_sidecars = any(each.phase == "Running" for each in self.objects)
        return not (is_busy or has_sidecars or (left and left.names is not None))

    @property
    def run_has_ended(self) -> bool:
        return self.resource is not None and self.resource.status.state in RUN_ENDED

    def askers(self, afresh: bool) -> tuple[int, ...]:
        return tuple(asker for asker, wanted in self.questions.items() if wanted == afresh)

    # News

    def resource_changed(self, before: Application | None, via: Via) -> None:
        application, objects = self.resource, self.objects
        super().resource_changed(before, via)
        if application is None:
            if before:
                self.log("The application was deleted")
                self.departed = before
            return
        status = application.status
        if self.handed_in:
            marked = (each.number for each in status.attempt_history if each.record_in)
            self.handed_in = {number: self.handed_in[number] for number in marked if number in self.handed_in}
        for archived in status.archives:
            self.archives.pop(archived.run_number, None)
        if before and before.status.state is not status.state:
            self.teardown.polls, self.teardown.problem = 0, ""
            if status.state.final:
                self.forget(Reading)
            if via is not Via.OWN_WRITE:
                # Whoever wrote it may have seen the driver end, and a finished one is to be kept.
                objects.doubt(*(each.object_name for each in objects.drivers() if not each.ending))
        if application.status_problem and not (before and before.status_problem):
            message = f"Leaving the application alone; its status is unreadable: {application.status_problem}"
            self.log(message, "ERROR")
            self.report(Event("StatusUnreadable", message, warning=True))

    def message_received(self, message: object) -> None:
        if isinstance(message, Question):
            self.questions[message.asker] = message.afresh
        elif isinstance(message, Answer):
            if handed := self.handed_in.get(message.run_number):
                self.handed_in[message.run_number] = replace(handed, answer=message)
        elif isinstance(message, ArchiveNews):
            began_at, _ = self.archives.get(message.run_number, (self.now, None))
            self.archives[message.run_number] = began_at, message
            if message.problem:
                self.report(Retry("ArchiveFailed", f"archiving run {message.run_number}: {message.problem}"))
        else:
            super().message_received(message)

    # What effects have learnt

    def absorb_fact(self, fact: Fact) -> None:
        match fact:
            case StatusStored(before, status):
                super().absorb_fact(fact)
                self._status_stored(before, status)
            case HandedIn(run_number):
                self.handed_in[run_number] = fact
            case ArchiveBegun(run_number):
                self.message_received(ArchiveNews(run_number))
            case ReadAfresh(version, askers):
                self._begin_fresh_pass(version, askers)
            case Acknowledged(askers, result):
                self.fresh_pass = None
                self.answer(askers, result, ())
            case _:
                super().absorb_fact(fact)

    def _begin_fresh_pass(self, version: int, askers: tuple[int, ...]) -> None:
        fresh = self.fresh_pass = self.fresh_pass or FreshPass()
        fresh.version, fresh.askers = version, askers
        if self.objects.watch_gap:
            # Whoever asks for a decision now does not want us to wait for the watch.
            self.objects.distrust_watch()
        # Whoever has just raised a quota should not have to sit out our pause.
        self.end_pauses()
        self.status_written_at = 0.0

    # Plans

    def _status_stored(self, before: Application, status: Status) -> None:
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
        now, old = datetime.fromtimestamp(int(self.now), UTC), status.conditions
        new = with_condition(old, conditions.ACTOR_UNSTABLE, "True", "ActorKeepsFailing", message, now)
        if new != old:
            yield from self.store(replace(status, conditions=new))

    def absorb_plan(self, plan: Plan, now: float) -> None:
        super().absorb_plan(plan, now)
        if isinstance(plan, RunPlan) and self.fresh_pass:
            for words in plan.changes:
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
