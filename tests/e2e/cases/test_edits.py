"""G13 on a real API server: a working run gives way only to one that can start."""

import pytest

from ray_operator import ApplicationFailedError, Client
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.support.applications import scheduled_application
from tests.support.command_line import call
from tests.support.scene import condition

TYPO = {"memory": "1.5g"}
ALWAYS = {"restartPolicy": {"type": "Always", "onFailureRetryInterval": 1}}
HELD = "EditNotInForce"
RERUN = labels.OURS + "rerun"


def limit_memory(scene, most):
    spec = {"limits": [{"type": "Container", "max": {"memory": most}}]}
    if scene.find(Kind.LIMIT_RANGE, "team"):
        scene.kube.patch(Kind.LIMIT_RANGE, scene.namespace, "team", {"spec": spec})
    else:
        manifest = {"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "team"}, "spec": spec}
        scene.kube.create(manifest, scene.namespace)


def set_quota(scene, hard, used):
    """The sandbox runs no quota controller."""
    manifest = {
        "apiVersion": "v1",
        "kind": "ResourceQuota",
        "metadata": {"name": "team"},
        "spec": {"hard": hard},
    }
    scene.kube.create(manifest, scene.namespace)
    scene.kube.patch_status(Kind.QUOTA, scene.namespace, "team", {"hard": hard, "used": used})


def held(scene, words):
    def says_so():
        found = condition(scene.status(), HELD)
        assert found["status"] == "True" and words in found["message"], found
        return found["message"]

    return scene.wait(says_so, f"status to say {words}")


def released(scene):
    scene.wait(lambda: condition(scene.status(), HELD)["status"] == "False", "the hold to end")


def test_g13_a_typo_leaves_a_stream_running_and_everything_says_so(scene, control_plane, capsys):
    scene.start(spec=ALWAYS)

    scene.edit(executor=TYPO)

    message = held(scene, "spec.executor.memory")
    scene.wait(lambda: "SparkApplicationEditNotInForce" in scene.reasons(), "an event")
    where = ("--kubeconfig", str(control_plane.kubeconfig), "-n", scene.namespace)
    assert HELD in call(capsys, "list", "--problems", *where).out
    with Client(kubeconfig=control_plane.kubeconfig, namespace=scene.namespace) as client:
        told = str(client.explain("job"))
        assert message in " ".join(told.split()) and "no operator" not in told
        with pytest.raises(ApplicationFailedError, match="is RUNNING, but the edit is not in force"):
            client.wait("job", timeout=60)
    assert (scene.state(), scene.runs()) == ("RUNNING", [1])

    scene.edit(executor={"memory": "1536m"})
    assert "heldEdit" not in scene.running(run=2)


def test_g13_the_held_run_is_repaired_and_retried_as_it_was_after_a_restart(scene_with, operators):
    scene = scene_with()
    scene.start(spec=ALWAYS)
    scene.edit(executor=TYPO, arguments=["new"], sparkUIOptions={"servicePort": 80})
    held(scene, "spec.executor.memory")
    operators.close()
    scene.delete(Kind.SERVICE, "job-ui-svc")

    scene = scene_with()

    service = scene.wait(lambda: scene.find(Kind.SERVICE, "job-ui-svc"), "the repair")
    assert service["spec"]["ports"][0]["port"] == 4040
    scene.end(exit_code=1)
    assert condition(scene.running(run=2), HELD)["status"] == "True"
    assert "new" not in scene.find(Kind.POD, "job-driver")["spec"]["containers"][0]["args"]


def test_g2_a_run_that_ends_keeps_its_verdict_and_a_revert_repeats_nothing(scene):
    scene.start()
    scene.edit(executor={"tolerations": [{"operator": "Often"}]})
    held(scene, "tolerations[0].operator")

    scene.end()
    assert [each["outcome"] for each in scene.cleaned()["attemptHistory"]] == ["Succeeded"]
    scene.edit(executor={"tolerations": None})

    released(scene)
    assert (scene.state(), scene.runs()) == ("COMPLETED", [1])


def test_g13_a_rerun_waits_until_a_limit_range_is_mended(scene):
    scene.start(spec={"executor": {"memory": "2g"}})
    limit_memory(scene, "2Gi")

    scene.annotate("job", {RERUN: "again"})

    assert held(scene, "maximum memory usage per Container is 2Gi").startswith("the rerun is not in force")
    assert scene.runs() == [1]
    limit_memory(scene, "4Gi")
    assert scene.running(run=2)["rerunToken"] == "again"


def test_g13_an_edit_waits_until_a_policy_is_mended(scene):
    policy = {"apiVersion": Kind.POLICY.api_version, "kind": "SparkPolicy", "metadata": {"name": "team"}}
    scene.kube.create(policy | {"spec": {"limits": {"maxExecutors": 2}}}, scene.namespace)
    scene.start()

    scene.edit(executor={"instances": 3})

    held(scene, "limits.maxExecutors")
    scene.kube.patch(Kind.POLICY, scene.namespace, "team", {"spec": {"limits": {"maxExecutors": 3}}})
    scene.running(executors=3, run=2)


def test_suspending_stops_a_run_whose_edit_is_held(scene):
    scene.start()
    scene.edit(driver={"serviceAccount": "absent"})
    held(scene, "absent")

    scene.edit(suspend=True)

    assert condition(scene.cleaned("SUSPENDED"), HELD)["status"] == "False"


def test_g13_a_quota_that_the_old_run_fills_holds_only_what_could_never_fit(scene):
    scene.start()
    set_quota(scene, {"requests.cpu": "3"}, {"requests.cpu": "3"})

    scene.edit(executor={"cores": 3})
    held(scene, "needs 4 of requests.cpu, and quota team allows only 3")
    scene.edit(executor={"cores": 2, "instances": 1})

    released(scene)
    assert scene.status()["attemptHistory"][0]["outcome"] == "Replaced"


def test_g13_a_schedule_replaces_no_run_by_one_that_cannot_start(scene):
    def run_now(token):
        changes = {"metadata": {"annotations": {labels.OURS + "run-now": token}}}
        scene.kube.patch(Kind.SCHEDULE, scene.namespace, "nightly", changes)

        def answer():
            given = scene.find(Kind.SCHEDULE, "nightly")["status"]["runNow"]
            return given["token"] == token and given

        return scene.wait(answer, "the schedule's answer")

    def edit(memory):
        changes = {"spec": {"template": {"executor": {"memory": memory}}}}
        scene.kube.patch(Kind.SCHEDULE, scene.namespace, "nightly", changes)

    limit_memory(scene, "2Gi")
    schedule = scheduled_application("nightly", "0 3 1 1 *", concurrencyPolicy="Replace")
    schedule["spec"]["template"]["driver"]["annotations"]["sandbox.ray-operator.dev/run-time"] = "forever"
    scene.kube.create(schedule, scene.namespace)
    run_now("1")
    first = scene.find(Kind.SCHEDULE, "nightly")["status"]["lastRunName"]
    scene.running(first, executors=1)

    edit("4g")
    assert "maximum memory usage" in run_now("2")["message"]
    assert [each["metadata"]["name"] for each in scene.kube.list(Kind.APPLICATION, scene.namespace)] == [
        first
    ]

    edit("1g")
    run_now("3")
    scene.wait(lambda: not scene.find(Kind.APPLICATION, first), "the first run to be replaced")
