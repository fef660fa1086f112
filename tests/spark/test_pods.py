"""The fields that Kubeflow's webhook applies. tests/parity covers those that spark-submit does."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ray_operator.spark.conf.file_format import render_properties
from tests.spark.building import (
    build,
    environment,
    executor_template,
    load_properties,
    pod_of,
    properties,
    spark_container,
)

both_roles = pytest.mark.parametrize("role", ["driver", "executor"])


@both_roles
def test_pod_fields_replace_or_extend_the_template(role: str) -> None:
    same_name = {
        "affinity": {"nodeAffinity": {}},
        "dnsConfig": {"searches": ["example.com"]},
        "hostAliases": [{"ip": "127.0.0.2", "hostnames": ["db"]}],
        "hostNetwork": True,
        "priorityClassName": "high",
        "schedulerName": "packer",
        "shareProcessNamespace": True,
        "terminationGracePeriodSeconds": 0,
    }
    template = {
        "affinity": {"podAffinity": {}},
        "priority": 5,
        "tolerations": [{"key": "first"}],
        "nodeSelector": {"a": "template", "b": "template"},
    }
    fields = {
        "tolerations": [{"key": "second"}],
        "nodeSelector": {"a": "field"},
        "podSecurityContext": {"fsGroup": 2},
    }

    spec = pod_of(build(**{role: same_name | fields | {"template": {"spec": template}}}), role)["spec"]

    assert {key: spec[key] for key in same_name} == same_name
    assert spec["tolerations"] == [{"key": "first"}, {"key": "second"}]
    assert spec["nodeSelector"] == {"a": "field", "b": "template"}
    assert spec["securityContext"] == {"fsGroup": 2}
    assert spec["dnsPolicy"] == "ClusterFirstWithHostNet"
    assert "priority" not in spec


@both_roles
def test_container_fields_reach_the_spark_container(role: str) -> None:
    same_name = {
        "envFrom": [{"secretRef": {"name": "keys"}}],
        "lifecycle": {"preStop": {"sleep": {"seconds": 1}}},
        "securityContext": {"runAsUser": 185},
    }
    fields = {
        "env": [{"name": "A", "value": 1}],
        "gpu": {"name": "example.com/gpu", "quantity": 2},
        "ports": [{"name": "metrics", "containerPort": 9100}],
    }

    pod = pod_of(build(**{role: same_name | fields}), role)

    container = spark_container(pod)
    assert {key: container[key] for key in same_name} == same_name
    assert environment(pod)["A"] == "1"
    assert container["resources"]["limits"]["example.com/gpu"] == "2"
    assert container["ports"][-1] == {"name": "metrics", "containerPort": 9100, "protocol": "TCP"}


@both_roles
def test_sidecars_bring_their_volumes(role: str) -> None:
    sidecar = {"name": "shipper", "image": "tools", "volumeMounts": [{"name": "logs", "mountPath": "/logs"}]}
    setup = {"name": "setup", "image": "tools"}
    volumes = [{"name": "logs", "emptyDir": {}}, {"name": "unused", "emptyDir": {}}]
    fields = {
        "sidecars": [sidecar],
        "initContainers": [setup],
        "template": {"spec": {"initContainers": [setup]}},
    }

    spec = pod_of(build(volumes=volumes, **{role: fields}), role)["spec"]

    assert spec["initContainers"] == [setup]
    assert spec["containers"][1:] == [sidecar]
    assert [volume for volume in spec["volumes"] if volume in volumes] == volumes[:1]


@both_roles
def test_config_maps_are_mounted_read_only(role: str) -> None:
    entries = [{"name": "app", "path": "/a"}, {"name": "app", "path": "/b"}, {"name": "x.y", "path": "/c"}]

    pod = pod_of(build(hadoopConfigMap="site", **{role: {"configMaps": entries}}), role)

    sources = {volume["name"]: volume.get("configMap") for volume in pod["spec"]["volumes"]}
    mounts = [mount for mount in spark_container(pod)["volumeMounts"] if mount.get("readOnly")]
    mounted = {mount["mountPath"]: sources[mount["name"]]["name"] for mount in mounts}
    assert mounted == {"/a": "app", "/b": "app", "/c": "x.y", "/etc/hadoop/conf": "site"}
    assert len(sources) == len(pod["spec"]["volumes"])
    assert not [name for name in sources if "." in name]
    assert environment(pod)["HADOOP_CONF_DIR"] == "/etc/hadoop/conf"


@both_roles
def test_service_links_are_off_unless_the_template_asks(role: str) -> None:
    asking = {role: {"template": {"spec": {"enableServiceLinks": True}}}}

    assert pod_of(build(), role)["spec"]["enableServiceLinks"] is False
    assert pod_of(build(**asking), role)["spec"]["enableServiceLinks"] is True


@both_roles
def test_the_first_container_of_a_template_becomes_sparks_and_can_give_the_image(role: str) -> None:
    containers = [
        {"name": "main", "image": "mine", "workingDir": "/work"},
        {"name": "other", "image": "tools"},
    ]
    fields = {
        "driver": {"image": "x"},
        "executor": {"image": "x"},
        role: {"template": {"spec": {"containers": containers}}},
    }

    run = build(image="", **fields)

    assert spark_container(pod_of(run, role))["workingDir"] == "/work"
    assert properties(run)[f"spark.kubernetes.{role}.container.image"] == "mine"


def test_any_type_of_volume_can_be_scratch_space() -> None:
    volume = {"name": "spark-local-dir-1", "ephemeral": {"volumeClaimTemplate": {}}}
    role = {"volumeMounts": [{"name": "spark-local-dir-1", "mountPath": "/scratch"}]}

    run = build(volumes=[volume], driver=role, executor=role)

    assert environment(run.driver)["SPARK_LOCAL_DIRS"] == "/scratch"
    assert volume in run.driver["spec"]["volumes"]
    assert executor_template(run)["spec"]["volumes"] == [volume]


@pytest.mark.parametrize(
    ("given", "stored"), [(512, "512m"), ("2Gi", "2g"), ("2GB", "2g"), ("1048576b", "1m")]
)
def test_memory_is_spelled_so_that_the_jvm_reads_the_same_size(given: object, stored: str) -> None:
    conf = properties(build(driver={"memory": given}, sparkConf={"spark.executor.memory": given}))

    assert conf["spark.driver.memory"] == conf["spark.executor.memory"] == stored


def test_the_drivers_memory_limit_can_exceed_its_request() -> None:
    resources = spark_container(build(driver={"memoryLimit": "4g"}).driver)["resources"]

    assert (resources["requests"]["memory"], resources["limits"]["memory"]) == ("1408Mi", "4Gi")


def test_dynamic_allocation_by_property_gets_no_default_instances() -> None:
    assert "spark.executor.instances" not in properties(
        build(sparkConf={"spark.dynamicAllocation.enabled": True})
    )


def test_the_main_class_of_a_remote_jar_is_left_to_its_manifest() -> None:
    arguments = spark_container(build(mainClass="", mainApplicationFile="s3a://jobs/pi.jar").driver)["args"]

    assert arguments == [
        "driver",
        "--properties-file",
        "/opt/spark/conf/spark.properties",
        "s3a://jobs/pi.jar",
    ]


_AWKWARD = st.text(st.sampled_from(" \t\f\r\n\\=:#!u0\x00\x85é🐢"))


@settings(derandomize=True, database=None, deadline=None)
@given(st.dictionaries(_AWKWARD, _AWKWARD))
def test_properties_load_as_they_were_given_with_one_line_each(given: dict[str, str]) -> None:
    text = render_properties(given)

    assert load_properties(text) == given
    assert len(text.splitlines()) == len(given)
