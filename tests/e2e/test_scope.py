"""Which namespaces are served, and that the finalizer blocks nothing once one no longer is."""

import subprocess
import sys

import psutil

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.child import environment_with
from tests.support.chart_account import chart_account
from tests.support.operators import OperatorWithoutRay, shard_pids
from tests.support.scene import Scene
from tests.support.waiting import stays_true

LEAN = {"shards": 1, "dedicated_actors": 0, "finalizer": True}
RBAC = "rbac.authorization.k8s.io"


def finalizers(scene, name="job"):
    return scene.find(Kind.APPLICATION, name)["metadata"].get("finalizers", [])


def test_a_selector_brings_a_namespace_into_scope_and_out_again(kube, namespace, scene_with):
    def select(value):
        kube.patch(Kind.NAMESPACE, None, namespace, {"metadata": {"labels": {"spark": value}}})

    scene = scene_with(on_ray=True, namespace_selector="spark=yes", **LEAN)
    scene.submit(run_time="forever")
    stays_true(lambda: not scene.requests(), "no request")

    select("yes")
    scene.running()
    assert finalizers(scene) == [labels.FINALIZER]

    # Until it hears of the change, the shard would put the finalizer back, and there it would stay.
    shard = psutil.Process(shard_pids(scene.operator)[0])
    shard.suspend()
    try:
        select(None)
        stays_true(lambda: finalizers(scene), "the finalizer", 2.5)
    finally:
        shard.resume()
    scene.wait(lambda: not finalizers(scene), "the release")
    assert len(scene.executors()) == 2


def test_a_deleted_namespace_a_narrowed_list_and_an_uninstall_leave_nothing_blocked(
    control_plane, kube, namespace, simulator, proxy, operators
):
    operators.close()
    doomed, dropped = f"{namespace}-doomed", f"{namespace}-dropped"
    for name in (doomed, dropped):
        kube.create_namespace(name)
    settings = {**LEAN, "namespaces": [namespace, doomed, dropped]}
    kubeconfig = chart_account(control_plane, namespace, **settings)
    with OperatorWithoutRay(kubeconfig, **settings) as operator:
        scenes = {name: Scene(kube, name, simulator, operator, proxy) for name in settings["namespaces"]}
        for scene in scenes.values():
            scene.start(executors=1)
        kept = scenes[namespace]
        foreign = {"metadata": {"finalizers": [labels.FINALIZER], "labels": {labels.HELD_BY: "another"}}}
        operator.stop()
        scenes[dropped].submit("foreign", spec={"suspend": True})
        kube.patch(Kind.APPLICATION, dropped, "foreign", foreign)
        kube.delete(Kind.NAMESPACE, None, doomed)
        kept.wait(lambda: not kube.list((f"{RBAC}/v1", "RoleBinding"), doomed), "our role to be gone")

        operator.start(namespaces=[namespace, doomed])

        kept.wait(
            lambda: not kube.list(Kind.APPLICATION, doomed), "the deleted namespace's application to go"
        )
        kept.wait(
            lambda: not finalizers(scenes[dropped]), "the dropped namespace's application to be released"
        )
        assert finalizers(kept) == [labels.FINALIZER]

    command = [sys.executable, "-m", "ray_operator", "release"]
    result = subprocess.run(
        command, env=environment_with({"KUBECONFIG": str(kubeconfig)}), capture_output=True, text=True
    )

    assert (result.returncode, result.stdout) == (0, "Applications released: 1\n")
    assert finalizers(kept) == [] and len(kept.executors()) == 1
    assert finalizers(scenes[dropped], "foreign") == [labels.FINALIZER]
    scenes[dropped].hold(Kind.APPLICATION, "foreign", held=False)
    kube.request("DELETE", Kind.APPLICATION.path(dropped))
    kube.delete(Kind.NAMESPACE, None, dropped)
