"""The working state of one scheduling cycle: accounts, timers, and the ticket writes that it decides on."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from ray_operator.engine.plan import Step
from ray_operator.kinds.queue.members import Item, Member
from ray_operator.kinds.queue.state import QueueState


class Change(NamedTuple):
    member: Member
    # New values, by the names of Ticket's attributes.
    fields: dict[str, Any]

    @property
    def gives_room(self) -> bool:
        return "admitted" in self.fields or self.fields.get("executors", 0) > self.member.ticket.executors


@dataclass(slots=True)
class Memory:
    """What one cycle passes to the next. Timers that have run for long are also stored on tickets."""

    # Since when each state has lasted. A cycle that does not ask for a state resets its timer.
    clocks: dict[tuple[Hashable, ...], float] = field(default_factory=dict)
    # By UID: how often capacity was reclaimed for a run that then did not use it.
    unused_reclaims: dict[str, int] = field(default_factory=dict)
    # Each cap's outside use when a run was last overtaken.
    outside: dict[Item, int] = field(default_factory=dict)


class Cycle(Step):
    def __init__(
        self, line: QueueState, skipped: Collection[str], earlier: Memory | None, now: float, patience: float
    ) -> None:
        super().__init__(now)
        self.line = line
        self.skipped = skipped
        self.patience = patience
        self.accounts = line.accounts()
        # The admitted runs that do not have exactly their reservation.
        self.unsettled = sorted(line.unsettled.values(), key=lambda each: each.rank)
        self.earlier = earlier or Memory()
        self.memory = Memory(outside=dict(self.earlier.outside))
        # The writes to make, in order. Each depends on those before it.
        self.changes_due: list[Change] = []
        # By UID, the notes and timers that tickets should show. Written only when no other write is due.
        self.notes: dict[str, dict[str, Any]] = {}
        self._is_first = earlier is None

    def since(self, *state: Hashable, stored: datetime | None = None) -> float:
        """Since when a state has lasted. A new actor's first cycle starts from the `stored` time."""
        start = stored.timestamp() if stored and self._is_first else self.now
        return self.memory.clocks.setdefault(state, self.earlier.clocks.get(state, start))

    def restart(self, kind: str, uid: str | None = None) -> None:
        for state in self.memory.clocks:
            if state[0] == kind and uid in (None, state[1]):
                self.memory.clocks[state] = self.now

    def change(self, member: Member, **fields: Any) -> None:
        self.changes_due.append(Change(member, fields))

    def note(self, member: Member, **fields: Any) -> None:
        self.notes.setdefault(member.uid, {}).update(fields)

    def worth_storing(self, since: float | None) -> datetime | None:
        """A timer as a ticket stores it: None at first, since most states end too soon to merit a write."""
        lasted = since is not None and self.due(since + self.patience / 4, "store a clock")
        return stamp(since) if lasted and since else None


def stamp(at: float) -> datetime:
    return datetime.fromtimestamp(round(at, 3), UTC)
