"""The admission rules in the CRD, on a real API server."""

import copy

import pytest

from ray_operator.kinds.registry import custom_resource_definitions
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Kind
from ray_operator.model.spec.cel_rules import FORBIDDEN_KEYS
from ray_operator.sandbox.client import RequestError
from tests.spark.building import build
from tests.support.applications import spark_application
from tests.support.waiting import wait_for

INGRESS = {"servicePort": 80, "ingressURLFormat": "a.example.com"}
TWO_SELECTORS = {"nodeSelector": {"a": "1"}, "executor": {"nodeSelector": {"b": "c"}}}
BROKEN = [
    *({"sparkConf": {key: "hunter2"}} for key in FORBIDDEN_KEYS),
    TWO_SELECTORS,
    {"driverIngressOptions": [{"servicePort": 80}]},
    {"driverIngressOptions": [{"ingressURLFormat": "a.example.com"}]},
    {"driverIngressOptions": [INGRESS, INGRESS | {"servicePort": 81}]},
    {"driverIngressOptions": [INGRESS, INGRESS | {"ingressURLFormat": "b.example.com"}]},
]


def test_the_server_refuses_in_the_words_of_the_status(kube, namespace):
    for spec in BROKEN:
        with pytest.raises(InvalidApplicationError) as built:
            build(**spec)
        with pytest.raises(RequestError) as stored:
            kube.create(spark_application("job", namespace, spec=spec))

        assert built.value.cause in str(stored.value) and "hunter2" not in str(stored.value)


def test_an_empty_selector_and_the_most_ingresses_break_no_rule(kube, namespace):
    ingresses = [{"servicePort": port, "ingressURLFormat": f"{port:a>512}"} for port in range(1, 101)]
    spec = TWO_SELECTORS | {"nodeSelector": {}, "driverIngressOptions": ingresses}

    assert (
        kube.create(spark_application("job", namespace, spec=spec), dryRun="All")["spec"]["nodeSelector"]
        == {}
    )


def test_what_was_stored_before_the_rules_can_still_be_run_down(kube, namespace):
    """Under another group, so that the other tests keep their CRD."""
    (ours,) = (
        each for each in custom_resource_definitions() if each["spec"]["names"]["kind"] == Kind.APPLICATION
    )
    ours["metadata"] = {"name": "sparkapplications.example.com"}
    ours["spec"]["group"], ours["spec"]["names"]["shortNames"] = "example.com", []
    lax = copy.deepcopy(ours)
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    lax["spec"]["versions"][0] |= {"schema": {"openAPIV3Schema": anything}, "selectableFields": []}
    definition = (ours["apiVersion"], ours["kind"]), None, ours["metadata"]["name"]
    path = f"/apis/example.com/v1beta2/namespaces/{namespace}/sparkapplications"
    spec = TWO_SELECTORS | {
        "sparkConf": {"spark.master": "yarn"},
        "driverIngressOptions": [INGRESS, INGRESS, {}],
    }
    broken = spark_application("job", spec=spec) | {"apiVersion": "example.com/v1beta2"}
    kube.create(lax)
    try:
        wait_for(lambda: kube.send("POST", path, broken)[0] == 201, "the lax CRD to be served")
        kube.patch(*definition, {"spec": ours["spec"]})
        wait_for(lambda: kube.send("POST", f"{path}?dryRun=All", broken)[0] == 422, "the rules to hold")
        job = ("example.com/v1beta2", "SparkApplication"), namespace, "job"

        kube.patch(*job, {"metadata": {"finalizers": ["example.com/hold"]}})
        kube.patch_status(*job, {"applicationState": {"state": "FAILED"}, "driverInfo": {}})
        kube.patch(*job, {"spec": {"suspend": True, "sparkConf": {"spark.a": "1"}}})
        stored = kube.patch(*job, {"metadata": {"finalizers": None}})

        assert stored["status"]["applicationState"]["state"] == "FAILED" and stored["spec"]["suspend"]
        with pytest.raises(RequestError, match="is not allowed"):
            kube.patch(*job, {"spec": {"sparkConf": {"spark.kubernetes.container.image": "a"}}})
    finally:
        kube.delete(*definition)
