"""Kubeflow's own Go types, in a program that is built on first use. Go's caches make later builds quick."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.clients_go.go_types import GoTypes
from tests.e2e.conftest import forked_operators, operators, proxy, scene, scene_with  # noqa: F401


@pytest.fixture(scope="session")
def go(tmp_path_factory):
    if not shutil.which("go"):
        pytest.skip("Go is missing")
    program = tmp_path_factory.mktemp("go") / "roundtrip"
    subprocess.run(["go", "build", "-o", program, "."], cwd=Path(__file__).parent, check=True)
    return GoTypes(program)
