from contextlib import closing

import psutil
import pytest

from ray_operator.keeper import is_alive
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.client import KubeClient, RequestError
from ray_operator.sandbox.control_plane import OPERATOR_USER, ControlPlane
from ray_operator.sandbox.simulator.process import Simulator
from tests.support.applications import spark_application
from tests.support.pods import config_map, plain_pod, wait_for_phase
from tests.support.waiting import wait_for


def test_the_garbage_collector_knows_applications(kube, namespace):
    uid = kube.create(spark_application("owner", namespace))["metadata"]["uid"]
    owned = config_map("owned")
    owner = {
        "apiVersion": Kind.APPLICATION.api_version,
        "kind": Kind.APPLICATION,
        "name": "owner",
        "uid": uid,
    }
    owned["metadata"]["ownerReferences"] = [owner]
    kube.create(owned, namespace)
    kube.delete(Kind.APPLICATION, namespace, "owner")
    wait_for(lambda: not kube.find(Kind.CONFIG_MAP, namespace, "owned"), "the collector", timeout=15)


def test_the_audit_log_tells_users_apart(control_plane, kube, namespace):
    kube.create(config_map("by-admin"), namespace)
    with closing(KubeClient(control_plane.operator_kubeconfig)) as operator:
        operator.create(config_map("by-operator"), namespace)
    (request,) = wait_for(
        lambda: control_plane.audit.requests(user=OPERATOR_USER, namespace=namespace), "a record"
    )
    assert (request.verb, request.resource, request.name, request.code) == (
        "create",
        "configmaps",
        "by-operator",
        201,
    )


def test_other_users_may_do_only_what_they_were_granted(control_plane, namespace):
    with (
        closing(KubeClient(control_plane.unprivileged_kubeconfig)) as nobody,
        pytest.raises(RequestError, match="forbidden"),
    ):
        nobody.list(Kind.POD, namespace)
    rules = [{"apiGroups": [""], "resources": ["pods"], "verbs": ["list"]}]
    with closing(KubeClient(control_plane.service_account_kubeconfig(namespace, "reader", rules))) as reader:
        wait_for(lambda: reader.send("GET", Kind.POD.path(namespace))[0] == 200, "the grant")
        with pytest.raises(RequestError, match="forbidden"):
            reader.list(Kind.SERVICE, namespace)


@pytest.mark.server
def test_objects_and_the_simulator_survive_a_restart_and_nothing_survives_the_end():
    with ControlPlane(crds=[]) as plane, Simulator(plane, termination_status=False):
        assert plane.client.send("GET", Kind.APPLICATION.path())[0] == 404
        plane.client.create(config_map("kept"), "default")
        plane.restart_api_server()
        assert plane.client.find(Kind.CONFIG_MAP, "default", "kept")
        plane.client.create(plain_pod("pod"), "default")
        wait_for_phase(plane.client, "default", "pod", "Running")
        processes = [psutil.Process(pid) for pid in plane.pids.values()]
    assert [is_alive(process) for process in processes] == [False] * 3
    assert not plane.directory.exists()


def test_g14_etcd_has_no_port_for_other_users_to_reach(control_plane):
    etcd = psutil.Process(control_plane.pids["etcd"])
    assert (etcd.name(), etcd.net_connections("inet")) == ("etcd", [])
    assert control_plane.directory.stat().st_mode & 0o077 == 0
