"""The state of one namespace's queue. All of it comes from the API server, so any actor can take over."""

from collections.abc import Callable
from typing import Any

from ray_operator.controllers.queue.admission import Item, accounts_of
from ray_operator.controllers.queue.line import Entrant, Line, entrant_from
from ray_operator.core.effects import Call, Outcome, Result, Verb
from ray_operator.core.freshness import Freshness
from ray_operator.core.messages import News, Signal
from ray_operator.core.observed import Observed
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Kind, Resource
from ray_operator.model.policy import SparkPolicy
from ray_operator.model.quota import LimitRange, Quota
from ray_operator.model.wire import WireObject, decode_object

# Longer than a deleted pod's usual grace period, after which its room comes back by itself.
LASTS_AFTER = 45.0


class ObservedQueue(Observed[Any]):
    def __init__(
        self,
        default: SparkPolicy | None,
        kind: Resource,
        parse: Callable[[WireObject], Any],
        key: Key,
        now: float,
    ) -> None:
        super().__init__(kind, parse, key, now)
        # There is no resource to read.
        self.freshness = Freshness.SYNCED
        self.rules: dict[str, Quota | LimitRange | SparkPolicy] = {}
        self._default = [default] if default else []
        self.line = Line(self._default)
        # Whether a list has shown all that another leader or actor admitted.
        self.listed = False
        # An admission that got no answer. It may yet land, so nobody else is admitted until that is settled.
        self.unanswered: Call | None = None
        # By UID: until when an application whose status we may not write is passed over.
        self.set_aside: dict[str, float] = {}
        self.moved_at = self.rechecked_at = now
        self.watched: set[str] = set()
        # For each item, rising levels of use by outside pods, and since when each has been reached.
        self._levels: dict[Item, list[tuple[int, float]]] = {}
        self._rules_changed = False

    @property
    def pace(self) -> float:
        # A pass costs O(admitted).
        return 0.05 + len(self.line.admitted) / 2000

    def lasting(self, now: float) -> tuple[dict[Item, int], float]:
        """What outside pods have held all through the last while, and when that may next rise."""
        levels = [(item, *each) for item, steps in self._levels.items() for each in steps]
        young = [since + LASTS_AFTER for _, _, since in levels if now < since + LASTS_AFTER]
        old = {item: amount for item, amount, since in levels if now >= since + LASTS_AFTER}
        return old, min(young, default=float("inf"))

    def absorb(self, news: News, now: float) -> None:
        super().absorb(news, now)
        if self._rules_changed:
            self.line.follow([*self.rules.values(), *self._default])
            self._rules_changed = False
        self.set_aside = {uid: until for uid, until in self.set_aside.items() if now < until}
        accounts = accounts_of(self.line) if self.line.lanes else {}
        self._levels = {item: self._stepped(item, each.outside) for item, each in accounts.items()}

    def object_changed(self, item: Entrant | Quota | LimitRange | SparkPolicy, deleted: bool) -> None:
        if isinstance(item, Entrant):
            (self.watched.discard if deleted else self.watched.add)(item.uid)
            self.learn_entrant(item, deleted)
            return
        self._rules_changed = True
        if deleted:
            self.rules.pop(item.uid, None)
        else:
            self.rules[item.uid] = item

    def signalled(self, signal: Signal) -> None:
        if signal is Signal.RELISTED:
            # No end is reported for what the watch never saw begin.
            for uid in self.line.members.keys() - self.watched:
                self.line.remove(uid)
                self.listed = False

    def call_answered(self, call: Call, result: Result) -> None:
        if call.verb is Verb.LIST:
            return
        if result.outcome is Outcome.DONE:
            self.learn_entrant(entrant_from(decode_object(result.body), Kind(call.kind)))

    def learn_entrant(self, entrant: Entrant, deleted: bool = False) -> None:
        known = self.line.members.get(entrant.uid)
        if known and known.entrant.version > entrant.version:
            return
        self.revision += 1
        if deleted:
            self.line.remove(entrant.uid)
        else:
            self.line.put(entrant)

    def _stepped(self, item: Item, amount: int) -> list[tuple[int, float]]:
        steps = self._levels.get(item, [])
        since = min((at for level, at in steps if level >= amount), default=self.now)
        lower = [each for each in steps if each[0] < amount]
        # Of those that have lasted, only the highest matters.
        lasted = sum(self.now >= at + LASTS_AFTER for _, at in lower)
        return [*lower[max(lasted - 1, 0) :], (amount, since)] if amount else []
