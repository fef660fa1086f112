"""The chart's CRDs and roles, and the settings reference, follow the code."""

import pytest

from ray_operator.kinds.registry import custom_resource_definitions
from tests.support.helm import CHART
from tools.generate import generated_files

FILES = generated_files()


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_generated_file_is_current(path):
    is_current = path.read_text() == FILES[path]

    assert is_current, f"{path} is stale: run `make generate`"


def test_the_chart_has_no_other_crds():
    assert len([*(CHART / "crds").iterdir()]) == len(custom_resource_definitions())
