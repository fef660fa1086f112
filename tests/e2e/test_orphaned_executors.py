"""The first fault: executors that outlive their run (G1, G4, G5, G6)."""

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from tests.support.pods import config_map
from tests.support.scene import condition, on_failure
from tests.support.waiting import stays_true


def test_g6_executors_have_the_driver_and_the_templates_owner_only(placed, placement):
    anchor = placed.kube.create(config_map("anchor"), placed.namespace)["metadata"]
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "anchor", "uid": anchor["uid"]}
    placed.start(spec={"executor": {"template": {"metadata": {"ownerReferences": [owner]}}}})

    for pod in placed.executors():
        assert {each["name"] for each in pod["metadata"]["ownerReferences"]} == {"anchor", "job-driver"}
    assert [each["placement"] for each in placed.actors()] == ["dedicated" if placement else "packed"]

    # The second owner keeps the garbage collector off them, so only we can have removed them.
    placed.delete(Kind.APPLICATION, "job")
    placed.wait(lambda: placed.objects() == ["ConfigMap/anchor"], "the sweep")


def test_g4_suspending_leaves_nothing_and_resuming_runs_once(placed):
    placed.start(executors=5)

    placed.edit(suspend=True)
    status = placed.cleaned("SUSPENDED")
    assert placed.objects("job") == []
    assert "executorState" not in status and "terminationTime" not in status

    placed.edit(suspend=False)
    placed.running(executors=5, run=2)
    assert placed.runs() == [1, 2]


def test_g1_a_retry_starts_only_when_the_crashed_drivers_executors_are_gone(placed):
    placed.start(spec=on_failure())
    old = [pod["metadata"]["name"] for pod in placed.executors()]
    placed.hold(Kind.POD, old[0])

    placed.end(exit_code=1)
    placed.reaches("PENDING_RERUN")
    placed.waits_for(old[0])
    assert placed.runs() == [1]

    placed.hold(Kind.POD, old[0], held=False)
    placed.running(run=2)
    assert not {pod["metadata"]["name"] for pod in placed.executors()} & set(old)


def test_g4_a_driver_deleted_without_its_dependents_leaves_nothing(placed):
    placed.start()

    placed.delete(Kind.POD, "job-driver", propagation="Orphan")

    placed.cleaned("FAILED")
    assert placed.objects() == []


def test_g5_an_orphan_delete_of_the_application_is_respected(placed):
    placed.start()
    before = placed.objects()

    placed.delete(Kind.APPLICATION, "job", propagation="Orphan")

    placed.wait(lambda: "The application was deleted" in placed.logs(), "the operator to see the delete")
    stays_true(lambda: not placed.requests(verb="delete"), "no delete")
    assert placed.objects() == before


def test_g6_what_happens_while_the_operator_is_down(placed):
    names = ("driver-deleted", "both-deleted", "orphaned", "edited", "untouched")
    for name in names:
        placed.submit(name, run_time="forever")
    for name in names:
        placed.running(name)
    orphaned = placed.objects("orphaned")
    assert placed.operator.stop() == 0
    placed.wait(lambda: not placed.operator.processes(), "Ray to end with the operator")

    placed.delete(Kind.POD, "driver-deleted-driver")
    placed.wait(lambda: not placed.executors("driver-deleted"), "Kubernetes alone to remove the executors")
    placed.delete(Kind.POD, "both-deleted-driver", propagation="Orphan")
    placed.wait(lambda: not placed.find(Kind.POD, "both-deleted-driver"), "the driver to go")
    placed.delete(Kind.APPLICATION, "both-deleted")
    placed.delete(Kind.APPLICATION, "orphaned", propagation="Orphan")
    placed.wait(lambda: not placed.find(Kind.APPLICATION, "orphaned"), "the orphan delete to finish")
    placed.edit("edited", arguments=["again"])
    assert len(placed.executors("both-deleted")) == 2
    writes_before = len(placed.requests(verb=("update", "patch"), name="untouched"))

    placed.operator.start()

    placed.emptied("both-deleted")
    assert placed.cleaned("FAILED", "driver-deleted")["attemptHistory"][-1]["cause"] == "DriverDeleted"
    assert placed.running("edited", run=2)["executionAttempts"] == 1
    assert placed.objects("orphaned") == orphaned
    assert len(placed.requests(verb=("update", "patch"), name="untouched")) == writes_before


def test_g4_with_the_finalizer_the_application_stays_until_it_is_swept(scene_with, placement):
    scene = scene_with(on_ray=True, dedicated_actors=placement, finalizer=True)
    scene.start("done")
    scene.start()
    assert scene.find(Kind.APPLICATION, "job")["metadata"]["finalizers"] == [labels.FINALIZER]
    writes = [
        each.resource for each in scene.requests(verb=("patch", "create")) if each.name.startswith("job")
    ]
    assert writes[:2] == ["sparkapplications", "pods"]
    held = scene.executors()[0]["metadata"]["name"]
    scene.hold(Kind.POD, held)

    scene.delete(Kind.APPLICATION, "job")
    scene.waits_for(f"pod {held} (held by finalizer example.com/hold)")
    scene.hold(Kind.POD, held, held=False)

    scene.wait(lambda: not scene.find(Kind.APPLICATION, "job"), "the application to go")
    assert scene.objects("job") == []

    scene.end("done")
    assert condition(scene.cleaned(name="done"), "Completed")["status"] == "True"
    scene.wait(lambda: "finalizers" not in scene.find(Kind.APPLICATION, "done")["metadata"], "its release")
