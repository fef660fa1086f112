"""Dry runs let the API server judge the free-form fields that no real create would show it in time."""

from dataclasses import replace

import pytest

from ray_operator.model.kinds import Manifest
from ray_operator.sandbox.client import KubeClient, RequestError
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.manifests import BuildOptions
from tests.spark.building import IDENTITY, PLAIN, build

MOUNTS = {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}
KUEUE_STUB = {
    "metadata": {"creationTimestamp": None},
    "spec": {"containers": [{"name": "spark", "resources": {}}], "schedulingGates": [{"name": "kueue"}]},
}


def rejections(kube: KubeClient, namespace: str, fields: Manifest) -> dict[str, str]:
    run = RunInputs(PLAIN | fields, {}, replace(IDENTITY, namespace=namespace), BuildOptions()).build()
    assert run.probes
    found = {}
    for probe in run.probes:
        assert probe.pod["metadata"]["name"] != run.driver["metadata"]["name"]
        try:
            kube.create(probe.pod, dryRun="All", fieldValidation="Strict" if probe.strict else "Ignore")
        except RequestError as error:
            found[probe.field] = str(error)
    return found


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"driver": {"template": KUEUE_STUB}, "executor": {"template": KUEUE_STUB}},
        {"driver": {"affinity": {"nodeAffinity": {}}, "sidecars": [{"name": "s"}]}},
        {"volumes": [{"name": "data", "emptyDir": {}}], "driver": MOUNTS, "executor": MOUNTS},
    ],
)
def test_there_is_no_probe_where_creating_the_driver_checks_everything(fields: Manifest) -> None:
    assert build(**fields).probes == ()


@pytest.mark.parametrize("role", ["driver", "executor"])
def test_a_misplaced_key_in_a_template_is_named(kube: KubeClient, namespace: str, role: str) -> None:
    template = {"spec": {"containers": [{"name": "spark", "requests": {"cpu": 1}}]}}

    found = rejections(kube, namespace, {role: {"template": template}})

    assert list(found) == [f"spec.{role}.template"]
    assert "requests" in found[f"spec.{role}.template"]


def test_a_bad_volume_that_only_executors_mount_is_found(kube: KubeClient, namespace: str) -> None:
    found = rejections(kube, namespace, {"volumes": [{"name": "data", "hostPath": {}}], "executor": MOUNTS})

    assert "hostPath.path" in found["spec.executor"]


def test_unknown_keys_beside_a_template_are_no_error(kube: KubeClient, namespace: str) -> None:
    scratch = {"name": "spark-local-dir-1", "mountPath": "/scratch"}
    role = {
        "template": {"spec": {"containers": [{"name": "spark", **MOUNTS}]}},
        "affinity": {"future": {}},
        "volumeMounts": [scratch],
        "sidecars": [{"name": "shipper", "image": "tools", "future": 1, "volumeMounts": [scratch]}],
    }
    volumes = [
        {"name": "data", "emptyDir": {"future": 1}},
        {"name": "spark-local-dir-1", "emptyDir": {"sizeLimit": "1Gi"}},
    ]

    assert rejections(kube, namespace, {"volumes": volumes, "driver": role, "executor": role}) == {}
