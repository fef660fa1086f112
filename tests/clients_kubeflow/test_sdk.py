"""`make test-clients`: the Kubeflow SDK, unchanged, against the operator. Nodes and Spark are simulated."""

import json
import subprocess
from pathlib import Path

import pytest

from ray_operator.model import labels
from ray_operator.sandbox.operator_process import OperatorProcess
from tests.support.applications import spark_connect
from tests.support.environments import python_with
from tests.support.scene import RUN_KINDS
from tests.support.waiting import wait_for

# The first run installs the SDK.
pytestmark = pytest.mark.timeout(1800)

HERE = Path(__file__).parent


def test_the_sdk_creates_waits_for_lists_and_deletes_sessions(
    control_plane, kube, simulator, namespace, tmp_path
):
    python = python_with("kubeflow", HERE / "requirements.txt")
    for name in ("spark", "own"):
        kube.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}}, namespace)
    kube.create(spark_connect("by-hand", suspend=True), namespace)
    settings = {"shards": 1, "dedicated_actors": 0, "default_service_account": "spark"}

    with OperatorProcess(control_plane.operator_kubeconfig, **settings) as operator:
        done = subprocess.run(
            [python, "-P", HERE / "steps.py", namespace],
            env={"HOME": str(tmp_path), "KUBECONFIG": str(control_plane.kubeconfig)},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr
        wait_for(
            lambda: not any(kube.list(kind, namespace, labels.CONNECT_NAME) for kind in RUN_KINDS),
            "the sessions' objects to go",
        )
        assert operator.logs(level="error") == []

    seen = json.loads(done.stdout)
    for session, account in ((seen["plain"], "spark"), (seen["placed"], "own")):
        assert (session["state"], session["account"]) == ("Ready", account)
        assert session["service"] == f"{session['name']}-server"
    assert (seen["listed"], seen["left"]) == (["by-hand", "placed", seen["plain"]["name"]], [])
