"""`explain` names the sidecar that keeps a finished driver Running, and when the operator stops it."""

import re
from datetime import datetime

import pytest

from ray_operator.kinds.application.description import VIEW
from ray_operator.model import labels
from tests.kinds.application.test_sidecars import READER, WITH_READER, end_spark, is_untouched
from tests.simulation.api_server import CLUSTER
from tests.support.descriptions import described


def explained(world, spec, **options):
    world.start(spec, annotations={labels.OURS + k.replace("_", "-"): v for k, v in options.items()})
    end_spark(world, 0)
    world.run(5)
    return upcoming(world)


def upcoming(world):
    return "\n".join(described(VIEW, world.application.wire, world.now, world.driver.wire).next)


@pytest.mark.parametrize(
    ("spec", "options"),
    [(WITH_READER, {}), (WITH_READER, {"sidecar_timeout": "1h", "keep_succeeded_driver": "0s"}), ({}, {})],
    ids=["default", "longer than the retention", "injected"],
)
def test_the_sidecar_is_stopped_when_explain_says(world, spec, options):
    text = explained(world, spec, **options)
    said = re.search(rf"sidecar {READER['name']}, which is stopped at (\S+)", text)

    assert "the driver pod is deleted at" not in text
    world.run(datetime.fromisoformat(said[1]).timestamp() - world.now - 2)
    assert is_untouched(world)
    world.run(4)
    assert not is_untouched(world)


def test_a_sidecar_with_no_limit_is_named_until_it_ends(world):
    assert "leaves to end by itself" in explained(world, WITH_READER, sidecar_timeout="never")

    world.server.patch(world.driver, {"status": {"phase": "Succeeded"}}, CLUSTER)

    assert "sidecar" not in upcoming(world)
