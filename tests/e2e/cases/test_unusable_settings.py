"""A setting that no job can use stops the start, and is named."""

import asyncio

import pytest

from ray_operator.kube.credentials import Credentials
from ray_operator.kube.transport import Transport
from ray_operator.model.errors import OperatorError
from ray_operator.model.kinds import Kind
from ray_operator.runtime.settings_check import try_settings
from ray_operator.settings import flag_of, load_settings
from tests.support.helm import HelmError, render
from tests.support.operators import OperatorWithoutRay

URL = {"ingress_url_format": "{{$appName}}.example.com"}
GANGS = {"enable_batch_scheduler": True}


def overriding(**driver):
    return {"default_policy": {"overrides": {"driver": driver}}}


@pytest.fixture
def start(bare_plane, monkeypatch):
    """On a cluster that has nobody's CRDs."""
    monkeypatch.setenv("KUBECONFIG", str(bare_plane.with_crds([]).operator_kubeconfig))

    async def run(settings):
        async with Transport(Credentials().load()) as transport:
            await try_settings(transport, load_settings(settings))

    return lambda settings: asyncio.run(run(settings))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"ingress_url_format": "{{$name}}.example.com"}, "may hold only {{$appName}}"),
        ({"ingress_url_format": "{{$appName}}_ui.example.com"}, "spec.rules[0].host"),
        (URL | {"ingress_class_name": "Public Nginx"}, "spec.ingressClassName"),
        (URL | {"ingress_tls": [{"hosts": ["a b"]}]}, "spec.tls[0].hosts[0]"),
        (URL | {"ingress_tls": [{"secretName": "Not A Name"}]}, "spec.tls[0].secretName"),
        (URL | {"ingress_annotations": {"not a key": "x"}}, "metadata.annotations"),
        ({"gateway": "edge/public"}, "no httproutes"),
        (GANGS | {"default_batch_scheduler": "volcano"}, "no podgroups of scheduling.volcano.sh"),
        (GANGS | {"kube_scheduler_names": "gangs", "default_batch_scheduler": "gangs"}, "no podgroups"),
        (overriding(memory="plenty"), "driver.memory"),
        (overriding(tolerations=[{"operator": "Sometimes"}]), "operator"),
        ({"default_policy": {"options": {"submitter": "spark-submit"}}}, "submitter"),
        ({"default_policy": {"limits": {"images": []}}}, "allows no image"),
        ({"default_policy": {"limits": {"maxMemory": "64m"}}}, "less than the 450m"),
        ({"spark_submit_path": "absent", "submitter": "spark-submit"}, "no program absent"),
        ({"spark_submit_path": "absent", "allow_spark_submit": True}, "no program absent"),
        (
            {"spark_submit_path": "sh", "allow_spark_submit": True, "spark_submit_files": "/no"},
            "no directory",
        ),
        ({"default_service_account": "a..b"}, "the name of a service account"),
    ],
)
def test_the_setting_is_named_with_the_cause(start, settings, words):
    with pytest.raises(OperatorError) as refusal:
        start(settings)

    assert f"bad setting {flag_of([*settings][-1])} " in str(refusal.value) and words in str(refusal.value)


@pytest.mark.parametrize(
    "settings",
    [
        {"ingress_url_format": "example.com/{{$appNamespace}}/{{$appName}}", "ingress_class_name": "nginx"},
        URL | {"ingress_tls": [{"hosts": ["*.example.com"], "secretName": "ui"}]},
        GANGS | {"default_batch_scheduler": "yunikorn"},
        GANGS,
        {"default_policy": {"limits": {"images": ["registry.example.com/*"], "maxMemory": "1g"}}},
        {"default_policy": {"defaults": {"type": "Python", "sparkVersion": "3.5.1"}}},
        overriding(volumeMounts=[{"name": "of-the-job", "mountPath": "/data"}]),
        overriding(serviceAccount="in-other-namespaces"),
    ],
)
def test_what_some_job_can_use_starts(start, settings):
    assert start(settings) is None


def test_a_mistyped_time_zone_stops_the_start(start, monkeypatch):
    monkeypatch.setenv("TZ", "Europe/Berlim")

    with pytest.raises(OperatorError, match="TZ names no time zone"):
        start({})


@pytest.mark.parametrize(
    "name",
    [
        *("run_timeout", "driver_start_timeout", "executor_timeout", "capacity_timeout"),
        *("submission_timeout", "default_time_to_live", "max_retry_backoff"),
    ],
)
def test_a_zero_that_was_meant_as_off_stops_the_install_and_the_start(name):
    with pytest.raises(HelmError, match=f"settings.{name} must be at least 1s"):
        render({"settings": {name: 0}}, "operator")
    with pytest.raises(OperatorError, match="written as never"):
        load_settings({name: "0"})


def test_g8_the_operator_ends_before_it_touches_a_job(scene, operators, control_plane):
    operators.close()
    scene.submit()
    settings = {"ingress_url_format": "{{$name}}.example.com", "namespaces": [scene.namespace]}

    with OperatorWithoutRay(control_plane.operator_kubeconfig, autostart=False, **settings) as operator:
        operator.start(wait=False)
        assert operator.wait_for_exit() == 1

    assert "bad setting --ingress-url-format" in operator.output()
    assert "status" not in scene.find(Kind.APPLICATION, "job")
