"""Whatever is wrong with an application, the builder says which field, and raises nothing else."""

from typing import Any

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Manifest
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.manifests import BuildOptions
from tests.parity.applications import APPLICATIONS
from tests.spark.building import IDENTITY, PLAIN, build, properties

K = "spark.kubernetes."
INGRESS = {"servicePort": 80, "ingressURLFormat": "a.example.com"}
TEMPLATE = {"spec": {"priority": 1}}


def refusal(**fields: Any) -> InvalidApplicationError:
    with pytest.raises(InvalidApplicationError) as raised:
        build(**fields)
    return raised.value


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"sparkConfigMap": ".."}, "sparkConfigMap"),
        ({"batchScheduler": "No Name"}, "batchScheduler"),
        ({"executor": {"memoryLimit": "1g"}}, "executor.memoryLimit"),
        ({"mainApplicationFile": "/etc/passwd"}, "mainApplicationFile"),
        ({"mainApplicationFile": ""}, "mainApplicationFile"),
        ({"deps": {"files": ["local:///a", "file:///b"]}}, "deps.files"),
        ({"mainClass": ""}, "mainClass"),
        ({"image": "", "driver": {"image": "only-driver"}}, "image"),
        ({"imagePullPolicy": "Sometimes"}, "imagePullPolicy"),
        ({"pythonVersion": 4}, "pythonVersion"),
        ({"sparkVersion": "2.4.8"}, "sparkVersion"),
        ({"sparkVersion": "latest", "driver": {"template": TEMPLATE}}, "sparkVersion"),
        ({"nodeSelector": {"a": "b"}, "driver": {"nodeSelector": {"c": "d"}}}, "nodeSelector"),
        ({"memoryOverheadFactor": "lots"}, "memoryOverheadFactor"),
        ({"driver": {"memory": "1.5g"}}, "driver.memory"),
        ({"driver": {"memory": "2g", "memoryLimit": "2g"}}, "driver.memoryLimit"),
        ({"driver": {"podName": "Upper"}}, "driver.podName"),
        ({"executor": {"memory": "plenty"}}, "executor.memory"),
        ({"executor": {"coreRequest": "half"}}, "executor.coreRequest"),
        ({"executor": {"cores": 2, "coreLimit": "1200m"}}, "executor.coreLimit"),
        ({"executor": {"instances": 0}}, "executor.instances"),
        ({"executor": {"labels": {"team": "no blanks"}}}, "executor.labels.team"),
        ({"executor": {"nodeSelector": {"a b": "c"}}}, "executor.nodeSelector[a b]"),
        ({"executor": {"secrets": [{"name": "a.b", "path": "/a"}]}}, "executor.secrets[0]"),
        (
            {"executor": {"template": {"metadata": {"ownerReferences": [{"controller": True}]}}}},
            "executor.template.metadata.ownerReferences[0].controller",
        ),
        (
            {"sparkConf": {"spark.decommission.enabled": True}, "executor": {"lifecycle": {"preStop": {}}}},
            "executor.lifecycle",
        ),
        (
            {"dynamicAllocation": {"enabled": True, "minExecutors": 3, "maxExecutors": 2}},
            "dynamicAllocation.minExecutors",
        ),
        (
            {
                "volumes": [
                    {"name": "spark-local-dir-1", "persistentVolumeClaim": {"claimName": "OnDemand"}}
                ],
                "driver": {"volumeMounts": [{"name": "spark-local-dir-1", "mountPath": "/v"}]},
            },
            "driver.volumeMounts[0]",
        ),
        ({"sparkUIOptions": {"serviceType": "Open"}}, "sparkUIOptions.serviceType"),
        ({"driverIngressOptions": [{"servicePort": 80}]}, "driverIngressOptions[0].ingressURLFormat"),
        ({"driverIngressOptions": [INGRESS, INGRESS]}, "driverIngressOptions[1].servicePort"),
        (
            {"driverIngressOptions": [INGRESS | {"ingressURLFormat": "{{$user}}.example.com"}]},
            "driverIngressOptions[0].ingressURLFormat",
        ),
        (
            {"driver": {"serviceAnnotations": {f"{number:x}": "" for number in range(23_000)}}},
            "driver.serviceAnnotations",
        ),
    ],
)
def test_a_refused_field_is_named(fields: Manifest, field: str) -> None:
    assert refusal(**fields).field == f"spec.{field}"


@pytest.mark.parametrize(
    "key",
    [
        "spark.master",
        f"{K}driver.master",
        f"{K}namespace",
        f"{K}container.image",
        f"{K}executor.container.image",
        f"{K}authenticate.driver.serviceAccountName",
        f"{K}authenticate.oauthToken",
        f"{K}authenticate.executor.oauthTokenFile",
    ],
)
def test_keys_that_kubeflow_forbids_are_not_allowed(key: str) -> None:
    error = refusal(sparkConf={key: "hunter2"})

    assert error.field == f"spec.sparkConf[{key}]"
    assert "is not allowed" in error.cause
    assert "hunter2" not in str(error)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        (f"{K}driver.podTemplateFile", "/a.yaml"),
        (f"{K}executor.pod.featureSteps", "org.example.Step"),
        (f"{K}authenticate.driver.caCertFile", "/ca.pem"),
        (f"{K}kerberos.krb5.path", "/etc/krb5.conf"),
        (f"{K}kerberos.tokenSecret.name", "tokens"),
        (f"{K}executor.decommissionLabel", "ray-operator.dev/app-uid"),
        (f"{K}executor.volumes.csi.a.mount.path", "/a"),
        (f"{K}executor.volumes.hostPath.a.mount.path", "/a"),
        (f"{K}executor.secretKeyRef.A", "no-key"),
        (f"{K}executor.podNamePrefix", "Not_DNS"),
        ("spark.kerberos.keytab", "/a.keytab"),
        ("spark.jars", "a.jar"),
        ("spark.ui.port", "http"),
        ("spark.executor.instances", 50_001),
        ("spark.executor.resource.gpu.amount", 1),
    ],
)
def test_a_refused_key_is_named(key: str, value: object) -> None:
    assert refusal(sparkConf={key: value}).field == f"spec.sparkConf[{key}]"


def test_empty_values_from_go_clients_ask_for_nothing() -> None:
    empty = {"batchScheduler": "", "batchSchedulerOptions": {"queue": ""}, "monitoring": {}, "mode": ""}

    assert build(**empty, driver={"schedulerName": "", "memory": ""}) == build()
    assert "spark-version" not in build(sparkVersion="").driver["metadata"]["labels"]
    assert properties(build(sparkConf={f"{K}namespace": IDENTITY.namespace})) == properties(build())


_JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "spec", "a"]), inner)
    ),
    max_leaves=5,
)
_FREE_FORM_ROLE = {
    "affinity": {"nodeAffinity": {}},
    "lifecycle": {"preStop": {}},
    "memoryOverhead": "1g",
    "sidecars": [{"name": "s", "volumeMounts": [{"name": "v", "mountPath": "/v"}]}],
    "initContainers": [{"name": "i", "image": "i", "volumeDevices": [{"name": "v"}]}],
    "volumeMounts": [{"name": "v", "mountPath": "/v"}],
    "template": {
        "metadata": {"ownerReferences": [{"uid": "u"}]},
        "spec": {"schedulingGates": [{"name": "g"}]},
    },
}
_FREE_FORM = {
    "volumes": [{"name": "v", "emptyDir": {}}],
    "driverIngressOptions": [INGRESS],
    "batchScheduler": "yunikorn",
    "monitoring": {"exposeDriverMetrics": True, "prometheus": {"jmxExporterJar": "/a.jar"}},
    "driver": _FREE_FORM_ROLE | {"memoryLimit": "8g"},
    "executor": _FREE_FORM_ROLE,
}


def _places(value: Any) -> list[tuple[Any, Any]]:
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [place for key in keys for place in [(value, key), *_places(value[key])]]


@settings(
    derandomize=True, database=None, max_examples=1000, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(st.sampled_from([PLAIN | _FREE_FORM, *APPLICATIONS.values()]), st.data())
def test_junk_anywhere_gives_a_run_or_a_named_field(valid: Manifest, data: st.DataObject) -> None:
    spec = msgspec.to_builtins(valid)
    places = _places(spec)
    parent, key = places[data.draw(st.integers(0, len(places) - 1))]
    parent[key] = data.draw(_JUNK)
    before = repr(spec)

    try:
        run = RunInputs(
            spec,
            {},
            IDENTITY,
            BuildOptions(ingress_url_format="example.com/{{$appName}}", enable_batch_scheduler=True),
        ).build()
    except InvalidApplicationError as error:
        assert error.field.startswith("spec.")
    else:
        assert msgspec.json.decode(msgspec.json.encode(run))["driver"]["kind"] == "Pod"
    assert repr(spec) == before
