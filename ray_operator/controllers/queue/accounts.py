"""Who holds what under each cap. The operator acts on this, and the command line shows it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ray_operator.controllers.queue.members import Item, Member
from ray_operator.model.quota import CONFIG_MAPS, ONE, is_object
from ray_operator.model.ticket import Stage

if TYPE_CHECKING:
    from ray_operator.controllers.queue.line import Line


class Holding(NamedTuple):
    reserved: int
    used: int
    # Its reservation, or what it uses and may keep if that is more.
    held: int


@dataclass(slots=True)
class Account:
    hard: int
    # The quota's own figure. A policy has none.
    quota_used: int | None
    # By admitted runs.
    reserved: int = 0
    used: int = 0
    held: int = 0

    @property
    def outside(self) -> int:
        """What pods outside the queue use, and what runs that have ended still do."""
        return max(0, (self.quota_used or 0) - self.used)

    @property
    def free(self) -> int:
        return self.hard - self.held - self.outside


def holding(member: Member) -> dict[Item, Holding]:
    ticket, live, holdings = member.ticket, member.live, {}
    lent, has_driver = ticket.lent_above is not None, ticket.stage is not Stage.NO_DRIVER
    for item, (driver, executor, of_policy) in member.claims.items():
        # Nothing but the queue keeps Spark from taking all that it was told of under a policy.
        count = max(ticket.executors, ticket.limit or 0) if of_policy and not lent else ticket.executors
        reserved = driver * (has_driver or not lent) + executor * count
        made = _objects_made(member, item[1], driver) if is_object(item[1]) else driver * has_driver
        used = made + executor * member.entrant.executors
        holdings[item] = Holding(reserved, used, max(reserved, driver * has_driver + executor * live))
    return holdings


def accounts_of(line: "Line") -> dict[Item, Account]:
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
    """Only those that surely exist. Any other would hide one of somebody else's in the quota's figure."""
    if member.ticket.stage is Stage.RUNNING and resource == CONFIG_MAPS:
        # The driver makes one for its executors.
        return amount - ONE
    return amount * member.runs
