"""Pod groups, budgets, claims and sparkConfigMap on a real API server. No scheduler runs here."""

import pytest

from ray_operator.model.kinds import POD_GROUPS, Kind
from tests.support.applications import ALL_OBJECTS
from tests.support.definitions import definition_of

KINDS = (Kind.VOLCANO_GROUP, Kind.DISRUPTION_BUDGET, Kind.VOLUME_CLAIM)


@pytest.fixture
def scene(scene_with, kube):
    kube.ensure(definition_of(POD_GROUPS[0]))
    return scene_with(enable_driver_pdb=True, enable_batch_scheduler=True, kube_scheduler_names="packer")


def test_a_missing_crd_fails_the_submission_and_says_so(scene):
    scene.submit(spec={"batchScheduler": "packer"})

    message = scene.cleaned("FAILED")["applicationState"]["errorMessage"]
    assert "the CRD podgroups.scheduling.x-k8s.io is not installed" in message
    assert scene.objects("job") == []


def test_g4_a_run_gets_its_objects_and_leaves_none(scene):
    scene.submit(spec=ALL_OBJECTS | {"sparkConfigMap": "site"}, run_time="forever")
    scene.waits_for("waiting for configmap site")
    site = {"metadata": {"name": "site"}, "data": {"spark-defaults.conf": "spark.ui.port 4050"}}
    scene.kube.create({"apiVersion": "v1", "kind": "ConfigMap", **site}, scene.namespace)

    assert scene.running()["driverInfo"]["webUIPort"] == 4050
    assert len(scene.objects("job", KINDS)) == 3

    scene.edit(suspend=True)

    scene.cleaned("SUSPENDED")
    assert scene.objects("job", KINDS) == []
    assert scene.objects() == ["ConfigMap/site"]
