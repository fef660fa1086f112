import random

from ray_operator.engine.placement import Claim, DedicatedBudget, Demand


def claims(*sizes):
    return [Claim(False, size) for size in sizes]


def test_the_greatest_claims_win_whichever_shard_has_them():
    places = DedicatedBudget(3, 2)
    places.note(0, Demand(0, claims(1, 2)))
    places.note(1, Demand(0, [Claim(True, 0), *claims(50, 40, 0)]))

    assert (places.grant(0), places.grant(1)) == (0, 3)


def test_a_place_passes_on_only_once_it_is_given_up():
    places = DedicatedBudget(1, 2)
    places.note(0, Demand(1, [Claim(False, 2).as_holder()]))
    places.note(1, Demand(0, claims(500)))
    assert (places.grant(0), places.grant(1)) == (0, 0)

    places.note(0, Demand(0, claims(2)))

    assert places.grant(1) == 1


def test_the_limit_holds_however_beats_interleave():
    chance = random.Random(0)
    places, allowed, held = DedicatedBudget(5, 3), [0] * 3, [0] * 3
    for _ in range(2000):
        shard = chance.randrange(3)
        places.note(shard, Demand(max(allowed[shard], held[shard]), claims(*chance.sample(range(99), 4))))
        allowed[shard] = places.grant(shard)
        held[shard] = chance.choice([allowed[shard], held[shard]])
        assert sum(map(max, allowed, held)) <= 5
