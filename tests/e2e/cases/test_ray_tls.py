"""Nothing of ours crosses the network between Ray's nodes in the clear (G14)."""

import json
import shutil
import subprocess
import sys

import pytest

from ray_operator.sandbox.child import environment_with


@pytest.mark.timeout(400)
@pytest.mark.skipif(not all(map(shutil.which, ("unshare", "nsenter", "ip"))), reason="needs Linux's tools")
def test_g14_a_head_a_worker_and_a_direct_caller_show_no_credentials_on_the_wire(tmp_path):
    isolated = ["unshare", "--map-current-user", "--keep-caps", "--net"]
    command = [*isolated, sys.executable, "-m", "tests.e2e.cases.two_machines", tmp_path]

    result = subprocess.run(command, env=environment_with({}), capture_output=True, text=True, check=False)

    assert result.returncode == 0, result.stderr
    seen = json.loads(result.stdout)
    assert "answered SUSPENDED" in seen["caller"]
    assert seen["bytes"] > 100_000 and seen["legible"] == []
