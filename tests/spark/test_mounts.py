"""What a pod cannot be given fails the run: without it, the job would do something else, and succeed."""

import pytest

from ray_operator.model.errors import InvalidApplicationError
from tests.spark.building import build, pod_of, spark_container

MOUNT = {"name": "data", "mountPath": "/data"}
CLAIM = {"name": "data", "persistentVolumeClaim": {"claimName": "results"}}
SCRATCH = {"name": "data", "emptyDir": {}}
FETCH = {"name": "fetch", "image": "tools", "args": ["monday"]}


def claim_in_conf(role, name):
    prefix = f"spark.kubernetes.{role}.volumes.persistentVolumeClaim.data."
    return {"sparkConf": {f"{prefix}mount.path": "/data", f"{prefix}options.claimName": name}}


def losses(role):
    def of_role(**fields):
        return {role: {"volumeMounts": [MOUNT], **fields}}

    return {
        "no volume": (of_role(), f"spec.{role}.volumeMounts[0].name"),
        "a misspelt source": (
            of_role() | {"volumes": [{"name": "data", "persistentVolumeclaim": {"claimName": "results"}}]},
            "spec.volumes[0].persistentVolumeclaim",
        ),
        "two volumes": (of_role() | {"volumes": [CLAIM, SCRATCH]}, "spec.volumes[1].name"),
        "the template's volume": (
            of_role(template={"spec": {"volumes": [SCRATCH]}}) | {"volumes": [CLAIM]},
            "spec.volumes[0].name",
        ),
        "sparkConf's volume": (
            of_role() | {"volumes": [CLAIM]} | claim_in_conf(role, "other"),
            "spec.volumes[0].name",
        ),
        "sparkConf's mount": (
            {role: {"volumeMounts": [MOUNT | {"subPath": "today"}]}} | claim_in_conf(role, "results"),
            f"spec.{role}.volumeMounts[0].subPath",
        ),
        "the template's container": (
            {
                role: {
                    "template": {"spec": {"initContainers": [FETCH]}},
                    "initContainers": [FETCH | {"args": ["a"]}],
                }
            },
            f"spec.{role}.initContainers[0].name",
        ),
        "a GPU with no name": ({role: {"gpu": {"name": "", "quantity": 1}}}, f"spec.{role}.gpu.name"),
        "a Secret at two paths": (
            {
                role: {
                    "secrets": [{"name": "s", "path": each, "secretType": "Generic"} for each in ("/a", "/b")]
                }
            },
            f"spec.{role}.secrets[1].name",
        ),
    }


@pytest.mark.parametrize("role", ["driver", "executor"])
@pytest.mark.parametrize("case", losses("driver"))
def test_what_would_be_lost_fails_and_names_its_field(case, role):
    fields, field = losses(role)[case]

    with pytest.raises(InvalidApplicationError) as raised:
        build(**fields)

    assert raised.value.field == field


def test_a_misspelt_volume_gets_a_hint():
    with pytest.raises(InvalidApplicationError, match=r"did you mean data\?"):
        build(volumes=[CLAIM], driver={"volumeMounts": [MOUNT | {"name": "dta"}]})


@pytest.mark.parametrize(
    "fields",
    [
        {"volumes": [CLAIM, CLAIM]},
        {"volumes": [CLAIM], "driver": {"template": {"spec": {"volumes": [CLAIM]}}}},
        {"volumes": [CLAIM]} | claim_in_conf("driver", "results"),
    ],
)
def test_the_same_volume_given_twice_is_mounted_once(fields):
    pod = pod_of(
        build(**fields | {"driver": {"volumeMounts": [MOUNT], **fields.get("driver", {})}}), "driver"
    )

    (volume,) = (each for each in pod["spec"]["volumes"] if each["name"] == "data")
    assert volume["persistentVolumeClaim"]["claimName"] == "results"
    assert spark_container(pod)["volumeMounts"].count(MOUNT) == 1


@pytest.mark.parametrize(
    "executor",
    [
        {"tolerations": [{"operator": "Often"}]},
        {"image": "other"},
        {"serviceAccount": "other"},
        {"coreLimit": "1"},
        {"labels": {"team": "a"}},
        {"priorityClassName": "high"},
        {"env": [{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "nothing"}}}]},
        {"gpu": {"name": "example.com/gpu", "quantity": 1}},
    ],
)
def test_an_executor_gets_a_dry_run_only_for_what_its_driver_lacks(executor):
    assert [probe.field for probe in build(executor=executor).probes] == ["spec.executor"]
    assert build(executor=executor | {"memory": "8g"}, driver=executor).probes == ()


def test_an_executor_that_lacks_the_drivers_security_context_gets_a_dry_run():
    assert [e.field for e in build(driver={"securityContext": {"runAsUser": 1}}).probes] == ["spec.executor"]
