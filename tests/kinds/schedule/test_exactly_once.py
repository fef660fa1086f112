"""Each tick and token starts one run, whatever goes wrong around it."""

import random

import pytest

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.simulation.api_server import OPERATOR, USER
from tests.simulation.network import Fault
from tests.simulation.schedules import schedule_world
from tests.support.virtual_time import EPOCH

PERIOD = 300
ROUNDS = 8
KINDS = (Kind.SCHEDULE, Kind.APPLICATION)


def unsettle(world, dice):
    """Arranges mishaps for the coming requests."""
    if dice.random() < 0.4:
        world.start()
    for shard in world.shards:
        shard.stalled |= {kind for kind in KINDS if dice.random() < 0.3}
    for _ in range(dice.randrange(4)):
        mishap = dice.choice([*Fault, world.crash, lambda: touch(world, dice)])
        world.network.plan(dice.randrange(4), mishap)


def touch(world, dice):
    world.server.patch(world.schedule, {"metadata": {"labels": {"touched": str(dice.random())}}}, USER)


def settle(world, dice, last):
    """A deposed leader may stay blind for several rounds, and then wake up."""
    world.network.script.clear()
    if not world.shards:
        world.start()
    for shard in world.shards if last else [*world.shards[-2:], dice.choice(world.shards)]:
        shard.stalled.clear()
        if dice.random() < 0.3:
            world.act(shard.relist, dice.choice(KINDS))
    world.act(world.deliver)
    world.run(40)


@pytest.mark.parametrize("policy", ["Allow", "Forbid", "Replace"])
@pytest.mark.parametrize("seed", range(25))
def test_through_crashes_lost_responses_stale_watches_and_deposed_leaders(seed, policy):
    dice = random.Random(f"{policy} {seed}")
    with schedule_world() as world:
        limit = dice.randrange(3)
        world.create("*/5 * * * *", concurrencyPolicy=policy, successfulRunHistoryLimit=limit)
        expected, unfinished, replaced = 0, [], set()
        for number in range(1, ROUNDS + 1):
            for by_token in (True, False) if dice.random() < 0.4 else (False,):
                if not by_token:
                    world.run(EPOCH + number * PERIOD - 1 - world.loop.wall_time())
                unsettle(world, dice)
                if by_token:
                    world.run_now(f"token-{number}")
                world.run(dice.choice([1.5, 4, 30]))
                # As a short time to live would, before the operator is back.
                brief = world.started[expected:] if dice.random() < 0.3 else []
                for name in brief:
                    world.server.delete(world.server.get(Kind.APPLICATION, name), USER)
                settle(world, dice, last=number == ROUNDS)

                if policy == "Replace":
                    replaced.update(unfinished)
                    unfinished = []
                if not (policy == "Forbid" and unfinished):
                    expected += 1
                    unfinished += [] if brief else world.started[-1:]
                assert len(world.started) == expected
                assert world.status["lastRunName"] == world.started[-1]
                assert set(unfinished) <= set(world.runs) and not replaced & set(world.runs)
                if dice.random() < 0.6:
                    while unfinished:
                        world.finish(unfinished.pop())
                world.run()

        assert set(world.runs) <= set(world.started)
        for change in world.server.changes:
            if change.removed and change.by == OPERATOR:
                held = labels.HOLD_ANNOTATION in change.new.metadata["annotations"]
                assert held or change.new.state == "COMPLETED" or change.new.name in replaced
