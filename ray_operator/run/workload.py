"""The state of a resource that runs Spark's pods, and the direct reads that keep it true."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from ray_operator.engine.effects import Call, Effect, Fact, Lane, Outcome, Result, Verb, list_each, send_all
from ray_operator.engine.freshness import Freshness
from ray_operator.engine.messages import Deleted, Retry, Signal
from ray_operator.engine.observed import Observed, R, Rechecked, Via
from ray_operator.model import labels
from ray_operator.model.errors import ApiError
from ray_operator.model.keys import Key
from ray_operator.model.kinds import EXECUTOR_SETS, Kind, Manifest, Resource
from ray_operator.model.pods.records import ObjectName, Origin, Record, Role, name_of, record_from
from ray_operator.model.run import LABEL_SCHEMES, app_name_label
from ray_operator.model.wire import WireObject, decode_object
from ray_operator.run.objects import Objects
from ray_operator.run.ownership import origin_of

_DRIVER = Role.DRIVER


class Searched(Fact, frozen=True):
    """A teardown has looked for these, and need not do so again."""

    # "driver" of a submission id, "orphans" of a Spark application id, or "dependents" or a kind of a driver.
    what: str
    of: str


@dataclass(slots=True)
class Teardown:
    """How the deletes are going."""

    unanswered: int = 0
    polls: int = 0
    problem: str = ""
    # Frozen, so that all actors can share the empty one.
    searched: frozenset[Searched] = frozenset()


class Found(Fact, frozen=True):
    """A list showed this object of ours."""

    record: Record


class MayExist(Fact, frozen=True):
    """Something other than a request of ours may create this object."""

    name: ObjectName


class PodsListed(Fact, frozen=True):
    # The executors that the cache had, and the list had not.
    missing: list[str]


class DeletesSent(Fact, frozen=True):
    records: tuple[Record, ...]
    again: bool


def compare_records(record: Record, last: Record | None) -> bool:
    """For a Source of records. Only a driver's news is urgent."""
    if last:
        record.follow(last)
        # Shares the strings that the dictionaries already hold as keys.
        record.name, record.uid = last.name, last.uid
    return record.role is _DRIVER


def _is_hidden(call: Call, result: Result) -> bool:
    """Our right to network policies is optional. Without it we made none, or it goes with its driver."""
    return call.kind is Kind.NETWORK_POLICY and result.error is not None and result.error.code == 403


class ObservedWorkload(Observed[R]):
    def __init__(self, kind: Resource, parse: Callable[[WireObject], R], key: Key, now: float) -> None:
        super().__init__(kind, parse, key, now)
        self.objects = Objects()
        self.teardown = Teardown()
        self.orphan_delete_seen = False

    @property
    def pace(self) -> float:
        # A pass over a teardown costs O(objects), so larger runs batch for longer.
        # There is little to decide until the last delete is answered, and that answer is urgent.
        return (1.0 if self.teardown.unanswered else 0.05) + len(self.objects) / 10_000

    @property
    def recorded_run(self) -> tuple[str, str]:
        """The submission id and the driver's UID that status records. Either may be empty."""
        return "", ""

    def look_for_restored(self) -> None: ...

    def resource_changed(self, before: R | None, via: Via) -> None:
        resource = self.resource
        if (resource is None or resource.deleting) and not (before and before.deleting):
            # The cache may still show an owner reference that an orphan delete has removed.
            self.objects.doubt(*(driver.object_name for driver in self.objects.drivers()))
        self.orphan_delete_seen |= bool(resource and resource.deleting and "orphan" in resource.finalizers)

    def object_changed(self, item: Record, deleted: bool) -> None:
        is_new = item.role is _DRIVER and not deleted and not self.objects.exists(item)
        if not deleted:
            self._note_arrival(item)
        self.objects.watch_reported(item, deleted, self.now)
        if is_new and (self.resource is None or self.resource.deleting):
            self.objects.doubt(item.object_name)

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

    def call_answered(self, call: Call, result: Result) -> None:
        assert isinstance(call.kind, Kind)
        name, outcome = (call.kind, call.name), result.outcome
        if call.verb is Verb.CREATE and outcome is Outcome.DONE:
            self._found(record_from(call.kind, decode_object(result.body)))
        elif call.verb is Verb.CREATE and outcome is Outcome.UNKNOWN:
            self.objects.doubt(name)
        elif call.verb is Verb.GET and (outcome in (Outcome.DONE, Outcome.GONE) or _is_hidden(call, result)):
            if result.body and (ours := self._record_if_ours(call.kind, decode_object(result.body))):
                self._found(ours)
            else:
                self._missing(name)

    def absorb_fact(self, fact: Fact) -> None:
        objects, teardown = self.objects, self.teardown
        match fact:
            case Found(record):
                self._found(record)
            case MayExist(name):
                objects.doubt(name)
            case PodsListed(missing):
                for pod in missing:
                    self._missing((Kind.POD, pod))
                objects.watch_gap = None
            case Searched():
                teardown.searched |= {fact}
            case DeletesSent(records, again):
                objects.asked_to_delete |= dict.fromkeys(each.uid for each in records)
                objects.deletion_moved_at = self.now
                teardown.searched |= {
                    Searched("dependents", each.uid) for each in records if each.role is _DRIVER
                }
                teardown.unanswered += len(records)
                teardown.polls += again
            case _:
                super().absorb_fact(fact)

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

    def jittered(self, interval: float) -> float:
        """By the UID, which spreads the reads of resources that were all loaded at the same start."""
        return interval * (0.75 + zlib.crc32(self.key.uid.encode()) / 2**33)

    def read_again(self, names: list[ObjectName]) -> Effect[Rechecked]:
        """The slow periodic read that makes up for a lost event."""
        yield from self.read()
        yield from self.read_objects(names)
        return Rechecked()

    def list_pods(self, not_ours: Callable[[WireObject], object] = lambda _: None) -> Effect[None]:
        """Makes up for a pod watch that is behind."""
        unlisted = set(self.objects.executors)

        def take(wire: WireObject) -> Found | None:
            if record := self._record_if_ours(Kind.POD, wire):
                unlisted.discard(record.name)
                return Found(record)
            not_ours(wire)
            return None

        scheme = LABEL_SCHEMES[self.kind]
        selector = (
            f"{scheme.name}={app_name_label(self.key.name)},{labels.SPARK_ROLE} in ({','.join(scheme.roles)})"
        )
        yield from self._list(Kind.POD, selector, take)
        yield PodsListed(sorted(unlisted))

    def list_orphans(self, sibling: Record) -> Effect[Searched]:
        """Finds what Spark made, without our labels, for a driver that was deleted without its dependents."""
        run = f"{labels.SPARK_APP_ID}={sibling.spark_application_id}"
        selectors = {Kind.CONFIG_MAP: f"{run},{labels.SPARK_ROLE}=executor", Kind.VOLUME_CLAIM: run}
        for kind, selector in selectors.items():

            def take(wire: WireObject, kind: Kind = kind) -> Found | None:
                if wire.metadata.owner_references:
                    return None
                return Found(replace(self._record(kind, wire), submission_id=sibling.submission_id))

            yield from self._list(kind, selector, take)
        return Searched("orphans", sibling.spark_application_id)

    def unsearched_kinds(self, driver: Record) -> list[Kind]:
        kinds = dict.fromkeys((*driver.creates, *self.objects.set_kinds))
        return [kind for kind in kinds if Searched(kind, driver.uid) not in self.teardown.searched]

    def list_made_by(self, driver: Record, is_kept: bool) -> Effect[None]:
        """Finds the sets and claims that a driver, which has stopped, made for its executors."""
        pod = (yield from self.read_object(driver.object_name, Lane.CLEANUP)) if is_kept else None
        volumes = msgspec.json.decode(pod.spec).get("volumes", ()) if pod else ()
        its_own = {each.get("persistentVolumeClaim", {}).get("claimName") for each in volumes}
        for kind in self.unsearched_kinds(driver):

            def take(wire: WireObject, kind: Kind = kind) -> Found | None:
                metadata, is_claim = wire.metadata, kind is Kind.VOLUME_CLAIM
                owners = [owner.uid for owner in metadata.owner_references]
                # A StatefulSet's claims have no owner, but they have the labels of its pods.
                of_a_set = is_claim and not owners and metadata.labels.get(labels.SPARK_ROLE) == "executor"
                if (driver.uid in owners or of_a_set) and not (is_claim and metadata.name in its_own):
                    record = self._record(kind, wire)
                    return Found(replace(record, origin=Origin.SPARK, submission_id=driver.submission_id))
                return None

            # Spark gives its sets no label at all.
            selector = "" if kind in EXECUTOR_SETS else f"{labels.SPARK_APP_ID}={driver.spark_application_id}"
            try:
                yield from self._list(kind, selector, take)
            except ApiError as error:
                # Our right to sets is optional, and a driver that goes takes them along.
                if is_kept or error.code != 403:
                    raise
            yield Searched(kind, driver.uid)

    def _list(self, kind: Kind, selector: str, take: Callable[[WireObject], Found | None]) -> Effect[None]:
        call = Call(
            Verb.LIST, kind, self.key.namespace, params={"labelSelector": selector}, lane=Lane.CLEANUP
        )
        return list_each(call, take)

    def _record_if_ours(self, kind: Kind, wire: WireObject) -> Record | None:
        submission_id, driver_uid = self.recorded_run
        known = (self.objects.get((kind, wire.metadata.name)), *self.objects.drivers())
        uids = {driver_uid, *(each.uid for each in known if each)}
        if (origin := origin_of(kind, wire.metadata, self.key, submission_id, uids, self.kind)) is None:
            return None
        record = self._record(kind, wire)
        if origin is Origin.RESTORED:
            # Its labels route its events to the actor of the UID that is gone.
            record.origin, record.watched = origin, False
        return record

    def _record(self, kind: Kind, wire: WireObject) -> Record:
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
