"""What `queue`, `explain` and the metrics show of a line."""

import json

import pytest

from ray_operator.model.kinds import Kind
from tests.e2e.test_metrics import scrape
from tests.e2e.test_queue import create, quota
from tests.support.applications import spark_connect
from tests.support.command_line import call


@pytest.fixture
def scene(scene_with):
    """Only an operator on Ray serves metrics."""
    return scene_with(on_ray=True)


@pytest.fixture
def line(scene):
    """A server and a job hold 5 of 6 cores. A job, a server and another job wait, in that order."""

    def serve(name):
        scene.kube.create(spark_connect(name, executor={"instances": 1}), scene.namespace)
        scene.wait(lambda: scene.find(Kind.CONNECT, name)["status"]["queue"]["driver"], f"{name}'s ticket")

    quota(scene.kube, scene.namespace, {"cpu": "6", "memory": "20G"})
    create(scene.kube, scene.namespace, Kind.POLICY, "etl", spec={"queue": {"maxRunning": 9}})
    scene.wait(lambda: scene.find(Kind.POLICY, "etl").get("status"), "the policy to be seen")
    serve("notebook")
    scene.wait(lambda: scene.find(Kind.CONNECT, "notebook")["status"]["state"] == "Ready", "the server")
    scene.start("running")
    scene.submit("first")
    scene.waits_for("queued", "first")
    serve("second")
    scene.submit("third")
    scene.waits_for("queued", "third")
    return scene


def shown(capsys, scene, kubeconfig, *words):
    outcome = call(capsys, *words, "-n", scene.namespace, "--kubeconfig", str(kubeconfig))
    assert outcome.code == 0, outcome
    return outcome.out


def test_g11_it_shows_who_holds_the_room_and_what_each_waiter_needs(line, control_plane, capsys):
    def in_use():
        (queue,) = json.loads(shown(capsys, line, control_plane.kubeconfig, "queue", "-o", "json"))
        cpu = next(each for each in queue["uses"] if each["resource"] == "requests.cpu")
        assert [cpu[name] for name in ("limit", "reserved", "used", "free", "quota_used")] == [*"65515"]
        return queue

    queue = line.wait(in_use, "the pods to be counted")

    assert [(e["name"], e["reserved"]["requests.cpu"]) for e in queue["admitted"]] == [
        ("notebook", "2"),
        ("running", "3"),
    ]
    assert [(e["name"], e["needs"]["requests.cpu"]) for e in queue["waiting"]] == [
        ("first", "3"),
        ("second", "2"),
        ("third", "3"),
    ]
    assert queue["missing"] == []
    table = " ".join(shown(capsys, line, control_plane.kubeconfig, "queue").split())
    assert "quota compute requests.memory 20G " in table and "sparkconnect/notebook 1 " in table

    def stalled():
        return scrape(line)("ray_operator_queue_stalled_seconds", job_namespace=line.namespace)

    line.wait(stalled, "the metric to count from when the first became first")


def test_g11_a_viewer_is_told_what_the_places_and_figures_lack(line, control_plane, capsys):
    rule = {
        "apiGroups": [Kind.APPLICATION.group],
        "resources": ["sparkapplications"],
        "verbs": ["get", "list"],
    }
    viewer = control_plane.service_account_kubeconfig(line.namespace, "viewer", [rule])

    table = shown(capsys, line, viewer, "queue")
    explained = " ".join(shown(capsys, line, viewer, "explain", "third").split())

    assert "you may not list Spark Connect servers" in table
    assert "the figures lack SparkPolicy etl, quota compute" in table
    assert "place 2 of 2, behind first" in explained and "you may not list Spark Connect servers" in explained
