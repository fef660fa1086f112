"""The chart's admission policy, through real kubectl on a real API server."""

import json
import subprocess
from contextlib import contextmanager

import pytest

from ray_operator.model.kinds import API_VERSION, Kind
from ray_operator.model.spec.texts import ADVICE
from tests.chart.rendering import of_kind
from tests.support.applications import merged, scheduled_application, spark_application
from tests.support.helm import render
from tests.support.waiting import wait_for

POLICY_KINDS = ("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding")
UNQUOTED = {"arguments": ["--day", 7, 8], "executor": {"env": [{"name": "A", "value": False}]}}
# Numbers where numbers are meant, and the nulls of Go clients.
SOUND = {
    "arguments": ["07"],
    "driver": {
        "cores": 1,
        "template": {"metadata": None, "spec": {"containers": [{"resources": {"limits": {"cpu": 1}}}]}},
    },
}


@pytest.fixture
def policy(kube, control_plane, namespace, tmp_path):
    def dry_run(manifest):
        flags = [f"--kubeconfig={control_plane.kubeconfig}", f"--cache-dir={tmp_path}", f"-n={namespace}"]
        command = [control_plane.binaries.kubectl, *flags, "create", "--dry-run=server", "--validate=false"]
        done = subprocess.run([*command, "-f-"], input=json.dumps(manifest), capture_output=True, text=True)
        return done.returncode, done.stderr

    @contextmanager
    def installed(values):
        manifests = of_kind(
            render(values | {"spark": {"jobNamespaces": [namespace]}}, namespace), *POLICY_KINDS
        )
        for each in manifests:
            kube.create(each)
        try:
            wait_for(lambda: dry_run(spark_application("new", spec=UNQUOTED))[1], "the policy to hold")
            yield dry_run
        finally:
            for each in manifests:
                kube.delete((each["apiVersion"], each["kind"]), None, each["metadata"]["name"])

    return installed


def test_by_default_kubectl_warns_and_names_the_fields(policy):
    labels = {"template": {"driver": {"labels": {"version": 3.1}}}}
    many = {"sparkConf": {f"spark.{number}": number for number in range(2000)}}

    with policy({}) as dry_run:
        code, said = dry_run(spark_application("job", spec=UNQUOTED))
        assert code == 0 and said.startswith("Warning: ")
        assert said.endswith(f": spec.arguments[], spec.executor.env[].value: {ADVICE}\n")

        said = dry_run(merged(scheduled_application("nightly", "@daily"), {"spec": labels}))[1]
        assert ": spec.template.driver.labels[version]: " in said
        assert "] and more: " in dry_run(spark_application("job", spec=many))[1]
        assert dry_run(spark_application("job", spec=SOUND)) == (0, "")


def test_deny_refuses_new_ones_and_spares_what_is_stored(policy, kube, namespace):
    kube.create(spark_application("stored", spec=UNQUOTED), namespace)
    path = Kind.APPLICATION.path(namespace, "stored") + "?dryRun=All"
    owner = {"apiVersion": API_VERSION, "kind": Kind.SCHEDULE, "name": "nightly", "uid": "1"}
    run = merged(spark_application("run", spec=UNQUOTED), {"metadata": {"ownerReferences": [owner]}})

    with policy({"unquotedValues": "deny"}) as dry_run:
        code, said = dry_run(spark_application("job", spec=UNQUOTED))
        assert code == 1 and "spec.arguments[]" in said
        assert dry_run(spark_application("job", spec=SOUND)) == dry_run(run) == (0, "")

        stored = kube.patch(Kind.APPLICATION, namespace, "stored", {"spec": {"suspend": True}})
        assert kube.send("PUT", path, merged(stored, {"spec": {"sparkVersion": 3.5}}))[0] == 422


def test_ignore_installs_no_policy():
    assert of_kind(render({"unquotedValues": "ignore"}, "home"), *POLICY_KINDS) == []


@pytest.mark.parametrize(
    ("given", "upgrade", "mode"),
    [("", False, "warn"), ("", True, "ignore"), (None, True, "ignore"), ("warn", True, "warn")],
)
def test_an_upgrade_adds_nothing_cluster_wide_unless_asked(given, upgrade, mode):
    manifests = render({"unquotedValues": given}, "home", upgrade=upgrade)

    cluster_wide = tuple(each["kind"] for each in manifests if "namespace" not in each["metadata"])
    assert cluster_wide == (POLICY_KINDS if mode == "warn" else ())
    (workload,) = of_kind(manifests, "Deployment")
    assert workload["metadata"]["labels"]["ray-operator.dev/unquoted-values"] == mode
