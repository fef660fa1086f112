"""G14 in the pods that real Spark makes. It also checks the property test's model of Spark."""

import pytest

from ray_operator.kinds.registry import custom_resource_definitions
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.spark_home import SPARK_4
from ray_operator.spark.conf.file_format import render_properties
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.manifests import BuildOptions
from tests.parity.one_jvm import spark_jvm
from tests.parity.test_parity import first_executor_of_a_real_driver, store_and_build
from tests.spark.as_spark_runs import K, Outcome, outcome_of
from tests.spark.building import PLAIN
from tests.spark.test_policies_hold import ROLES, SETTINGS, policies_of
from tests.spark.ways_to_say import STEPS, at, conf, joined

pytestmark = [pytest.mark.server, pytest.mark.timeout(600)]

FORCED = {"account": "confined", "label": "etl", "node": "shared", "variable": "forced", "pod's user": 185}


@pytest.fixture(scope="module")
def cluster(bare_plane):
    return bare_plane.with_crds(custom_resource_definitions())


def overrides(role):
    return joined(
        at(f"{role}/serviceAccount")("confined"),
        conf(f"{K}{role}.label.a")("etl"),
        at(f"{role}/template/spec/nodeSelector/pool")("shared"),
        at(f"{role}/envSecretKeyRefs/A")({"name": "forced", "key": "k"}),
        at(f"{role}/podSecurityContext/runAsUser")(185),
    )


def ways_round(role):
    steps = (f"{STEPS}{each}FeatureStep" for each in (f"{role.title()}KubernetesCredentials", "EnvSecrets"))
    return joined(
        conf(f"{K}{role}.pod.excludedFeatureSteps")(",".join(steps)),
        conf(f"spark.yarn.{role}.memoryOverhead")("700m"),
        at(f"{role}/template/spec/containers/*/env")([{"name": "A", "value": "own"}]),
        at(f"{role}/securityContext/runAsUser")(0),
    )


def built(cluster, submitter):
    # The driver's owner must exist, or it is collected at once.
    _, identity, _ = store_and_build(cluster, "job", PLAIN, SPARK_4)
    namespace = identity.namespace
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "confined"}}
    cluster.client.create(account, namespace)
    own = joined(PLAIN, *map(ways_round, ROLES), {"sparkVersion": SPARK_4, "sparkConfigMap": "site"})
    own |= {"mainApplicationFile": "local:///opt/job.py"}
    own["sparkConf"] |= {"spark.unsafe.offHeap": "true", "spark.memory.offHeap.size": "100m"}
    defaults = "".join(f"{K}{role}.node.selector.pool own\n" for role in ROLES)
    options = BuildOptions(api_server=cluster.server, submitter=submitter)
    inputs = RunInputs(own, {"a": "own"}, identity, options, defaults)
    inputs = inputs.under(
        policies_of({"overrides": joined(*map(overrides, ROLES)), "limits": {"maxMemory": "2g"}})
    )
    return namespace, inputs, inputs.build()


def check(pod, role, inputs, run):
    modelled = outcome_of(run)
    real, judged = (Outcome({role: each}, modelled.conf) for each in (pod, inputs.sizing.pods[role]))
    for outcome in (real, modelled):
        assert {name: SETTINGS[role, name].read(outcome) for name in FORCED} == FORCED
    mebibytes = 1024 + 700 + (100 if role == "executor" else 0)
    assert {each.amount(role, "memory") for each in (real, modelled, judged)} == {mebibytes << 20}


def test_g14_a_policy_holds_in_the_executor_that_a_real_driver_makes(cluster, tmp_path):
    namespace, inputs, run = built(cluster, "built-in")
    cluster.client.create(run.driver)

    check(
        first_executor_of_a_real_driver(cluster, namespace, run, tmp_path, SPARK_4), "executor", inputs, run
    )


def test_g14_a_policy_holds_in_the_driver_that_real_spark_submit_makes(cluster, tmp_path):
    namespace, inputs, run = built(cluster, "spark-submit")
    files = {f"{K}{role}.podTemplateFile": tmp_path / f"{role}.json" for role in ROLES}
    for role, file in zip(ROLES, files.values(), strict=True):
        file.write_bytes(run.invocation.templates[role])
    given = tmp_path / "submit.properties"
    given.write_text(render_properties(run.invocation.properties | {k: str(v) for k, v in files.items()}))

    with spark_jvm(SPARK_4, cluster.kubeconfig, tmp_path) as spark:
        spark.submit(["--properties-file", str(given), *run.invocation.arguments])

    (driver,) = cluster.client.list(Kind.POD, namespace)
    check(driver, "driver", inputs, run)
