"""An operator as the chart confines it: roles in one namespace only, and a Ray that wants its token."""

import re
import secrets
import sys
from contextlib import closing

import pytest

from ray_operator.model.kinds import Kind
from ray_operator.sandbox.child import LOOPBACK, Child, environment_with, free_port
from ray_operator.sandbox.operator_process import OperatorProcess
from tests.support.chart_account import chart_account, chart_user
from tests.support.scene import Scene, on_failure

HOME, JOBS = "confined-operator", "confined-jobs"
TOKEN = secrets.token_hex(16)
# Through the project's own way into Ray, so that the client stays on loopback.
CLIENT = """
import sys
from ray_operator.runtime.local_ray import ray_session
with ray_session(sys.argv[1], ""):
    print("joined")
"""


@pytest.fixture(scope="module")
def confined(control_plane, kube, simulator, proxy, operators):
    operators.close()
    for name in (HOME, JOBS):
        kube.create_namespace(name)
    settings = {
        "namespaces": [JOBS],
        "leader_election": True,
        "leader_election_namespace": HOME,
        "shards": 1,
        "dedicated_actors": 1,
        "keep_succeeded_driver": "0s",
        "ingress_url_format": "{{$appName}}.example.com",
        "ray_listen": f"{LOOPBACK}:{free_port()}",
    }
    kubeconfig = chart_account(control_plane, HOME, **settings)
    with OperatorProcess(kubeconfig, environment={"RAY_AUTH_TOKEN": TOKEN}, **settings) as operator:
        yield Scene(kube, JOBS, simulator, operator, proxy)
    kube.request("DELETE", Kind.APPLICATION.path(JOBS))
    for name in (HOME, JOBS):
        kube.delete(Kind.NAMESPACE, None, name)


def test_the_roles_of_one_namespace_carry_every_part_of_the_lifecycle(confined, control_plane):
    scene = confined
    scene.submit("retried", spec=on_failure(), exit_codes=[1, 0])
    scene.submit("expiring", spec={"timeToLiveSeconds": 1})
    for name in ("suspended", "deleted"):
        scene.start(name)
    assert scene.objects("deleted", (Kind.INGRESS,))

    scene.edit("suspended", suspend=True)
    scene.delete(Kind.APPLICATION, "deleted")
    scene.cleaned("SUSPENDED", "suspended")
    scene.edit("suspended", suspend=False)
    scene.running("suspended")
    scene.end("suspended")

    assert scene.cleaned(name="retried")["executionAttempts"] == 2
    scene.cleaned(name="suspended")
    scene.wait(lambda: not scene.find(Kind.APPLICATION, "expiring"), "the expired application to go")
    scene.emptied()
    assert scene.reasons("retried")
    refused = [each for each in control_plane.audit.requests(user=chart_user(HOME)) if each.code == 403]
    # At start it asks for the CRD, and then makes do with the published schema.
    assert {each.resource for each in refused} == {"customresourcedefinitions"}
    assert scene.operator.logs(level="error") == []


@pytest.mark.parametrize(
    ("credentials", "joins"),
    [
        ({"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": TOKEN}, True),
        ({"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": "another" * 8}, False),
        ({"RAY_AUTH_MODE": "disabled"}, False),
    ],
    ids=["right-token", "wrong-token", "no-token"],
)
def test_only_a_ray_client_with_the_token_is_let_in(confined, tmp_path, credentials, joins):
    command = [sys.executable, "-c", CLIENT, confined.operator.settings["ray_listen"]]
    environment = environment_with({"HOME": str(tmp_path), **credentials})

    with closing(Child("the client", command, tmp_path / "log", environment=environment)) as client:
        code = client.wait(120)

    output = client.log.read_text()
    assert (code, "joined\n" in output) == ((0, True) if joins else (1, False)), output
    assert joins or re.search("has another token|needs the cluster's token", output), output
