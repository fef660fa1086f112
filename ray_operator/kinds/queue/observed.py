"""The state of one namespace's queue. All of it comes from the API server, so any actor can take over."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ray_operator.engine.effects import Call, Fact, Outcome, Result, Verb
from ray_operator.engine.freshness import Freshness
from ray_operator.engine.messages import News, Retry, Signal
from ray_operator.engine.observed import Observed, Rechecked
from ray_operator.engine.plan import Plan
from ray_operator.kinds.queue.cycle import Memory
from ray_operator.kinds.queue.members import QueueEntry, entry_from
from ray_operator.kinds.queue.state import QueueState
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Kind, Resource
from ray_operator.model.policy import SparkPolicy
from ray_operator.model.quota import Quota
from ray_operator.model.status.ticket import Ticket
from ray_operator.model.wire import WireObject, decode_object

Rule = Quota | SparkPolicy
_SKIP_FOR = 30.0


@dataclass(frozen=True, slots=True)
class QueuePlan(Plan):
    memory: Memory | None = None


class EntrantListed(Fact, frozen=True):
    entry: QueueEntry


class ListEnded(Fact, frozen=True):
    """Every ticket of the namespace has been listed."""


class EntrantGone(Fact, frozen=True):
    uid: str


class RoomOffered(Fact, frozen=True):
    """The line has moved."""


class WriteRefused(Fact, frozen=True):
    entry: QueueEntry
    cause: str


class CapsRead(Fact, frozen=True):
    caps: frozenset[str]


class ObservedQueue(Observed[Any]):
    def __init__(
        self,
        default: SparkPolicy | None,
        parse_rule: Mapping[Resource, Callable[[WireObject], Rule]],
        kind: Resource,
        parse: Callable[[WireObject], Any],
        key: Key,
        now: float,
    ) -> None:
        super().__init__(kind, parse, key, now)
        # There is no resource to read.
        self.freshness = Freshness.SYNCED
        self.rules: dict[tuple[Resource, str], Rule] = {}
        self._default = [default] if default else []
        self._parse_rule = parse_rule
        self.line = QueueState(self._default)
        self.memory: Memory | None = None
        # Whether a list has shown all that another leader or actor admitted or offered.
        self.listed = False
        # The caps that a ticket named before our watch did, and that were read.
        self.looked_for: set[str] = set()
        # By name: when a quota was deleted. Kept until a replacement reports its use.
        self.missing: dict[str, float] = {}
        # By UID: until when an application whose status we may not write is passed over.
        self.skipped: dict[str, float] = {}
        self.moved_at = now
        self.watched: set[str] = set()
        self._rules_changed = False

    @property
    def pace(self) -> float:
        # A pass costs O(unsettled).
        return 0.05 + len(self.line.unsettled) / 2000

    def unknown_caps(self, ticket: Ticket) -> dict[str, tuple[Resource, str]]:
        """The caps that a ticket names and we have not seen: the run's actor may have had them first."""
        unknown = set(ticket.caps) - self.line.caps.keys() - self.looked_for
        named = {
            cap: (Kind.QUOTA if cap.startswith("quota ") else Kind.POLICY, cap.split()[-1]) for cap in unknown
        }
        return {cap: name for cap, name in named.items() if name[0] in self._parse_rule}

    def absorb(self, news: News, now: float) -> None:
        super().absorb(news, now)
        self._follow_rules()
        self.skipped = {uid: until for uid, until in self.skipped.items() if now < until}

    def absorb_fact(self, fact: Fact) -> None:
        match fact:
            case EntrantListed(entry):
                self.learn_entry(entry)
            case ListEnded():
                self.listed = True
            case EntrantGone(uid):
                self.line.remove(uid)
                self.revision += 1
            case RoomOffered():
                self.moved_at = self.now
            case WriteRefused(entry, cause):
                # One application, say behind a webhook, must not hold up the rest (G8).
                self.skipped[entry.uid] = self.now + _SKIP_FOR
                self.report(Retry("AdmissionRefused", f"cannot write the ticket of {entry.name}: {cause}"))
            case CapsRead(caps):
                self.looked_for |= caps
            case Rechecked():
                self.rechecked_at, self.looked_for = self.now, set()
            case _:
                super().absorb_fact(fact)

    def absorb_plan(self, plan: Plan, now: float) -> None:
        super().absorb_plan(plan, now)
        if isinstance(plan, QueuePlan):
            self.memory, self.missing = plan.memory, {}

    def object_changed(self, item: QueueEntry | Rule, deleted: bool) -> None:
        if isinstance(item, QueueEntry):
            (self.watched.discard if deleted else self.watched.add)(item.uid)
            self.learn_entry(item, deleted)
            return
        name = (Kind.QUOTA, item.name) if isinstance(item, Quota) else (Kind.POLICY, item.key.name)
        known = self.rules.get(name)
        if not deleted and not (known and known.version > item.version):
            self._learn_rule(name, item)
        elif deleted and known and known.uid == item.uid:
            self._learn_rule(name, None)

    def signalled(self, signal: Signal) -> None:
        if signal is Signal.RELISTED:
            # The watch reports no deletion of a run that only our list or a read has shown.
            for uid in self.line.members.keys() - self.watched:
                self.line.remove(uid)
                self.listed = False

    def call_answered(self, call: Call, result: Result) -> None:
        kind = call.kind
        if kind in self._parse_rule:
            if result.outcome in (Outcome.DONE, Outcome.GONE):
                rule = self._parse_rule[kind](decode_object(result.body)) if result.body else None
                self._learn_rule((kind, call.name), rule)
                self._follow_rules()
        elif call.verb is not Verb.LIST and result.outcome is Outcome.DONE:
            self.learn_entry(entry_from(decode_object(result.body), kind))

    def learn_entry(self, entry: QueueEntry, deleted: bool = False) -> None:
        known = self.line.members.get(entry.uid)
        if known and known.entry.version > entry.version:
            return
        self.revision += 1
        if deleted:
            self.line.remove(entry.uid)
        else:
            self.line.put(entry)

    def _learn_rule(self, name: tuple[Resource, str], rule: Rule | None) -> None:
        self._rules_changed = True
        if rule:
            self.rules[name] = rule
        if isinstance(rule, Quota) and rule.is_counted:
            self.missing.pop(rule.name, None)
        elif not rule and isinstance(self.rules.pop(name, None), Quota):
            self.missing[name[1]] = self.now

    def _follow_rules(self) -> None:
        if self._rules_changed:
            self.line.follow([*self.rules.values(), *self._default])
            self._rules_changed = False
