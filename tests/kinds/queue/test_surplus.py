"""Who gets the executors that nobody reserved."""

import pytest

from ray_operator.model import labels
from ray_operator.run.settings import RunSettings
from tests.simulation.teams import Teams, ticket_of

PATIENCE = RunSettings().queue_patience


@pytest.mark.parametrize(("wanted", "expected"), [(3, [1, 3, 1]), (4, [2, 4, 0]), (7, [1, 5, 0])])
def test_g11_a_run_that_started_short_gets_surplus_before_a_younger_one(world, wanted, expected):
    teams = Teams(world, cores=8)
    teams.submit("greedy", executors=7, annotations={labels.OURS + "min-executors": "1"})
    world.run(10)
    teams.submit("older", executors=wanted)
    world.run(2 * PATIENCE)
    assert teams.executors("older") == 1
    teams.submit("young", executors=1)
    world.run(PATIENCE + 10)
    assert ticket_of(teams["older"])["executors"] == expected[1]
    world.run(3 * PATIENCE)
    assert [teams.executors(name) for name in ("greedy", "older", "young")] == expected
