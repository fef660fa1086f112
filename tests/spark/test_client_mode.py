"""A server runs in client mode: the files that it names, and its defaults, are in its own pod."""

import base64
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from ray_operator.model.errors import InvalidApplicationError, OverLimitError
from ray_operator.model.status.ticket import Ticket
from ray_operator.spark.conf.spark_config_map import DefaultsFile
from ray_operator.spark.inputs import defaults_files
from ray_operator.spark.manifests import BuildOptions
from ray_operator.spark.submission import KindOptions
from tests.spark.building import build, expanded, properties, server_inputs, spark_container

K = "spark.kubernetes."
TEMPLATE_FILE = {f"{K}executor.podTemplateFile": "/mnt/executor.yaml"}
SIZES = "spark.driver.memory 2g\nspark.executor.memory 16g\nspark.executor.instances 10\n"
LEFT_OPEN = {f"spark.executor.{name}" for name in ("cores", "memory", "instances")}
FILE, CONF = "spark-defaults.conf", "/opt/spark/conf"


def with_container(volumes=(), **fields):
    return {"template": {"spec": {"containers": [{"name": "main", **fields}], "volumes": [*volumes]}}}


@pytest.mark.parametrize(
    "conf",
    [
        *({key: "/opt/a.zip,file:///opt/b.zip"} for key in ("spark.jars", "spark.files", "spark.archives")),
        {"spark.submit.pyFiles": "/opt/a.py"},
        {"spark.kerberos.keytab": "/etc/spark.keytab", "spark.kerberos.principal": "spark"},
        {f"{K}executor.pod.featureSteps": "org.example.Step"},
        TEMPLATE_FILE,
        TEMPLATE_FILE | {f"{K}executor.podTemplateContainerName": "worker"},
    ],
)
def test_files_of_its_own_pod_reach_spark_as_they_are(conf):
    run = server_inputs(sparkConf=conf).build()

    assert conf.items() <= properties(run).items() and run.warnings == ()
    with pytest.raises(InvalidApplicationError):
        build(sparkConf=conf)


def test_deps_may_name_such_files_too():
    assert properties(server_inputs(deps={"jars": ["/opt/a.jar"]}).build())["spark.jars"] == "/opt/a.jar"


def test_its_credentials_for_the_api_server_are_put_where_spark_reads_them():
    run = server_inputs(sparkConf={f"{K}authenticate.caCertFile": "/mnt/ca.crt"}).build()

    assert properties(run)[f"{K}authenticate.driver.mounted.caCertFile"] == "/mnt/ca.crt"


@pytest.mark.parametrize(
    "key", ["driver.podTemplateFile", "kerberos.krb5.path", "authenticate.driver.clientKeyFile"]
)
def test_what_only_cluster_mode_reads_is_a_warning(key):
    (warning,) = server_inputs(sparkConf={K + key: "/mnt/file"}).build().warnings

    assert warning.startswith(f"spec.sparkConf[{K}{key}]: has no effect")


def test_the_executors_template_wins_over_a_file_as_under_kubeflow():
    run = server_inputs(sparkConf=TEMPLATE_FILE, executor=with_container()).build()

    assert properties(run)[f"{K}executor.podTemplateFile"].startswith("/opt/spark/pod-template/")
    assert "has no effect" in run.warnings[0]


@pytest.mark.parametrize(
    "fields",
    [
        {"policy": {"limits": {"maxMemory": "8g"}}},
        {"policy": {"overrides": {"executor": {"podSecurityContext": {"runAsNonRoot": True}}}}},
        {"policy": {"overrides": {"executor": {"sidecars": [{"name": "audit", "image": "audit"}]}}}},
        {"executor": {"gpu": {"name": "nvidia.com/gpu", "quantity": 1}}},
    ],
)
def test_g14_a_template_file_cannot_undo_a_policy_or_a_field(fields):
    with pytest.raises(InvalidApplicationError, match=r"podTemplateFile\]: .* use spec\.executor\.template"):
        server_inputs(sparkConf=TEMPLATE_FILE, **fields).build()


def mounted(source, path=CONF, env=(), **mount):
    mounts = [{"name": "site", "mountPath": path, **mount}]
    return with_container([{"name": "site", **source}], volumeMounts=mounts, env=[*env])


SITE = {"configMap": {"name": "site"}}
OTHER_KEY = {"configMap": {"name": "site", "items": [{"key": "prod", "path": FILE}]}}


@pytest.mark.parametrize(
    ("server", "wanted"),
    [
        (mounted(SITE), [("site", FILE)]),
        (mounted(SITE, f"{CONF}/"), [("site", FILE)]),
        (mounted(SITE, f"{CONF}/{FILE}", subPath="prod"), [("site", "prod")]),
        (mounted(OTHER_KEY), [("site", "prod")]),
        (mounted(OTHER_KEY, f"{CONF}/{FILE}", subPath=FILE), [("site", "prod")]),
        (mounted(SITE, "/site", [{"name": "SPARK_CONF_DIR", "value": "/site"}]), [("site", FILE)]),
        (mounted(SITE, "/spark/conf", [{"name": "SPARK_HOME", "value": "/spark"}]), [("site", FILE)]),
        (
            mounted({"projected": {"sources": [SITE, {"configMap": {"name": "more"}}]}}),
            [("site", FILE), ("more", FILE)],
        ),
        ({}, []),
        (mounted(SITE, "/opt/spark/con"), []),
        (mounted(SITE, f"{CONF}/log4j2.properties", subPath="log4j2.properties"), []),
        (mounted(SITE, env=[{"name": "SPARK_CONF_DIR", "value": "/elsewhere"}]), []),
        (mounted({"configMap": {"name": "site", "items": [{"key": FILE, "path": "other"}]}}), []),
        (mounted({"secret": {"secretName": "site"}}), []),
        (mounted({"projected": {"sources": [SITE, {"secret": {"name": "site"}}]}}), []),
        (mounted({"configMap": {"name": "../site", "items": 7}}), []),
    ],
)
def test_the_file_to_read_is_the_one_that_spark_would(server, wanted):
    inputs = server_inputs(server=server)

    assert [(each.config_map, each.key) for each in defaults_files(inputs.spec, [], inputs.options)] == wanted
    assert defaults_files(inputs.spec, [], BuildOptions()) == ()


def test_a_policy_may_mount_the_defaults():
    inputs = server_inputs(policy={"defaults": {"driver": {"configMaps": [{"name": "site", "path": CONF}]}}})

    (file,) = defaults_files(server_inputs().spec, inputs.policies, inputs.options)
    assert file.config_map == "site"


def test_a_file_that_kubectl_stored_as_binary_is_read():
    stored = {"binaryData": {FILE: base64.b64encode(b"# Gr\xf6\xdfe\n" + SIZES.encode()).decode()}}

    assert DefaultsFile("site").text_in(stored).endswith(SIZES)


@pytest.mark.parametrize("version", ["3.5.7", "4.0.1"])
def test_sizes_in_the_defaults_apply_to_the_properties_and_the_pods(version):
    inputs = server_inputs(sparkVersion=version, server=mounted(SITE), defaults=SIZES)
    run = inputs.build()

    assert dict(map(str.split, SIZES.splitlines())).items() <= properties(run).items()
    assert spark_container(run.driver)["resources"]["limits"] == {"memory": "2432Mi"}
    assert spark_container(inputs.sizing.pods["executor"])["resources"]["limits"] == {"memory": "18022Mi"}
    assert inputs.sizing.least_executors == 10


def test_the_spec_beats_the_defaults():
    told = properties(server_inputs(executor={"instances": 1}, defaults=SIZES).build())

    assert (told["spark.executor.instances"], told["spark.executor.memory"]) == ("1", "16g")


def test_g14_a_limit_judges_the_sizes_in_the_defaults():
    with pytest.raises(
        OverLimitError, match=r"^spark-defaults\.conf\[spark\.executor\.memory\]: makes a pod"
    ):
        server_inputs(defaults=SIZES, policy={"limits": {"maxMemory": "4g"}})


def test_defaults_that_cannot_be_read_size_the_executors_but_not_a_heap_beyond_its_pod():
    run = server_inputs().build()
    told = properties(run)

    assert "--load-spark-defaults" in spark_container(run.driver)["args"]
    assert LEFT_OPEN.isdisjoint(told) and told["spark.driver.memory"] == "1g"
    sized = with_container(resources={"limits": {"memory": "8Gi"}})
    assert "spark.driver.memory" not in properties(server_inputs(server=sized).build())


def test_g14_defaults_that_cannot_be_read_get_past_no_limit_and_no_reservation():
    limited = server_inputs(policy={"limits": {"maxExecutors": 4}})
    queued = server_inputs().within(Ticket(since=datetime.now(UTC), admitted=True, executors=2, most=2))

    for told in (properties(limited.build()), properties(queued.build())):
        assert told.keys() >= LEFT_OPEN and told["spark.dynamicAllocation.enabled"] == "false"


def test_spark_takes_its_host_from_the_pods_address_whatever_the_family():
    run = server_inputs(sparkConf={"spark.driver.host": "old"}, defaults="spark.driver.host older").build()

    assert "spark.driver.host" not in f"{properties(run)} {spark_container(run.driver)['args']}"
    assert expanded(run.driver)["SPARK_LOCAL_HOSTNAME"] == "10.0.0.7"


def test_a_kind_may_run_without_executors():
    options = replace(BuildOptions(), kind=KindOptions(client_mode=True, default_executors=0))

    assert properties(build(options=options))["spark.executor.instances"] == "0"
