"""Gives free capacity to the head of the line, which starts short or is overtaken after queue_patience."""

from typing import Any

from ray_operator.kinds.queue.cycle import Cycle, stamp
from ray_operator.kinds.queue.members import Item, Member
from ray_operator.kinds.queue.order import Walk
from ray_operator.kinds.queue.reservations import is_met, reclaim, reclaim_deadline, reclaim_to_grow
from ray_operator.model.quota import ALL_PODS, amount_text, is_object

# Seconds at the head of the line before a ticket says so. In a moving line the note would be stale at once.
_NOTES_AFTER = 2.0
# A quota's status lags behind a run's, so a change must last this long to count.
_QUOTA_STATUS_LAG = 5.0
# When no waiter could start, only this many get a note that says why.
_MOST_NOTES = 10
_NOT_WAITING = dict.fromkeys(("note", "next_since", "idle_since"))
_RETAINED = "; finished drivers count until they are deleted (keep_succeeded_driver, keep_failed_driver)"


def review_line(cycle: Cycle) -> None:
    line = cycle.line
    idle = _idle_caps(cycle)
    growing = [each for each in cycle.unsettled if each.grows]
    walk = Walk(line.sections.values(), growing, line.running, cycle.skipped)
    # For each cap, the admitted run that is still short of executors and so gets its capacity first.
    kept_for: dict[str, Member] = {}
    for seen, member in enumerate(walk):
        if cycle.changes_due or (seen > _MOST_NOTES + len(growing) and not idle):
            break
        if ahead := next((kept_for[cap] for cap in sorted(member.caps) if cap in kept_for), None):
            if not (member.ticket.admitted or _starts_on_surplus(cycle, member, _room_of(cycle, member))):
                _note_wait(cycle, member, _behind_note(cycle, ahead), None)
                walk.blocked |= member.caps & kept_for.keys()
        elif member.ticket.admitted:
            kept_for |= dict.fromkeys(_consider(cycle, member, idle), member)
        else:
            walk.blocked |= _consider(cycle, member, idle)
            if any(each.gives_room for each in cycle.changes_due):
                count_passing(cycle, walk.passed_by(member))
                break
    else:
        if not cycle.changes_due:
            for uid in line.noted - cycle.notes.keys():
                cycle.note(line.members[uid], **_NOT_WAITING)
            return
    # Keep the timers of the waiters that this walk did not reach.
    for state, since in cycle.earlier.clocks.items():
        if state[0] in ("next", "unblocked") and state[1] in line.members:
            cycle.memory.clocks.setdefault(state, since)


def count_passing(cycle: Cycle, passed: Member | None) -> None:
    if passed:
        cycle.change(passed, passed=passed.ticket.passed + 1)


def is_out_of_patience(cycle: Cycle, idle_since: float | None, doublings: int = 0) -> bool:
    limit = cycle.patience * 2 ** min(doublings, 30)
    return idle_since is not None and cycle.due(idle_since + limit, "stop keeping room for the next run")


def _idle_caps(cycle: Cycle) -> dict[str, float]:
    """For each cap with free capacity that some waiter could use, since when that has been so."""
    line, free = cycle.line, {item: each.free for item, each in cycle.accounts.items()}
    usable = {cap for each in line.sections.values() if each.could_use(free) for cap in each.caps}
    heads = [*(line.members[uid] for uid in line.noted), *(each for each in cycle.unsettled if each.grows)]
    stored = {cap: e.ticket.idle_since for e in heads if e.ticket.idle_since for cap in e.caps}
    return {cap: cycle.since("idle", cap, stored=stored.get(cap)) for cap in usable}


def _consider(cycle: Cycle, member: Member, idle: dict[str, float]) -> set[str]:
    """Admits the run or grows its reservation. If it must wait, returns the caps that it blocks."""
    ticket = member.ticket
    hard, room = _hard_for(cycle, member), _room_of(cycle, member)
    if ticket.admitted and ticket.note and (note := _short_note(member, ticket.executors, room)):
        cycle.note(member, note=note)
    if too_small := _short(member, member.least, hard):
        if not ticket.admitted:
            (cap, resource), needed = item, _ = next(iter(too_small.items()))
            words = (
                f"it needs {amount_text(needed)} of {resource}, and {cap} can give {amount_text(hard[item])}"
            )
            if cycle.line.caps[cap].problem:
                words = f"{cap} is invalid"
            cycle.note(member, **_NOT_WAITING | {"note": f"it can never start, and others go ahead: {words}"})
        return set()
    aim, fitting = min(member.wanted, _under_policies(member, hard)), member.fitting(room)
    short = _short(member, member.least if fitting < member.least else aim, room)
    # A run that waits for a policy's cap must not block other teams from the quota.
    short = {item: each for item, each in short.items() if member.claims[item].of_policy} or short
    caps = {cap for cap, _ in short}
    idle_since = min((idle[cap] for cap in caps if cap in idle), default=None)
    if fitting >= member.least:
        if (
            not short
            or ticket.admitted
            or ticket.overtaken
            or _gains_nothing_by_waiting(cycle, member, aim, room)
            or is_out_of_patience(cycle, idle_since)
        ):
            _grant(cycle, member, min(fitting, aim), room)
            return set()
    elif not ticket.admitted and _starts_on_surplus(cycle, member, room):
        return set()
    elif ticket.overtaken_at and _is_overtaken(cycle, member):
        _note_wait(cycle, member, f"others go ahead, as it is short of {_in_words(short)}", None)
        return set()
    elif is_out_of_patience(cycle, idle_since, ticket.overtaken):
        cycle.change(member, overtaken=ticket.overtaken + 1, overtaken_at=stamp(cycle.now))
        cycle.memory.outside = {item: each.outside for item, each in cycle.accounts.items()}
    if not ticket.overtaken_at:
        whole = {item: each for item, each in _short(member, aim, room).items() if item[0] in caps}
        _note_wait(cycle, member, f"it is next, and short of {_in_words(whole)}", idle_since)
    else:
        _note_wait(cycle, member, ticket.note, None)
    return caps


def _hard_for(cycle: Cycle, member: Member) -> dict[Item, int]:
    return {item: cycle.accounts[item].hard for item in member.claims}


def _room_of(cycle: Cycle, member: Member) -> dict[Item, int]:
    own = member.holdings() if member.ticket.admitted else {}
    return {item: cycle.accounts[item].free + (own[item].held if own else 0) for item in member.claims}


def _gains_nothing_by_waiting(cycle: Cycle, member: Member, aim: int, room: dict[Item, int]) -> bool:
    """Whether the run is larger than a quota, and so may start short once the others have their pods."""
    if not member.fitting(_hard_for(cycle, member)) < aim <= _under_policies(member, room):
        return False
    return all(each.entry.executors >= each.ticket.executors for each in cycle.unsettled)


def _starts_on_surplus(cycle: Cycle, member: Member, room: dict[Item, int]) -> bool:
    """Whether reclaiming others' surplus executors lets the run start, once queue_patience has run out."""
    short = {item: needed - room[item] for item, needed in _short(member, member.least, room).items()}
    if not short or any(member.claims[item].of_policy for item in short):
        return False
    changes = reclaim(cycle, short, cycle.unsettled)
    if not (is_met(short) and is_out_of_patience(cycle, _next_since(cycle, member))):
        return False
    # Admitted runs of at least its priority that are still short get the surplus first.
    ahead = (e for e in cycle.unsettled if e.grows and e.caps & member.caps and e.rank[0] <= member.rank[0])
    if not any(_grows_on_surplus(cycle, each) for each in ahead if each.uid not in cycle.skipped):
        cycle.changes_due += changes
        _grant(cycle, member, member.least, room, keep_until=reclaim_deadline(cycle))
    return True


def _grows_on_surplus(cycle: Cycle, member: Member) -> bool:
    room = _room_of(cycle, member)
    if executors := reclaim_to_grow(cycle, member, room):
        _grant(cycle, member, executors, room)
    return bool(executors)


def _is_overtaken(cycle: Cycle, member: Member) -> bool:
    """Whether others may still go ahead: while what was there when the run was overtaken keeps it out.

    Once only later runs are in its way, capacity is kept for it again, and for twice as long.
    """
    assert member.ticket.overtaken_at
    accounts, then = cycle.accounts, cycle.memory.outside
    room = {
        item: accounts[item].hard - min(accounts[item].outside, then.setdefault(item, accounts[item].outside))
        for item in member.claims
    }
    for other in cycle.line.admitted.values():
        admitted_at = other.ticket.admitted_at
        if other is not member and not (admitted_at and admitted_at > member.ticket.overtaken_at):
            for item, each in other.holdings().items():
                if item in room:
                    claim = other.claims[item]
                    room[item] -= each.held - claim.executor * other.surplus * (not claim.of_policy)
    if member.fitting(room) < member.least:
        return True
    if cycle.due(cycle.since("unblocked", member.uid) + _QUOTA_STATUS_LAG, "keep room for the next run"):
        cycle.change(member, overtaken_at=None)
    return False


def _grant(cycle: Cycle, member: Member, executors: int, room: dict[Item, int], **fields: Any) -> None:
    ticket, wanted = member.ticket, member.wanted
    fields |= {**_NOT_WAITING, "executors": executors, "overtaken_at": None}
    if not ticket.admitted:
        fields |= {"admitted": True, "admitted_at": stamp(cycle.now), "overtaken": 0, "passed": 0}
        if any(each.of_policy and each.executor for each in member.claims.values()):
            fields["limit"] = min(max(ticket.most, wanted), _under_policies(member, room))
        if executors < (reachable := min(wanted, fields.get("limit", wanted))):
            fields["wanted"] = reachable
    if executors < wanted and executors == fields.get("limit"):
        # Spark reads its limit once, so this note holds even if the cap is raised.
        cap, resource = next(e for e in _short(member, executors + 1, room) if member.claims[e].of_policy)
        fields["note"] = (
            f"it keeps to {executors} of its {wanted} executors: "
            f"{cap} had no more {resource} for it when it started"
        )
    elif executors < wanted:
        fields["note"] = _short_note(member, executors, room)
    cycle.change(member, **fields)


def _short_note(member: Member, executors: int, room: dict[Item, int]) -> str:
    for cap, resource in _short(member, member.wanted, room):
        return f"only {executors} of its {member.wanted} executors are reserved: {cap} is short of {resource}"
    return ""


def _behind_note(cycle: Cycle, ahead: Member) -> str:
    name = ahead.entry.name
    for cap, _ in _short(ahead, ahead.wanted, _hard_for(cycle, ahead)):
        return f"it is next, but free room goes to {name}, which wants more executors than {cap} can hold"
    return f"it is next, once {name} has its executors"


def _note_wait(cycle: Cycle, member: Member, note: str, idle_since: float | None) -> None:
    if member.ticket.admitted:
        if idle_since is not None:
            cycle.note(member, idle_since=cycle.worth_storing(idle_since))
    elif cycle.due((since := _next_since(cycle, member)) + _NOTES_AFTER, "say what is short"):
        cycle.note(member, note=note, next_since=stamp(since), idle_since=cycle.worth_storing(idle_since))


def _next_since(cycle: Cycle, member: Member) -> float:
    stored = member.ticket.next_since
    return stored.timestamp() if stored else cycle.since("next", member.uid)


def _short(member: Member, executors: int, room: dict[Item, int]) -> dict[Item, int]:
    """The run's needs with this many executors, for each resource of which `room` has too little."""
    return {item: needed for item, needed in member.needs(executors).items() if needed > max(room[item], 0)}


def _under_policies(member: Member, room: dict[Item, int]) -> int:
    return member.fitting({item: each for item, each in room.items() if member.claims[item].of_policy})


def _in_words(short: dict[Item, int]) -> str:
    words = ", ".join(
        f"{item[1]} in {item[0]} (it needs {amount_text(each)})" for item, each in short.items()
    )
    return words + _RETAINED * any(name == ALL_PODS or is_object(name) for _, name in short)
