"""A run that no quota could ever hold is a problem at once, and one that merely waits is not (G11)."""

from ray_operator.kinds.application.summary import summarize
from tests.kinds.queue.test_admission import Teams


def test_g11_only_a_run_that_can_never_start_is_too_large(world):
    teams = Teams(world, cores=3)
    teams.submit("huge", spec={"driver": {"cores": 8}})
    teams.submit("a", "b", "c")

    def problems():
        rows = (summarize(teams[name].wire, world.now) for name in ("huge", "a", "b", "c"))
        return {each.metadata.name: each.problem.reason for each in rows if each.problem}

    world.run(5)
    for second in range(120):
        assert problems() == {"huge": "TooLarge"}
        if second == 60:
            teams.finish("a")
        world.run(1)
