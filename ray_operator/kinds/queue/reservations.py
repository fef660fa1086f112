"""Rules for admitted runs: lends unused reservations, reclaims surplus executors, and breaks deadlocks."""

from collections.abc import Iterable
from datetime import datetime

from ray_operator.kinds.queue.cycle import Change, Cycle, stamp
from ray_operator.kinds.queue.members import Item, Member
from ray_operator.model.durations import format_duration
from ray_operator.model.status.ticket import Stage

# We cannot see whether a run with dynamic allocation wants an executor, so reclaiming for it backs off.
_MOST_DOUBLINGS = 5
# A fixed-size run has more likely lost a race for the capacity. It gets this many tries before backing off.
_TRIES_WITHOUT_BACKOFF = 4
_LONGEST_RECLAIM = 300.0


def review_reservations(cycle: Cycle) -> None:
    refused: dict[str, float] = {}
    unused = []
    for member in cycle.unsettled:
        ticket, uid, live = member.ticket, member.uid, member.entry.executors
        refused_since = idle_since = None
        if not _shortfall(cycle, member):
            if _has_spare(member):
                idle_since = cycle.since("unused", uid, ticket.stage, live, stored=ticket.idle_since)
        elif live < max(ticket.executors, min(member.wanted, 1)) or not member.runs:
            refused_since = refused[uid] = cycle.since("refused", uid, live, stored=ticket.refused_since)
        if (tries := cycle.earlier.unused_reclaims.get(uid)) and not live:
            cycle.memory.unused_reclaims[uid] = tries
        cycle.note(
            member,
            idle_since=cycle.worth_storing(idle_since),
            refused_since=cycle.worth_storing(refused_since),
        )
        if uid in cycle.skipped:
            continue
        wants_it_back = ticket.lent_above is not None and (live > ticket.lent_above or not ticket.executors)
        if member.runs and wants_it_back:
            cycle.change(member, lent_above=None)
        elif idle_since is not None and cycle.due(idle_since + cycle.patience, "lend a reservation"):
            unused.append(member)
    if not cycle.changes_due:
        _enforce_policy_caps(cycle)
    if not cycle.changes_due:
        _unblock_refused(cycle, refused)
    if not cycle.changes_due and (cycle.line.sections or any(each.grows for each in cycle.unsettled)):
        for member in unused:
            lend(cycle, member)
            # The capacity has been unused for queue_patience already, so the next run need not wait again.
            for cap in member.caps:
                cycle.memory.clocks["idle", cap] = cycle.now - cycle.patience


def lend(cycle: Cycle, member: Member) -> None:
    live = member.entry.executors
    cycle.change(member, executors=_needed_now(member), wanted=member.wanted, lent_above=live)


def _enforce_policy_caps(cycle: Cycle) -> None:
    """Reclaims executors when a policy's cap is exceeded, as by a run that takes back what it had lent."""
    over = {
        item: account.used - account.hard
        for item, account in cycle.accounts.items()
        if account.quota_used is None and account.used > account.hard
    }
    if over and not any(each.ticket.keep for each in cycle.unsettled):
        lenders = [each for each in cycle.unsettled if each.ticket.wanted and each.ticket.limit is not None]
        cycle.changes_due += reclaim(cycle, over, lenders)


def reclaim(cycle: Cycle, short: dict[Item, int], holders: Iterable[Member]) -> list[Change]:
    """Reclaims surplus executors, youngest runs first, and subtracts what that frees from `short`."""
    changes = []
    for member in sorted(holders, key=lambda each: each.rank, reverse=True):
        sizes = {
            item: each.executor for item, each in member.claims.items() if item in short and each.executor
        }
        count = min(member.surplus, max((-(-short[item] // size) for item, size in sizes.items()), default=0))
        if count > 0 and member.uid not in cycle.skipped:
            changes.append(
                Change(member, {"keep": member.live - count, "keep_until": reclaim_deadline(cycle)})
            )
            for item, size in sizes.items():
                short[item] -= size * count
    return changes


def reclaim_to_grow(cycle: Cycle, member: Member, room: dict[Item, int]) -> int:
    """Reclaims surplus for a run that is short. Returns its new reservation, or 0 if it cannot grow."""
    others = [e for e in cycle.unsettled if e is not member and e.uid not in cycle.skipped and e.surplus]
    within_reach = dict(room)
    for other in others:
        for item, claim in other.claims.items():
            if item in room and not claim.of_policy:
                within_reach[item] += claim.executor * other.surplus
    executors = min(member.wanted, member.fitting(within_reach))
    short = {item: needed - room[item] for item, needed in member.needs(executors).items()}
    changes = reclaim(cycle, short, others)
    if executors < member.least or not is_met(short):
        return 0
    cycle.changes_due += changes
    return executors


def reclaim_deadline(cycle: Cycle) -> datetime:
    """When reclaiming ends. Spark replaces executors at once, so it lasts while a driver may be starting."""
    return stamp(cycle.now + min(cycle.patience / 2, _LONGEST_RECLAIM))


def stop_drivers(
    cycle: Cycle, short: dict[Item, int], drivers: Iterable[Member], saved: Member
) -> list[Change]:
    """Stops drivers, retryable and young ones first, and subtracts what that frees from `short`."""
    changes = []
    for member in sorted(drivers, key=lambda each: (each.ticket.retryable, each.rank), reverse=True):
        if helps := [item for item, e in member.claims.items() if e.driver and short.get(item, 0) > 0]:
            words = (
                f"the queue stopped its driver to end a deadlock: {helps[0][0]} had refused "
                f"{saved.entry.name} all executors for {format_duration(cycle.patience)} (queue_patience)"
            )
            changes.append(Change(member, {"stop": words}))
            for item in helps:
                short[item] -= member.claims[item].driver
    return changes


def is_met(short: dict[Item, int]) -> bool:
    return all(amount <= 0 for amount in short.values())


def _unblock_refused(cycle: Cycle, refused: dict[str, float]) -> None:
    """Frees capacity for one run that a quota has refused for too long, preferring one with no retries."""
    if any(each.ticket.stop for each in cycle.unsettled if each.uid not in cycle.skipped):
        cycle.restart("refused")
        return
    for member in sorted((e for e in cycle.unsettled if e.uid in refused), key=lambda e: e.ticket.retryable):
        tries = cycle.memory.unused_reclaims.get(member.uid, 0)
        doublings = min(max(tries - _TRIES_WITHOUT_BACKOFF * (not _is_elastic(member)), 0), _MOST_DOUBLINGS)
        if not cycle.due(refused[member.uid] + cycle.patience * 2**doublings, "end a deadlock"):
            continue
        if changes := _free_room_for(cycle, member, refused):
            cycle.changes_due += changes
            if member.runs:
                cycle.memory.unused_reclaims[member.uid] = tries + 1
            else:
                cycle.change(member, keep_until=reclaim_deadline(cycle))
            cycle.restart("refused", member.uid)
            return
        if not cycle.line.sections or member.uid in cycle.skipped:
            continue
        # Nothing can be freed for this run, so its unused reservation only blocks others.
        if not member.runs:
            if _has_spare(member):
                lend(cycle, member)
        elif member.ticket.executors > member.entry.executors:
            cycle.change(member, executors=member.entry.executors, wanted=member.wanted)


def _free_room_for(cycle: Cycle, member: Member, refused: dict[str, float]) -> list[Change]:
    ticket, live = member.ticket, member.entry.executors
    elastic = _is_elastic(member)
    if (live and elastic) or (ticket.lent_above is not None and not member.runs):
        return []
    others = [each for each in cycle.unsettled if each is not member and each.uid not in cycle.skipped]
    short = _shortfall(cycle, member)
    changes = reclaim(cycle, short, others)
    if is_met(short):
        missing = 1 if elastic else max(ticket.executors - live, 1)
        return reclaim(cycle, _shortfall(cycle, member, missing), others)
    if live or not member.runs:
        return []
    stuck = (
        each
        for each in others
        if each.ticket.stage is Stage.PENDING or (each.ticket.stage is Stage.RUNNING and each.uid in refused)
    )
    changes += stop_drivers(cycle, short, stuck, member)
    return changes if is_met(short) else []


def _shortfall(cycle: Cycle, member: Member, executors: int | None = None) -> dict[Item, int]:
    """What the quotas lack, by their status, for the run's next pod or for this many more executors."""
    if not (member.runs or (member.ticket.stage is Stage.NO_DRIVER and member.entry.refused)):
        return {}
    count = int(member.runs) if executors is None else executors
    short = {}
    for item, claim in member.claims.items():
        account, needed = cycle.accounts[item], claim.driver * (not member.runs) + claim.executor * count
        if needed and account.quota_used is not None and account.quota_used + needed > account.hard:
            short[item] = account.quota_used + needed - account.hard
    return short


def _is_elastic(member: Member) -> bool:
    return member.ticket.most > member.wanted


def _needed_now(member: Member) -> int:
    """A running driver keeps a reservation for one executor, without which it could never finish."""
    return min(member.ticket.executors, max(member.entry.executors, int(member.runs)))


def _has_spare(member: Member) -> bool:
    ticket = member.ticket
    if ticket.lent_above is None and (
        ticket.stage is Stage.NO_DRIVER or (ticket.limit or 0) > max(member.entry.executors, ticket.executors)
    ):
        return True
    return _needed_now(member) < ticket.executors
