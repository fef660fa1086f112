import json
import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import pytest

from ray_operator.kinds.registry import custom_resource_definitions
from ray_operator.model.kinds import API_VERSION, Kind, Manifest
from ray_operator.model.status import fields
from ray_operator.sandbox.client import KubeClient, RequestError
from ray_operator.sandbox.control_plane import ControlPlane
from tests.support.applications import scheduled_application

LEAST = {"mainApplicationFile": "local:///opt/job.py"}


def application(spec: Manifest) -> Manifest:
    return {
        "apiVersion": API_VERSION,
        "kind": "SparkApplication",
        "metadata": {"name": "job"},
        "spec": LEAST | spec,
    }


def schemas(schema: Manifest) -> Iterator[Manifest]:
    yield schema
    for child in (
        *schema.get("properties", {}).values(),
        schema.get("items"),
        schema.get("additionalProperties"),
    ):
        if child:
            yield from schemas(child)


@pytest.mark.parametrize(
    "definition", custom_resource_definitions(), ids=lambda each: each["spec"]["names"]["singular"]
)
def test_the_definition_fits_kubectls_annotation_and_defaults_only_to_blanks(definition: Manifest) -> None:
    root = definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]

    assert len(msgspec.json.encode(definition)) < 255 * 1024
    assert not [schema for schema in schemas(root) if schema.get("default")]


def test_plain_kubectl_apply_installs_it_with_its_short_name_and_columns(
    control_plane: ControlPlane, kube: KubeClient, namespace: str, tmp_path: Path
) -> None:
    def kubectl(*arguments: str, given: str = "") -> str:
        options = [f"--kubeconfig={control_plane.kubeconfig}", f"--cache-dir={tmp_path}"]
        command = [control_plane.binaries.kubectl, *options, *arguments]
        return subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout

    for definition in custom_resource_definitions():
        kubectl("apply", "-f", "-", given=json.dumps(definition))
    kube.create(application({}), namespace)

    header = kubectl("get", "sparkapp", "-n", namespace).splitlines()[0]
    assert header.split() == ["NAME", "SUSPEND", "STATUS", "ATTEMPTS", "START", "FINISH", "AGE"]

    kube.create(scheduled_application("nightly", "@daily", suspend=True), namespace)
    header = kubectl("get", "scheduledsparkapp", "-n", namespace).splitlines()[0]
    assert " ".join(header.split()) == "NAME SCHEDULE TIMEZONE SUSPEND LAST RUN LAST RUN NAME AGE"


def test_what_clients_send_is_kept_as_written(kube: KubeClient, namespace: str) -> None:
    pod = {"future": True, "containers": [{"future": {"a": 1}, "resources": {"limits": {"cpu": 0.5}}}]}
    spec = {
        "sparkVersion": "",
        "volumes": [{"name": "v", "futureSource": {"a": 1}}],
        "driver": {"schedulerName": "", "template": {"metadata": {"labels": {"a": "b"}}, "spec": pod}},
    }

    assert kube.create(application(spec), namespace)["spec"] == LEAST | {"executor": {}} | spec


def test_g8_both_roles_are_always_there(kube: KubeClient, namespace: str) -> None:
    schedule = scheduled_application("nightly", "@daily", template=LEAST)
    filled = LEAST | {"driver": {}, "executor": {}}

    assert kube.create(application({"driver": None}), namespace)["spec"] == filled
    assert kube.create(schedule, namespace)["spec"]["template"] == filled


def test_it_stores_what_kubeflows_definition_stores(kube: KubeClient, namespace: str) -> None:
    role = {
        "secrets": [{"name": "s", "path": "/s", "secretType": "kubernetes.io/tls"}],
        "ports": [{"name": "p", "protocol": "TCP", "containerPort": 0}],
        "terminationGracePeriodSeconds": -1,
    }
    spec = {
        "driver": role,
        "executor": role,
        "retryInterval": -1,
        "dynamicAllocation": dict.fromkeys(("initialExecutors", "minExecutors", "maxExecutors"), -1),
        "sparkUIOptions": {"servicePort": 0},
        "driverIngressOptions": [{"servicePort": n, "ingressURLFormat": f"{n:a>600}"} for n in range(120)],
    }
    rules = {"concurrencyPolicy": "forbid", "successfulRunHistoryLimit": -1, "failedRunHistoryLimit": -1}
    schedule = scheduled_application("nightly", "@daily")
    schedule["spec"] |= rules | {"template": LEAST | spec}

    assert kube.create(application(spec), namespace)["spec"] == LEAST | spec
    assert kube.create(schedule, namespace)["spec"] == schedule["spec"]
    assert kube.patch_status(Kind.APPLICATION, namespace, "job", {"driverInfo": {}})["status"]


def test_unknown_fields_are_pruned(kube: KubeClient, namespace: str) -> None:
    spec = {
        "labels": {"a": "b"},
        "serviceAccount": "x",
        "driver": {"securityContext": {"runAsUser": 1, "fsGroup": 2}},
    }

    stored = kube.create(application(spec), namespace)

    assert stored["spec"] == LEAST | {"driver": {"securityContext": {"runAsUser": 1}}, "executor": {}}


@pytest.mark.parametrize(
    ("spec", "field"),
    [
        ({"type": "Go"}, "spec.type"),
        ({"driver": {"cores": 0}}, "spec.driver.cores"),
        ({"suspend": "no"}, "spec.suspend"),
        ({"arguments": ["--month", 7]}, r"spec.arguments\[1\]"),
        ({"sparkConf": {"spark.speculation": True}}, "spark.speculation"),
        ({"executor": {"instances": 2**31}}, "spec.executor.instances"),
        ({"volumes": [{"name": "v", "emptyDir": {"sizeLimit": "10GB"}}]}, "emptyDir.sizeLimit"),
        ({"driver": {"sidecars": [{"env": [{"name": "A", "value": 1}]}]}}, r"env\[0\].value"),
        ({"driver": {"template": {"spec": {"securityContext": {"runAsUser": "185"}}}}}, "runAsUser"),
        ({"managedBy": "kueue.x-k8s.io/multikeue"}, "spec.managedBy"),
    ],
)
def test_the_server_rejects_a_plainly_wrong_field(
    kube: KubeClient, namespace: str, spec: Manifest, field: str
) -> None:
    with pytest.raises(RequestError, match=field):
        kube.create(application(spec), namespace)


def test_a_status_survives_storage_and_its_executors_are_not_repeated(
    kube: KubeClient, namespace: str
) -> None:
    now = datetime(2030, 1, 2, tzinfo=UTC)
    written = fields.Status(
        application_state=fields.ApplicationState(state=fields.State.RUNNING, error_message="x"),
        driver_info=fields.DriverInfo(pod_name="job-driver", web_ui_port=4040),
        last_submission_attempt_time=now,
        executor_state={"job-exec-1": "RUNNING"},
        run=fields.Run(driver_uid="uid", objects=("Service/a",)),
        executor_counts=fields.ExecutorCounts(running=1),
        conditions=(
            fields.Condition(type="T", status="True", reason="R", message="", last_transition_time=now),
        ),
    )
    created = kube.create(application({}), namespace)
    body = created | {"status": msgspec.to_builtins(written) | {"terminationTime": None}}

    stored = kube.request("PUT", Kind.APPLICATION.path(namespace, "job") + "/status", body)

    assert msgspec.convert(stored["status"], fields.Status) == written
    assert "job-exec-1" not in json.dumps(stored["metadata"]["managedFields"])
