"""The state of an actor whose resource keeps a run, and what each piece of news means for it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import msgspec
from msgspec.structs import replace

from ray_operator.engine.effects import Call, Effect, Fact, Lane, Outcome, Result, Verb, send_all
from ray_operator.engine.freshness import Freshness
from ray_operator.engine.messages import Deleted, Retry, Signal
from ray_operator.engine.observed import Observed, StatusStored, Via
from ray_operator.engine.plan import Plan
from ray_operator.model.errors import ApiError
from ray_operator.model.event_logs import LogOffer
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Kind, Manifest, Resource
from ray_operator.model.pods.records import ObjectName, Origin, Record, Role, name_of, record_from
from ray_operator.model.policy import SparkPolicy, applying_to
from ray_operator.model.quota import LimitRange, Quota
from ray_operator.model.status.fields import RunStatus
from ray_operator.model.wire import WireObject, decode_object
from ray_operator.model.workload import Workload
from ray_operator.run import facts
from ray_operator.run.builder import Builder, options_under
from ray_operator.run.create.recorded import possibly_left, recorded_names
from ray_operator.run.create.refusals import Refusal, RefusedError, Severity
from ray_operator.run.objects import Objects
from ray_operator.run.ownership import origin_of
from ray_operator.run.settings import RunSettings

# What concerns every run of a namespace.
Rule = Quota | LimitRange | SparkPolicy | LogOffer

_EXECUTOR_EVENT_INTERVAL = 60.0
_NO_NAMES: frozenset[ObjectName] = frozenset()
_DRIVER = Role.DRIVER
_N = TypeVar("_N", bound=facts.Note)
_F = TypeVar("_F", bound=facts.Finding)


@dataclass(frozen=True, slots=True)
class RunPlan(Plan):
    # What the effects change, in words.
    changes: tuple[str, ...] = ()
    # The status, stored or not, accounts for every executor event so far.
    executors_counted: bool = False


@dataclass(slots=True)
class Teardown:
    """How the deletes are going."""

    unanswered: int = 0
    polls: int = 0
    problem: str = ""
    # Frozen, so that all actors can share the empty one.
    searched: frozenset[facts.Searched] = frozenset()


class ObservedRun(Observed[Any]):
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
        self.objects = Objects()
        self.teardown = Teardown()
        self.orphan_delete_seen = False
        # By UID, the quotas, limit ranges, policies and history servers of its namespace.
        self.rules: dict[str, Rule] = {}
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

    def finding(self, note: type[_F], basis: object) -> _F | None:
        last = self.last(note)
        return last if last and last.basis == basis else None

    def forget(self, base: type[facts.Note]) -> None:
        self._notes = {note: each for note, each in self._notes.items() if not issubclass(note, base)}

    def spec_in_force(self, resource: Workload) -> bytes | None:
        """After an edit, if this actor saw the spec before it."""
        earlier = self.finding(facts.EarlierSpec, resource.version_in_force)
        return earlier.spec if earlier else None

    def options_of(self, resource: Workload) -> dict[str, str]:
        return options_under(self.spark_policies, resource)

    @property
    def pace(self) -> float:
        # A pass over a teardown costs O(objects), so larger runs batch for longer.
        # There is little to decide until the last delete is answered, and that answer is urgent.
        return (1.0 if self.teardown.unanswered else 0.05) + len(self.objects) / 10_000

    @property
    def attempt(self) -> int | None:
        return self.resource.status.run_number if self.resource else None

    @property
    def recorded_run(self) -> tuple[str, str]:
        """The submission id and the driver's UID that status records. Either may be empty."""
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
        resource = self.resource
        if (resource is None or resource.deleting) and not (before and before.deleting):
            # The cache may still show an owner reference that an orphan delete has removed.
            self.objects.doubt(*(driver.object_name for driver in self.objects.drivers()))
        if resource is None:
            return
        self.orphan_delete_seen |= resource.deleting and "orphan" in resource.finalizers
        if before and resource.changed and before.is_in_force(resource.status):
            self.absorb_fact(facts.EarlierSpec(resource.version_in_force, before.spec))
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

    def object_changed(self, item: Record | Rule, deleted: bool) -> None:
        if not isinstance(item, Record):
            self._rule_changed(item, deleted)
            return
        is_new = item.role is _DRIVER and not deleted and not self.objects.exists(item)
        if not deleted:
            self._note_arrival(item)
        self.objects.watch_reported(item, deleted, self.now)
        if is_new and (self.resource is None or self.resource.deleting):
            self.objects.doubt(item.object_name)
        elif is_new and self.run_has_ended and not (item.ending or item.deletion):
            # An earlier actor may have read an end that the watch has not shown, and a finished one is kept.
            self.objects.doubt(item.object_name)

    @property
    def run_has_ended(self) -> bool:
        """For a kind whose status goes on recording a run after its end."""
        return False

    def _rule_changed(self, rule: Rule, deleted: bool) -> None:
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

    def message_received(self, message: object) -> None:
        if isinstance(message, Deleted):
            self.teardown.unanswered = max(0, self.teardown.unanswered - 1)
            if message.problem and not self.teardown.problem:
                self.teardown.problem = message.problem
                self.report(Retry("DeleteFailed", message.problem))
            if message.gone and (known := self.objects.get(message.name)) and known.uid == message.uid:
                self.objects.found_missing(message.name, self.now)

    def signalled(self, signal: Signal) -> None:
        if signal is Signal.RELISTED:
            self.objects.doubt(*self.objects.with_freshness(Freshness.AHEAD))
        elif signal is Signal.RESTARTED:
            self.objects.distrust_watch()
        elif signal is Signal.NAMESAKE:
            self.absorb_fact(facts.PredecessorsLeft([]))
            self.look_for_restored()

    # What effects have learnt

    def call_answered(self, call: Call, result: Result) -> None:
        assert isinstance(call.kind, Kind)
        if call.kind is Kind.REVISION:
            # It outlives each run.
            return
        name, outcome = (call.kind, call.name), result.outcome
        if call.verb is Verb.CREATE and outcome is Outcome.DONE:
            self._found(record_from(call.kind, decode_object(result.body)))
        elif call.verb is Verb.CREATE and outcome is Outcome.UNKNOWN:
            self.objects.doubt(name)
        elif call.verb is Verb.GET and (outcome in (Outcome.DONE, Outcome.GONE) or _is_hidden(call, result)):
            if result.body and (ours := self.record_if_ours(call.kind, decode_object(result.body))):
                self._found(ours)
            else:
                self._missing(name)

    def absorb_fact(self, fact: Fact) -> None:
        objects, teardown = self.objects, self.teardown
        match fact:
            case facts.Found(record):
                self._found(record)
            case facts.MayExist(name):
                objects.doubt(name)
            case facts.PodsListed(missing):
                for pod in missing:
                    self._missing((Kind.POD, pod))
                objects.watch_gap = None
            case facts.Searched():
                teardown.searched |= {fact}
            case facts.DeletesSent(records, again):
                objects.asked_to_delete |= dict.fromkeys(each.uid for each in records)
                objects.deletion_moved_at = self.now
                drivers = (each for each in records if each.role is _DRIVER)
                teardown.searched |= {facts.Searched("dependents", each.uid) for each in drivers}
                teardown.unanswered += len(records)
                teardown.polls += again
            case StatusStored():
                self.status_written_at = self.now
            case facts.Refused(task, basis, error):
                self._refused(task, basis, error)
            case facts.RefusalCleared(task):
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

    def _found(self, record: Record) -> None:
        if record.origin is Origin.RESTORED and record.role is _DRIVER and not self.objects.exists(record):
            self.look_for_restored()
        self._note_arrival(record)
        self.objects.found(record, self.now)

    def _missing(self, name: ObjectName) -> None:
        self.revision += self.objects.get(name) is not None
        self.objects.found_missing(name, self.now)

    def _note_arrival(self, record: Record) -> None:
        # It may be of a run that was recorded since the resource was read.
        if self.freshness is Freshness.CONFIRMED and not self.objects.exists(record):
            self.freshness = Freshness.SYNCED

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

    # Direct requests

    def create(self, manifest: Manifest, lane: Lane = Lane.STATUS) -> Call:
        kind, name = name_of(manifest)
        body = msgspec.json.encode(manifest)
        return Call(Verb.CREATE, kind, self.key.namespace, name, body, {"fieldValidation": "Ignore"}, lane)

    def patch(self, name: ObjectName, changes: Manifest, lane: Lane = Lane.STATUS) -> Call:
        body = msgspec.json.encode(changes)
        return Call(Verb.PATCH, name[0], self.key.namespace, name[1], body, lane=lane, metadata_only=True)

    def read_objects(
        self, names: Iterable[ObjectName], lane: Lane = Lane.STATUS
    ) -> Effect[list[WireObject | None]]:
        """Returns each object even if it is not ours."""
        calls = tuple(Call(Verb.GET, kind, self.key.namespace, name, lane=lane) for kind, name in names)
        answers = zip(calls, (yield from send_all(calls)), strict=True)
        bodies = [None if _is_hidden(call, result) else result.unwrap_if_found() for call, result in answers]
        return [decode_object(body) if body else None for body in bodies]

    def read_object(self, name: ObjectName, lane: Lane = Lane.STATUS) -> Effect[WireObject | None]:
        return (yield from self.read_objects((name,), lane))[0]

    def record_if_ours(self, kind: Kind, wire: WireObject) -> Record | None:
        submission_id, driver_uid = self.recorded_run
        known = (self.objects.get((kind, wire.metadata.name)), *self.objects.drivers())
        uids = {driver_uid, *(each.uid for each in known if each)}
        if (origin := origin_of(kind, wire.metadata, self.key, submission_id, uids, self.kind)) is None:
            return None
        record = self.record_of(kind, wire)
        if origin is Origin.RESTORED:
            # Its labels route its events to the actor of the UID that is gone.
            record.origin, record.watched = origin, False
        return record

    def record_of(self, kind: Kind, wire: WireObject) -> Record:
        record = record_from(kind, wire)
        known = self.objects.get(record.object_name)
        if known and known.uid == record.uid:
            if known.origin is not Origin.OURS:
                record.origin, record.watched = known.origin, known.watched
                record.submission_id = known.submission_id
            elif not record.submission_id:
                # It has no labels of ours, or has lost them, but we know which run it is part of.
                record.submission_id, record.role = known.submission_id, known.role
        return record


def _is_hidden(call: Call, result: Result) -> bool:
    """Our right to network policies is optional. Without it we made none, or it goes with its driver."""
    return call.kind is Kind.NETWORK_POLICY and result.error is not None and result.error.code == 403
