"""`explain` gives scripts the field that a refusal names (G12)."""

import pytest

from ray_operator.kinds.application.description import VIEW
from tests.simulation.api_server import USER
from tests.support.descriptions import described


@pytest.mark.parametrize(
    ("spec", "reason", "field"),
    [
        ({"executor": {"instances": 9}}, "OverLimit", "spec.executor.instances"),
        ({"driver": {"memory": "plenty"}}, "InvalidSpec", "spec.driver.memory"),
    ],
)
def test_g12_a_refused_spec_has_its_field(world, spec, reason, field):
    limits = {"limits": {"maxExecutors": 2}}
    world.server.create({"kind": "SparkPolicy", "metadata": {"name": "small"}, "spec": limits}, USER)
    world.run(1)
    world.submit(spec)
    world.run(5)

    explanation = described(VIEW, world.application.wire, world.now)

    assert (explanation.problem.reason, explanation.field) == (reason, field)
