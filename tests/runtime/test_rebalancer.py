"""Which shards move when Ray's nodes come and go."""

import random

import pytest

from ray_operator.runtime.rebalancer import Rebalancer


def settle(places, nodes, refusing=()):
    """Carries out moves until there is none, and returns their targets."""
    spread, targets = Rebalancer(), []
    while move := spread.next_move(places, nodes):
        shard, node = move
        targets.append(node)
        assert len(targets) <= len(places) + len(nodes), "the moves never end"
        if node not in refusing:
            places[shard] = node
    return targets


@pytest.mark.parametrize("seed", range(20))
def test_shards_end_up_even(seed):
    draw = random.Random(seed)
    nodes = list("abcdef")[: draw.randint(1, 6)]
    places = draw.choices(nodes[:2], k=draw.randint(1, 16))

    settle(places, nodes)

    counts = [places.count(node) for node in nodes]
    assert max(counts) - min(counts) <= 1


def test_no_shard_moves_without_need():
    assert settle(["a", "a", "b"], ["a", "b"]) == []
    assert settle(["a", "a"], []) == []


def test_a_node_that_refuses_a_shard_is_tried_once():
    places = ["head"] * 4

    assert settle(places, ["head", "draining", "new"], refusing=["draining"]) == ["draining", "new", "new"]
    assert sorted(places) == ["head", "head", "new", "new"]
