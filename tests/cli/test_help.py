"""Help and imports are quick because of what they leave unloaded."""

import ast
import subprocess
import sys
from pathlib import Path

import ray_operator
from ray_operator.settings import SETTINGS, flag_of
from tests.support.command_line import call

ALL_HELP = """
import contextlib
from ray_operator.cli.main import _COMMANDS
from ray_operator.cli.main import main
for command in _COMMANDS:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
"""


def loaded_by(code):
    script = f"{code}\nimport sys; print(*sys.modules, file=sys.stderr)"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return set(result.stderr.split())


def test_no_help_loads_a_slow_library():
    slow = {"aiohttp", "asyncio", "kubernetes", "loguru", "msgspec", "pydantic", "ray", "rich", "yaml"}

    assert not loaded_by(ALL_HELP) & slow


def test_the_package_imports_nothing_until_asked():
    assert {name for name in loaded_by("import ray_operator") if "ray" in name} == {"ray_operator"}


def test_each_setting_is_a_flag_with_its_description(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "1000")
    shown = call(capsys, "run", "--help").out

    for name, field in SETTINGS.items():
        assert f"{flag_of(name)} " in shown and field.help in shown, "run `make generate`"


def test_every_export_exists_and_only_the_direct_client_needs_ray():
    names = ", ".join(name for name in ray_operator.__all__ if name != "DirectClient")

    assert "ray" not in loaded_by(f"from ray_operator import {names}")
    assert not hasattr(ray_operator, "Absent")


def test_type_checkers_see_the_exports_that_programs_get():
    tree = ast.parse(Path(ray_operator.__file__).read_text())
    imports = next(each for each in tree.body if isinstance(each, ast.If)).body
    declared = {name.asname: each.module for each in imports for name in each.names}

    assert declared == {name: f"ray_operator.{module}" for name, module in ray_operator._MODULES.items()}
