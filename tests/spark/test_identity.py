"""Names, labels and owners: what cleanup relies on (G5, G6)."""

import uuid
from dataclasses import replace

import pytest

from ray_operator.model import labels
from ray_operator.sandbox.client import KubeClient
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.manifests import BuildOptions
from tests.spark.building import IDENTITY, PLAIN, attached, build, executor_template, properties

WITH_INGRESS = BuildOptions(ingress_url_format="example.com/{{$appId}}")
INGRESS = {"servicePort": 8080, "ingressURLFormat": "api.example.com"}


def test_the_same_identity_gives_the_same_run_and_another_gives_new_names() -> None:
    other = RunInputs(
        PLAIN, {}, replace(IDENTITY, submission_id=str(uuid.UUID(int=1))), BuildOptions()
    ).build()

    assert build() == build()
    assert other.driver["metadata"]["name"] == build().driver["metadata"]["name"] == "pi-driver"
    assert other.config_map["metadata"]["name"] != build().config_map["metadata"]["name"]
    assert other.spark_application_id != build().spark_application_id


def test_no_route_lets_a_user_replace_a_reserved_label() -> None:
    reserved = [
        *IDENTITY.labels(),
        "ray-operator.dev/other",
        labels.SPARK_ROLE,
        labels.SPARK_APP_ID,
        "spark-exec-id",
    ]
    forged = dict.fromkeys(reserved, "forged") | {"team": "data"}
    notes = {labels.SPEC_HASH_ANNOTATION: "forged"}
    role = {
        "labels": forged,
        "annotations": notes,
        "template": {"metadata": {"labels": forged, "annotations": notes}},
    }
    exposure = {"serviceLabels": forged, "serviceAnnotations": notes, "ingressAnnotations": notes}
    scopes = ("driver", "executor", "driver.service")

    run = build(
        options=WITH_INGRESS,
        labels=forged,
        sparkConf={f"spark.kubernetes.{scope}.label.{key}": "forged" for scope in scopes for key in reserved},
        driver=role | exposure,
        executor=role,
        sparkUIOptions=exposure,
        driverIngressOptions=[INGRESS | exposure],
    )

    assert "forged" not in repr(run)
    for manifest in (run.driver, executor_template(run), *attached(run, "Service").values()):
        assert manifest["metadata"]["labels"].items() >= (IDENTITY.labels() | {"team": "data"}).items()
    assert run.driver["metadata"]["annotations"] == {labels.SPEC_HASH_ANNOTATION: IDENTITY.spec_hash}


def test_the_application_owns_the_driver_and_what_exposes_it_but_no_executor() -> None:
    workflow = {"apiVersion": "v1", "kind": "ConfigMap", "name": "flow", "uid": "1"}
    run = build(options=WITH_INGRESS, driverIngressOptions=[INGRESS])
    headless, *exposing = run.attachments

    assert run.driver["metadata"]["ownerReferences"] == [IDENTITY.owner_reference()]
    assert (headless.required, headless.owned_by_driver) == (True, True)
    assert len(exposing) == 4
    for each in exposing:
        assert (each.required, each.owned_by_driver) == (False, False)
        assert each.manifest["metadata"]["ownerReferences"] == [IDENTITY.owner_reference()]
    assert "ownerReferences" not in executor_template(run)["metadata"]
    owned = build(executor={"template": {"metadata": {"ownerReferences": [workflow]}}})
    assert executor_template(owned)["metadata"]["ownerReferences"] == [workflow]


@pytest.mark.parametrize(
    "name", ["pi", "7", "9-lives", "v1.2.3", "a" * 57, "b" * 64, "c." * 126 + "c"], ids=len
)
def test_every_object_is_valid_and_marked_whatever_the_name(
    kube: KubeClient, namespace: str, name: str
) -> None:
    identity = replace(IDENTITY, name=name, namespace=namespace)
    run = RunInputs(PLAIN | {"driverIngressOptions": [INGRESS]}, {}, identity, WITH_INGRESS).build()

    for manifest in (run.driver, run.config_map, *(each.manifest for each in run.attachments)):
        metadata = kube.create(manifest, dryRun="All", fieldValidation="Strict")["metadata"]
        assert metadata["labels"].items() >= identity.labels().items()
        assert metadata.get("annotations", {}).items() >= identity.annotations().items()
    assert executor_template(run)["metadata"].get("annotations", {}) == identity.annotations()
    assert len(properties(run)["spark.kubernetes.executor.podNamePrefix"]) <= 237


def test_long_names_that_differ_only_at_the_end_get_different_services() -> None:
    first, second = (build(name="a" * 70 + end).driver_info.web_ui_service_name for end in "12")

    assert first != second
    assert len(first) == 63
    assert first.endswith("-ui-svc")
