"""Who may start. The operator acts on this, and the command line shows it."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ray_operator.controllers.queue.line import Line, Member
from ray_operator.model.quota import amount_text

# The name of a cap, and one of its resources.
Item = tuple[str, str]


@dataclass(slots=True)
class Account:
    hard: int
    # By admitted runs: what each has reserved, or what it uses if that is more.
    held: int = 0
    # The part of that which restartPolicy Always will never give back.
    permanent: int = 0
    # By pods outside the queue, and by those of runs that have ended.
    outside: int = 0

    @property
    def free(self) -> int:
        return self.hard - self.held - self.outside


class Verdict(NamedTuple):
    member: Member
    admit: bool
    # How many to reserve.
    executors: int
    note: str


def accounts_of(line: Line) -> dict[Item, Account]:
    accounts = {}
    for name, cap in line.caps.items():
        claims = [(each, each.claims[name]) for each in line.admitted.values() if name in each.claims]
        for resource, hard in cap.hard.items():
            account = accounts[name, resource] = Account(hard)
            in_use = 0
            for member, claim in claims:
                driver, executor = claim.driver[resource], claim.executor[resource]
                held = driver + executor * max(member.ticket.executors, member.entrant.executors)
                account.held += held
                account.permanent += held * member.ticket.permanent
                in_use += driver * member.entrant.drivers + executor * member.entrant.executors
            account.outside = max(0, (cap.used or {}).get(resource, 0) - in_use)
    return accounts


def verdicts(line: Line, lasting: Mapping[Item, int], set_aside: Collection[str] = ()) -> Iterator[Verdict]:
    """On the heads of the queue, in order, up to the first that may start.

    `lasting` is what pods outside the queue have held for so long that it is not worth waiting for.
    """
    accounts = accounts_of(line)
    running = Counter(each.group for each in line.admitted.values())
    lanes = list(line.lanes.values())

    def place(lane: int, index: int) -> tuple[object, ...]:
        member = lanes[lane][index]
        return member.rank[0], running[member.group], *member.rank[1:], lane, index

    heads = sorted(place(lane, 0) for lane in range(len(lanes)))
    # The caps that an earlier run waits for. Letting a later one past would starve it.
    blocked: set[str] = set()
    while heads:
        *_, lane, index = heapq.heappop(heads)
        assert isinstance(lane, int) and isinstance(index, int)
        member = lanes[lane][index]
        if not blocked.isdisjoint(member.claims):
            continue
        if member.entrant.uid in set_aside:
            if index + 1 < len(lanes[lane]):
                heapq.heappush(heads, place(lane, index + 1))
            continue
        executors, scarce = _most_executors(member, accounts, lasting)
        if executors < min(1, member.ticket.executors):
            yield Verdict(member, False, 0, f"it can never start, and others go ahead: {scarce}")
            continue
        short = [item for item, needed in _needs(member, executors, accounts) if needed > accounts[item].free]
        if not short:
            wanted = member.ticket.executors
            note = scarce and f"only {executors} of its {wanted} executors are reserved, because {scarce}"
            yield Verdict(member, True, executors, note)
            return
        # One that waits for its own team's cap keeps no other team from the quota.
        short = [item for item in short if line.caps[item[0]].used is None] or short
        blocked.update(name for name, _ in short)
        needs = dict(_needs(member, executors, accounts))
        words = (f"{item[1]} in {item[0]} (it needs {amount_text(needs[item])})" for item in short)
        yield Verdict(member, False, executors, f"it is next, and short of {', '.join(words)}")


def in_order(line: Line) -> list[Member]:
    """All who wait, as they would start if no run ended and none arrived."""
    running = Counter(each.group for each in line.admitted.values())
    keyed = []
    for member in sorted((each for lane in line.lanes.values() for each in lane), key=lambda each: each.rank):
        keyed.append(((member.rank[0], running[member.group], *member.rank[1:]), member))
        running[member.group] += 1
    return [member for _, member in sorted(keyed, key=lambda each: each[0])]


def _needs(member: Member, executors: int, accounts: Mapping[Item, Account]) -> Iterator[tuple[Item, int]]:
    for name, resource in accounts:
        if (claim := member.claims.get(name)) and (
            needed := claim.driver[resource] + claim.executor[resource] * executors
        ):
            yield (name, resource), needed


def _most_executors(
    member: Member, accounts: Mapping[Item, Account], lasting: Mapping[Item, int]
) -> tuple[int, str]:
    """How many of its executors could ever fit, or -1 if not even the driver could, and what keeps it so."""
    executors, scarce = member.ticket.executors, ""
    for item, needed in _needs(member, member.ticket.executors, accounts):
        account, claim = accounts[item], member.claims[item[0]]
        ceiling = account.hard - account.permanent - min(lasting.get(item, 0), account.outside)
        if needed > ceiling:
            room, each = ceiling - claim.driver[item[1]], claim.executor[item[1]]
            if (fitting := room // each if room >= 0 else -1) < executors:
                executors = fitting
                scarce = f"it needs {amount_text(needed)} of {item[1]}, "
                scarce += f"and {item[0]} can give {amount_text(ceiling)}"
    return executors, scarce
