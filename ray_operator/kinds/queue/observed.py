"""The state of one namespace's queue. All of it comes from the API server, so any actor can take over."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from ray_operator.engine.effects import Call, Fact, Outcome, Result, Verb
from ray_operator.engine.freshness import Freshness
from ray_operator.engine.messages import News, Retry, Signal
from ray_operator.engine.observed import Observed, Rechecked
from ray_operator.engine.plan import Plan
from ray_operator.kinds.queue.cycle import Memory
from ray_operator.kinds.queue.members import QueueEntry, entry_from
from ray_operator.kinds.queue.state import RULES, QueueState, Rule
from ray_operator.model.kinds import Kind, Resource
from ray_operator.model.policy import SparkPolicy
from ray_operator.model.quota import Quota
from ray_operator.model.status.ticket import Ticket
from ray_operator.model.wire import decode_object

RuleName = tuple[Resource, str]
_SKIP_FOR = 30.0


@dataclass(frozen=True, slots=True)
class QueuePlan(Plan):
    memory: Memory | None = None


class EntrySeen(Fact, frozen=True):
    """By a list or a read. A run that is gone has no ticket."""

    entry: QueueEntry


class ListEnded(Fact, frozen=True):
    """Every ticket of the namespace has been listed."""


class WriteRefused(Fact, frozen=True):
    entry: QueueEntry
    cause: str


class ObservedQueue(Observed[Any]):
    def __init__(self, default: SparkPolicy | None, *arguments: Any) -> None:
        super().__init__(*arguments)
        # There is no resource to read.
        self.freshness = Freshness.SYNCED
        self.rules: dict[RuleName, Rule] = {}
        self._default = [default] if default else []
        self.line = QueueState(self._default)
        self.memory: Memory | None = None
        # Whether a list has shown all that another leader or actor admitted or offered.
        self.listed = False
        # The rules that were read since the last recheck, found or not.
        self.looked_for: set[RuleName] = set()
        # By name: when a quota was deleted. Kept until a replacement reports its use.
        self.missing: dict[str, float] = {}
        # By UID: until when an application whose status we may not write is passed over.
        self.skipped: dict[str, float] = {}
        # When room was last offered to a run.
        self.moved_at = self.now
        self.watched: set[str] = set()
        self._rules_changed = False

    @property
    def pace(self) -> float:
        # A pass costs O(unsettled).
        return 0.05 + len(self.line.unsettled) / 2000

    def unknown_caps(self, ticket: Ticket) -> list[RuleName]:
        """The caps that a ticket names and we have not seen: the run's actor may have had them first."""
        unseen = set(ticket.caps) - self.line.caps.keys()
        names = {(Kind.QUOTA if cap.startswith("quota ") else Kind.POLICY, cap.split()[-1]) for cap in unseen}
        return sorted(names - self.looked_for)

    def absorb(self, news: News, now: float) -> None:
        super().absorb(news, now)
        self._follow_rules()
        self.skipped = {uid: until for uid, until in self.skipped.items() if now < until}

    def absorb_fact(self, fact: Fact) -> None:
        match fact:
            case EntrySeen(entry):
                self._learn_entry(entry)
            case ListEnded():
                self.listed = True
            case WriteRefused(entry, cause):
                # One application, say behind a webhook, must not hold up the rest (G8).
                self.skipped[entry.uid] = self.now + _SKIP_FOR
                self.report(Retry("AdmissionRefused", f"cannot write the ticket of {entry.name}: {cause}"))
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
            self._learn_entry(replace(item, ticket=None) if deleted else item)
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
        if kind in RULES:
            if result.outcome in (Outcome.DONE, Outcome.GONE):
                rule = RULES[kind](decode_object(result.body)) if result.body else None
                self.looked_for.add((kind, call.name))
                self._learn_rule((kind, call.name), rule)
                self._follow_rules()
        elif call.verb is not Verb.LIST and result.outcome is Outcome.DONE:
            self._learn_entry(entry := entry_from(decode_object(result.body), kind))
            if call.verb is Verb.PATCH_STATUS and entry.ticket and entry.ticket.offered:
                self.moved_at = self.now

    def _learn_entry(self, entry: QueueEntry) -> None:
        known = self.line.members.get(entry.uid)
        if not (known and known.entry.version > entry.version):
            self.revision += 1
            self.line.put(entry)

    def _learn_rule(self, name: RuleName, rule: Rule | None) -> None:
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
