"""The order of the line, and that finding its head takes no more work as it grows."""

import random
import sys
from collections import Counter
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from ray_operator.engine.messages import News
from ray_operator.kinds.queue.controller import Internal, decide
from ray_operator.kinds.queue.members import QueueEntry, place_of
from ray_operator.kinds.queue.observed import ObservedQueue
from ray_operator.kinds.queue.order import Walk
from ray_operator.kinds.queue.state import QueueState
from ray_operator.model.keys import Key
from ray_operator.model.quota import Quota
from ray_operator.model.status.ticket import ContainerShape, PodShape, Ticket
from ray_operator.run.settings import RunSettings


def entry(number, group="", millicores=1000, **fields):
    pod = PodShape(containers=(ContainerShape(requests={"cpu": f"{millicores}m"}),))
    since = datetime.fromtimestamp(number, UTC)
    ticket = Ticket(since=since, driver=pod, executor=pod, executors=1, group=group, **fields)
    return QueueEntry(str(number), 1, str(number), {}, ticket)


def quota(cores):
    return Quota("quota", 1, "compute", {"requests.cpu": cores * 1000}, {}, ())


@pytest.mark.parametrize("seed", range(20))
def test_g11_the_next_run_is_the_one_that_a_full_sort_gives(seed):
    chance, line = random.Random(seed), QueueState([quota(9)])
    for _ in range(150):
        fields = {"priority": chance.randrange(2), "admitted": chance.random() < 0.2}
        group, millicores = f"team={chance.randrange(4)}", chance.choice([500, 1000, 2000])
        line.put(entry(chance.randrange(40), group, millicores, **fields))
        line.remove(str(chance.randrange(80)))
        running = Counter(each.group for each in line.admitted.values())
        waiting = [each for each in line.members.values() if not each.ticket.admitted]
        first = next(iter(Walk(line.sections.values(), (), line.running, ())), None)
        assert first is min(waiting, key=lambda each: place_of(each, running), default=None)
        assert first is next(iter(line.in_order()), None)


def calls_for_an_admission(waiting, group_of, millicores_of):
    """From a run's end to the write that gives its room away. Counted calls do not depend on the machine."""
    observed = ObservedQueue(None, Internal.QUEUE, lambda _: None, Key("jobs", "", ""), 1e6)
    holders = [entry(n, group_of(n), admitted=True) for n in range(20)]
    waiters = [entry(n, group_of(n), millicores_of(n)) for n in range(20, 20 + waiting)]
    observed.absorb(News(objects={e.uid: (e, False) for e in (quota(40), *holders, *waiters)}), 1e6)
    observed.listed, calls = True, 0

    def count(*_):
        nonlocal calls
        calls += 1

    def settle(changed):
        observed.absorb(News(objects={changed.uid: (changed, False)}), 1e6)
        return decide(observed, 1e6, RunSettings()).effects

    sys.setprofile(count)
    try:
        (effect,) = settle(replace(holders[0], ticket=None))
        chosen = observed.line.members[next(effect).name].entry
        assert not settle(replace(chosen, ticket=replace(chosen.ticket, admitted=True)))
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.parametrize("group_of", [lambda _: "", lambda n: f"team={n % 7}", lambda n: f"user={n}"])
@pytest.mark.parametrize("millicores_of", [lambda _: 1000, lambda n: 1000 - n % 499])
def test_g11_an_admission_takes_no_more_work_with_ten_times_as_many_waiting(group_of, millicores_of):
    few, many = (calls_for_an_admission(waiting, group_of, millicores_of) for waiting in (200, 2000))
    assert many <= 1.05 * few
