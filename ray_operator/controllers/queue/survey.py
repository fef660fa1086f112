"""The scratch pad of one decision of the queue: its accounts, its clocks, and the writes that it wants."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from ray_operator.controllers.queue.accounts import accounts_of
from ray_operator.controllers.queue.line import Line
from ray_operator.controllers.queue.members import Item, Member
from ray_operator.core.plan import Step


class Change(NamedTuple):
    member: Member
    # By the names of the ticket's attributes.
    fields: dict[str, Any]

    @property
    def gives_room(self) -> bool:
        return "admitted" in self.fields or self.fields.get("executors", 0) > self.member.ticket.executors


@dataclass(slots=True)
class Memory:
    """What one decision leaves to the next. Tickets keep the clocks that have run for long."""

    # Since when each state has lasted. A decision that does not ask for one stops its clock.
    clocks: dict[tuple[Hashable, ...], float] = field(default_factory=dict)
    # By UID: how often room was taken back for a run that has not used it.
    vain_tries: dict[str, int] = field(default_factory=dict)
    # What others used when a run was last overtaken.
    outside: dict[Item, int] = field(default_factory=dict)


class Survey(Step):
    def __init__(
        self, line: Line, set_aside: Collection[str], earlier: Memory | None, now: float, patience: float
    ) -> None:
        super().__init__(now)
        self.line = line
        self.set_aside = set_aside
        self.patience = patience
        self.accounts = accounts_of(line)
        # The admitted runs that a rule may concern.
        self.holders = sorted(line.restless.values(), key=lambda each: each.rank)
        self.earlier = earlier or Memory()
        self.memory = Memory(outside=dict(self.earlier.outside))
        # What to do next, in order. Each depends on those before it.
        self.changes_due: list[Change] = []
        # By UID, what tickets should say of how they fare. That is written when there is nothing to do.
        self.marks: dict[str, dict[str, Any]] = {}
        self._is_first = earlier is None

    def since(self, *state: Hashable, stored: datetime | None = None) -> float:
        """A new actor goes by what the last one stored."""
        start = stored.timestamp() if stored and self._is_first else self.now
        return self.memory.clocks.setdefault(state, self.earlier.clocks.get(state, start))

    def restart(self, kind: str, uid: str | None = None) -> None:
        for state in self.memory.clocks:
            if state[0] == kind and uid in (None, state[1]):
                self.memory.clocks[state] = self.now

    def change(self, member: Member, **fields: Any) -> None:
        self.changes_due.append(Change(member, fields))

    def mark(self, member: Member, **fields: Any) -> None:
        self.marks.setdefault(member.uid, {}).update(fields)

    def worth_storing(self, since: float | None) -> datetime | None:
        """Most states end by themselves within seconds, and should cost no write."""
        lasted = since is not None and self.due(since + self.patience / 4, "store a clock")
        return stamp(since) if lasted and since else None


def stamp(at: float) -> datetime:
    return datetime.fromtimestamp(round(at, 3), UTC)
