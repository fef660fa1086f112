"""An upgrade that forgets the CRDs: the operator changes nothing, and the command that it names mends it."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from ray_operator.kinds.registry import custom_resource_definitions
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.client import CRD
from ray_operator.sandbox.control_plane import ControlPlane
from ray_operator.sandbox.errors import SandboxError
from tests.support.applications import spark_application
from tests.support.chart_account import chart_account
from tests.support.operators import OperatorWithoutRay
from tests.support.waiting import wait_for
from tests.upgrade.definitions import definitions_of

COMMAND = "ray-operator crds | kubectl apply --server-side --force-conflicts -f -"


def as_typed(command, plane):
    programs = (Path(sys.executable).parent, plane.binaries.kubectl.parent)
    environment = {
        "PATH": os.pathsep.join(map(str, programs)),
        "KUBECONFIG": str(plane.kubeconfig),
        "HOME": str(plane.directory),
    }
    subprocess.run(["/bin/sh", "-c", command], env=environment, check=True)


def refusal(account, namespace):
    with OperatorWithoutRay(account, autostart=False, namespaces=[namespace]) as operator:
        operator.start(wait=False)
        assert operator.wait_for_exit() == 1
        (line,) = operator.output().splitlines()
        return line


def runs_the_job(kube, account, namespace):
    """The chart's roles read the CRDs' published form, which follows a moment later. A pod would restart."""
    with suppress(SandboxError), OperatorWithoutRay(account, namespaces=[namespace]) as operator:
        wait_for(lambda: kube.list(Kind.CONFIG_MAP, namespace, {labels.APP_NAME: "job"}), "the run")
        assert operator.logs(level="warning") == operator.logs(level="error") == []
        return True
    return False


@pytest.fixture
def plane(commit):
    with ControlPlane(crds=definitions_of(commit)) as started:
        yield started


@pytest.mark.parametrize(("commit", "is_older"), [("7faa755", True), ("ffacfa2", True), ("c8cb41c", False)])
def test_g2_the_command_that_the_operator_names_upgrades_a_releases_crds(plane, commit, is_older):
    kube, namespace = plane.client, f"from-{commit}"
    kube.create_namespace(namespace)
    account = chart_account(plane, namespace, namespaces=[namespace])
    stored = kube.create(spark_application("job", namespace))
    published = f"/openapi/v3/apis/{Kind.APPLICATION.api_version}"
    wait_for(lambda: kube.send("GET", published)[0] == 200, "the CRDs to be published")

    if is_older:
        line = refusal(account, namespace)
        assert "the CRD sparkapplications.sparkoperator.k8s.io lacks " in line
        assert line.endswith(f"; run: {COMMAND}")
        assert kube.get(Kind.APPLICATION, namespace, "job") == stored
    as_typed(COMMAND, plane)

    ours = custom_resource_definitions()[0]
    assert kube.get(CRD, None, ours["metadata"]["name"])["spec"]["versions"] == ours["spec"]["versions"]
    assert kube.get(Kind.APPLICATION, namespace, "job")["metadata"] == stored["metadata"]
    wait_for(lambda: runs_the_job(kube, account, namespace), "the operator to start")


@pytest.mark.parametrize("kind", [Kind.CONNECT, Kind.POLICY])
def test_the_operator_does_not_start_with_a_crd_missing(bare_plane, kind):
    others = [each for each in custom_resource_definitions() if each["spec"]["names"]["kind"] != kind]

    line = refusal(bare_plane.with_crds(others).operator_kubeconfig, "default")

    assert line.endswith(f"the CRD {kind.plural}.{kind.group} is not installed; run: {COMMAND}")
