from importlib.metadata import version

from tests.support.command_line import call


def test_version(capsys):
    assert call(capsys, "--version").out == f"ray-operator {version('ray-operator')}\n"
