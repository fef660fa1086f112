import yaml

from ray_operator.kinds.registry import custom_resource_definitions
from tests.support.command_line import call


def test_crds_prints_the_definitions(capsys):
    assert list(yaml.load_all(call(capsys, "crds").out, yaml.CSafeLoader)) == custom_resource_definitions()
