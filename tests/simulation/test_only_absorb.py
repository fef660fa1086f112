"""While each kind lives through faults, neither `decide` nor an effect's own code changes the state."""

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from ray_operator.engine.effects import Effect
from ray_operator.engine.observed import Observed
from tests.kinds.schedule import test_replacing
from tests.simulation import test_guarantees, test_queue, test_servers
from tests.simulation.schedules import schedule_world
from tests.simulation.state_check import (
    only_absorb_changes_state,  # noqa: F401
)
from tests.simulation.world import simulated_world


@settings(
    max_examples=3,
    derandomize=True,
    phases=[Phase.generate],
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    test_guarantees.CLIMATES,
    test_guarantees.SPECS,
    st.lists(st.tuples(test_guarantees.STEPS, test_guarantees.TIMINGS), min_size=30, max_size=40),
)
def test_of_applications(climate, spec, life):
    test_guarantees.live(climate, spec, life)


def test_of_servers():
    test_servers.test_g1_g3_g4_g5_g6_hold_for_a_server_and_it_is_ready_once_the_faults_stop(0)


def test_of_schedules():
    with schedule_world() as world:
        test_replacing.test_g13_replace_deletes_no_run_for_one_that_cannot_start(world)


def test_of_the_queue():
    test_queue.simulate(0, [test_queue.Day.surplus])


def test_an_effect_that_assigns_is_caught(monkeypatch, only_absorb_changes_state):  # noqa: F811
    read = Observed.read

    def careless_read(observed) -> Effect[None]:
        yield from read(observed)
        observed.objects.driver_ended_at += 1

    monkeypatch.setattr(Observed, "read", careless_read)
    with simulated_world() as world:
        world.start()
        world.run(1000)

    found = only_absorb_changes_state.violations
    assert any(each.endswith("changed ObservedApplication.objects") for each in found)
    found.clear()
