"""How much of each cap the admitted runs hold. The queue decides by this, and the command line shows it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ray_operator.kinds.queue.members import Item, Member
from ray_operator.model.quota import CONFIG_MAPS, ONE, is_object
from ray_operator.model.status.ticket import Stage

if TYPE_CHECKING:
    from ray_operator.kinds.queue.state import QueueState


class Holding(NamedTuple):
    reserved: int
    used: int
    # The reservation, or the run's use if that is more, without executors that are being reclaimed.
    held: int


@dataclass(slots=True)
class Account:
    hard: int
    # A ResourceQuota's status.used. None for a policy.
    quota_used: int | None
    # Totals over the admitted runs.
    reserved: int = 0
    used: int = 0
    held: int = 0

    @property
    def outside(self) -> int:
        """The quota's use by pods outside the queue, including those of runs that have ended."""
        return max(0, (self.quota_used or 0) - self.used)

    @property
    def free(self) -> int:
        return self.hard - self.held - self.outside


def holding(member: Member) -> dict[Item, Holding]:
    ticket, live, holdings = member.ticket, member.live, {}
    lent, has_driver = ticket.lent_above is not None, ticket.stage is not Stage.NO_DRIVER
    for item, (driver, executor, of_policy) in member.claims.items():
        # Nothing enforces a policy's cap later, so reserve all the executors that Spark was told it may have.
        count = max(ticket.executors, ticket.limit or 0) if of_policy and not lent else ticket.executors
        reserved = driver * (has_driver or not lent) + executor * count
        made = _objects_made(member, item[1], driver) if is_object(item[1]) else driver * has_driver
        used = made + executor * member.entry.executors
        holdings[item] = Holding(reserved, used, max(reserved, driver * has_driver + executor * live))
    return holdings


def accounts_of(line: "QueueState") -> dict[Item, Account]:
    return {
        (name, resource): Account(
            hard,
            None if cap.used is None else cap.used.get(resource, 0),
            *line.totals.get((name, resource), ()),
        )
        for name, cap in line.caps.items()
        for resource, hard in cap.hard.items()
    }


def _objects_made(member: Member, resource: str, amount: int) -> int:
    """Counts only objects that surely exist. Counting more would understate others' use of the quota."""
    if member.ticket.stage is Stage.RUNNING and resource == CONFIG_MAPS:
        # The driver makes one for its executors.
        return amount - ONE
    return amount * member.runs
