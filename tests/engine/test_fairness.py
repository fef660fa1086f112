import random

import pytest

from ray_operator.engine.fair_queue import FairQueue


def drain(queue):
    started = []
    while whose := queue.next_up():
        started.append(queue.start(*whose))
    return started


def test_g8_a_namespace_whose_work_hangs_leaves_others_their_share():
    queue = FairQueue(8)
    for number in range(40):
        queue.put("hanging", number, ["pod"])
    assert len(drain(queue)) == 8
    for number in range(40):
        queue.put("neighbour", number, ["pod"])
    assert [each.namespace for each in drain(queue)] == ["neighbour"] * 4


def test_g8_one_requester_cannot_hold_all_of_its_namespaces_places():
    queue = FairQueue(8, most_for_one_requester=4)
    queue.put("team", "large", range(100))
    assert len(drain(queue)) == 4
    queue.put("team", "small", ["pod"])
    assert [each.item for each in drain(queue)] == ["pod"]


def test_shedding_takes_from_the_longest_queue():
    queue = FairQueue(8)
    queue.put("quiet", "", ["kept"])
    queue.put("noisy", "", ["oldest", "newer"])
    queue.shed()
    assert {each.item for each in drain(queue)} == {"kept", "newer"}


@pytest.mark.parametrize("seed", range(5))
def test_everything_runs_once_in_order_and_within_the_bound(seed):
    chance, queue = random.Random(seed), FairQueue(4)
    running, done = [], {}
    for number in range(2000):
        queue.put(f"n{chance.randrange(30)}", chance.randrange(3), [number])
        while running and (chance.random() < 0.45 or number == 1999):
            queue.finish(*running.pop(chance.randrange(len(running)))[:2])
            for turn in drain(queue):
                running.append(turn)
                done.setdefault(turn[:2], []).append(turn.item)
        for turn in drain(queue):
            running.append(turn)
            done.setdefault(turn[:2], []).append(turn.item)
        assert len(running) == queue.running <= 16
    assert sorted(item for items in done.values() for item in items) == list(range(2000))
    assert all(items == sorted(items) for items in done.values())
