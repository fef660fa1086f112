"""G5: what spec.managedBy hands to another controller is left alone."""

import msgspec
import pytest

from ray_operator import SparkResource
from ray_operator.client.application import SparkApplication
from ray_operator.client.errors import InvalidError
from ray_operator.client.kinds import view_named
from ray_operator.client.sync_client import Client
from ray_operator.model import labels
from ray_operator.model.keys import Key
from ray_operator.model.kinds import API_VERSION, Kind
from ray_operator.model.policy import policy_of
from ray_operator.model.spec.managed_by import OUR_NAME
from ray_operator.run.settings import check_options
from ray_operator.sandbox.client import RequestError
from tests.support.applications import merged, scheduled_application, spark_application
from tests.support.command_line import call
from tests.support.metrics import Scrape

THEIRS = {"managedBy": "kueue.x-k8s.io/multikueue"}


def writes_about(scene, name):
    return [each for each in scene.requests() if each.name.startswith(name) and each.verb != "get"]


def test_g5_an_application_gets_no_run_no_actor_and_no_place_in_the_queue(scene):
    policy = {"apiVersion": Kind.POLICY.api_version, "kind": Kind.POLICY.value, "metadata": {"name": "one"}}
    scene.kube.create(policy | {"spec": {"queue": {"maxRunning": 1}}}, scene.namespace)
    scene.wait(lambda: scene.find(Kind.POLICY, "one")["status"], "the policy to be seen")
    ticket = scene.start("first", spec={"managedBy": OUR_NAME})["queue"]
    scene.submit("theirs", spec=THEIRS)
    # As if copied from the cluster that runs it.
    copied = {"applicationState": {"state": "RUNNING"}, "queue": ticket}
    scene.kube.patch_status(Kind.APPLICATION, scene.namespace, "theirs", copied)

    scene.end("first")
    scene.start("second")

    assert scene.status("theirs") == copied and writes_about(scene, "theirs") == []
    assert "theirs" not in [each["name"] for each in scene.actors()]
    scene.wait(
        lambda: Scrape(scene.operator.get("/metrics")[1])("spark_application_running_count") == 1,
        "only our own to be counted",
    )


def test_g5_a_schedule_starts_no_run_and_prunes_none(scene):
    def schedule(name, template):
        manifest = scheduled_application(name, "@every 24h", successfulRunHistoryLimit=0)
        manifest["metadata"]["annotations"] = {labels.OURS + "run-now": "1"}
        return scene.kube.create(merged(manifest, {"spec": {"template": template}}), scene.namespace)

    uid = schedule("theirs", THEIRS)["metadata"]["uid"]
    owner = {"apiVersion": API_VERSION, "kind": Kind.SCHEDULE.value, "name": "theirs", "uid": uid}
    run = merged(spark_application("theirs-1", spec=THEIRS), {"metadata": {"ownerReferences": [owner]}})
    scene.kube.create(run, scene.namespace)
    scene.kube.patch_status(
        Kind.APPLICATION, scene.namespace, "theirs-1", {"applicationState": {"state": "COMPLETED"}}
    )
    schedule("ours", {"driver": {"annotations": {"sandbox.ray-operator.dev/run-time": "forever"}}})

    scene.running(scene.wait(lambda: scene.find(Kind.SCHEDULE, "ours")["status"]["lastRunName"], "a run"), 1)

    assert "status" not in scene.find(Kind.SCHEDULE, "theirs") and writes_about(scene, "theirs") == []


@pytest.mark.parametrize(("spec", "is_problem"), [({}, True), (THEIRS, False)])
def test_being_unanswered_is_a_problem_only_for_our_own(spec, is_problem):
    def old(manifest):
        metadata = {"resourceVersion": "1", "creationTimestamp": "2020-01-01T00:00:00Z"}
        return msgspec.json.encode(merged(manifest, {"metadata": metadata}))

    application = old(spark_application("job", spec=spec))
    schedule = old(merged(scheduled_application("nightly", "@daily"), {"spec": {"template": spec}}))

    problems = [
        SparkApplication(application).problem,
        SparkApplication(application).summary.problem,
        SparkResource(view_named("schedule"), schedule).problem,
    ]

    assert [each is not None for each in problems] == [is_problem] * 3


@pytest.fixture
def cli(control_plane, kube, namespace, capsys):
    kube.create(spark_application("theirs", labels={"team": "a"}, spec=THEIRS), namespace)
    kube.create(merged(scheduled_application("nightly", "@daily"), {"spec": {"template": THEIRS}}), namespace)
    return lambda line: call(
        capsys, "-n", namespace, f"--kubeconfig={control_plane.kubeconfig}", *line.split()
    )


def test_each_verb_says_that_another_controller_manages_it(cli):
    refused = ("rerun theirs", "rerun -l team=a --dry-run", "reconcile theirs", "reconcile theirs --dry-run")
    codes = {"explain theirs": 0, "wait theirs --timeout 0": 4, "wait theirs --timeout 1": 4}

    for line, code in (codes | dict.fromkeys((*refused, "run-now nightly"), 1)).items():
        result = cli(line)
        said = result.out + result.err
        assert result.code == code and f"another controller, {THEIRS['managedBy']}, manages it" in said, line
        assert not any(words in said for words in ("no operator", "asked to", "theirs would be", "Actor")), (
            line
        )


def test_the_other_controllers_status_ends_a_wait_and_brings_no_promise(cli, kube, namespace):
    kube.patch(Kind.APPLICATION, namespace, "theirs", {"spec": {"timeToLiveSeconds": 5}})
    copied = {
        "applicationState": {"state": "COMPLETED"},
        "driverInfo": {"podName": "theirs-driver"},
        "terminationTime": "2020-01-01T00:00:00Z",
    }
    kube.patch_status(Kind.APPLICATION, namespace, "theirs", copied)
    cli("rerun theirs")

    explained = cli("explain theirs").out

    assert cli("wait theirs --timeout 0").code == 0
    assert "COMPLETED" in explained and "deleted" not in explained and "is gone" not in explained


@pytest.mark.usefixtures("cli")
def test_the_python_client_refuses_a_trigger_and_a_selector_passes_over_it(control_plane, namespace):
    with Client(namespace, kubeconfig=control_plane.kubeconfig) as spark:
        with pytest.raises(InvalidError, match="another controller"):
            spark.rerun("theirs")
        assert spark.reconcile(selector="team=a") == {}


def test_a_policy_cannot_name_the_controller():
    policy = policy_of(Key("jobs", "all", ""), {"overrides": THEIRS}, check_options)

    assert policy.problem == "spec.overrides.managedBy: cannot be set by a policy"


def test_the_controller_cannot_be_changed(kube, namespace):
    def change(name, manager):
        kube.patch(Kind.APPLICATION, namespace, name, {"spec": {"managedBy": manager}})

    kube.create(spark_application("ours", spec={"suspend": True}), namespace)
    kube.create(spark_application("theirs", spec=THEIRS), namespace)

    change("ours", OUR_NAME)
    for name, manager in (("ours", THEIRS["managedBy"]), ("theirs", OUR_NAME), ("theirs", None)):
        with pytest.raises(RequestError, match=r"spec\.managedBy.*is immutable"):
            change(name, manager)
