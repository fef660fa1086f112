"""Real spark-submit as the submitter. Each JVM is dear, so there are three in all."""

import os
import re
import signal

import psutil
import pytest

from ray_operator.keeper import is_alive
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.credentials import Access
from ray_operator.sandbox.spark_home import SPARK_4, java_home, spark_home, spark_submit_path
from tests.parity.comparison import volume
from tests.spark.building import environment, load_properties, spark_container
from tests.support.operators import shard_pids

# The first test may have to download Spark and Java.
pytestmark = pytest.mark.timeout(900)

K = "spark.kubernetes."
BY_SPARK_SUBMIT = {"ray-operator.dev/submitter": "spark-submit"}
RAY_TOKEN = "5e" * 32
JVM_PATIENCE = 300


@pytest.fixture(scope="module")
def offered(tmp_path_factory):
    directory = tmp_path_factory.mktemp("offered")
    (directory / "table.csv").write_text("a,b\n")
    (directory / "krb5.conf").write_text("[libdefaults]\n")
    return directory


@pytest.fixture
def scene(scene_with, offered, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(java_home()))
    monkeypatch.setenv("SPARK_HOME", str(spark_home(SPARK_4)))
    monkeypatch.setenv("RAY_AUTH_TOKEN", RAY_TOKEN)
    return scene_with(
        shards=1,
        dedicated_actors="unlimited",
        allow_spark_submit=True,
        spark_submit_path=spark_submit_path(SPARK_4),
        spark_submit_files=str(offered),
        spark_submit_timeout="10m",
    )


def test_an_interrupted_submission_never_starts_and_the_next_runs_like_any_other(scene, offered, tmp_path):
    interrupted = {}
    at_lift = []

    def kill_the_shard(_):
        interrupted["pod"] = scene.find(Kind.POD, "job-driver")
        interrupted["jvms"] = scene.operator.processes_named("java")
        interrupted["scratch"] = interrupted["jvms"][0].cwd()
        os.kill(shard_pids(scene.operator)[0], signal.SIGKILL)
        # The JVM waits for our answer, so it does not end by itself.
        scene.wait(lambda: not any(map(is_alive, interrupted["jvms"])), "the JVM to die", timeout=8)

    pod_writes = {"resource": "pods", "namespace": scene.namespace, "name": "job-driver"}
    scene.proxy.after_write(kill_the_shard, verb="create", **pod_writes)
    scene.proxy.after_write(
        lambda _: at_lift.append((scene.status(), scene.objects("job"))), verb="patch", **pod_writes
    )
    arguments = ["--master", "local", "$(id); `id`", "two\nlines", ""]
    role = {
        "env": [{"name": "NOTE", "value": "żółw"}],
        "tolerations": [{"key": "spot", "operator": "Exists"}],
    }
    spec = {
        "arguments": arguments,
        "deps": {"files": [f"{offered}/table.csv"]},
        "sparkConf": {
            f"{K}file.upload.path": f"file://{tmp_path}",
            f"{K}kerberos.krb5.path": f"{offered}/krb5.conf",
            "spark.note": "a\nspark.master=local",
            f"{K}driver.scheduler.name": "loses",
        },
        "driver": role | {"schedulerName": "default-scheduler", "sidecars": [{"name": "s", "image": "s"}]},
        "executor": role,
        "monitoring": {
            "exposeDriverMetrics": True,
            "exposeExecutorMetrics": False,
            "prometheus": {"jmxExporterJar": "/a.jar"},
        },
    }
    application = scene.submit(annotations=BY_SPARK_SUBMIT, run_time="forever", spec=spec)

    scene.wait(lambda: at_lift, "the gate to be lifted", JVM_PATIENCE)
    status = scene.running()

    driver = scene.find(Kind.POD, "job-driver")
    uid = driver["metadata"]["uid"]
    assert interrupted["pod"]["spec"]["schedulingGates"] == [{"name": labels.SUBMISSION_GATE}]
    assert interrupted["pod"]["metadata"]["uid"] != uid
    assert not psutil.pid_exists(interrupted["jvms"][0].pid)
    assert not os.path.exists(interrupted["scratch"])
    assert [start.uid for start in scene.simulator.driver_starts(scene.namespace, "job-driver")] == [uid]
    assert (status["submissionAttempts"], status["executionAttempts"]) == (1, 1)
    assert "SparkDriverPending" not in scene.reasons()

    ((status_at_lift, objects_at_lift),) = at_lift
    assert status_at_lift["run"]["driverUID"] == uid
    kinds = [each.partition("/")[0] for each in objects_at_lift]
    assert (kinds.count("ConfigMap"), kinds.count("Service"), kinds.count("Ingress")) == (4, 2, 1)

    assert status["sparkApplicationId"] == driver["metadata"]["labels"][labels.SPARK_APP_ID]
    assert status["driverInfo"]["webUIServiceName"] == "job-ui-svc"
    assert [owner["uid"] for owner in driver["metadata"]["ownerReferences"]] == [
        application["metadata"]["uid"]
    ]
    assert spark_container(driver)["args"][-len(arguments) :] == arguments
    assert driver["spec"]["schedulerName"] == "default-scheduler"
    assert [each["name"] for each in driver["spec"]["containers"]] == ["s", labels.DRIVER_CONTAINER]
    for pod in (driver, *scene.executors()):
        assert environment(pod)["NOTE"] == "żółw"
        assert role["tolerations"][0] in pod["spec"]["tolerations"]
    assert [
        [owner["uid"] for owner in each["metadata"]["ownerReferences"]] for each in scene.executors()
    ] == [[uid]] * 2

    config_maps = scene.kube.list(Kind.CONFIG_MAP, scene.namespace, {labels.APP_NAME: "job"})
    name = volume(driver, "spark-conf-volume-driver")["configMap"]["name"]
    conf = load_properties(scene.find(Kind.CONFIG_MAP, name)["data"]["spark.properties"])
    assert conf["spark.note"] == "a\nspark.master=local"
    assert conf["spark.jars"] == application["spec"]["mainApplicationFile"]
    assert conf["spark.files"] in [f"file://{path}" for path in tmp_path.glob("*/table.csv")]
    everything = repr([driver, config_maps, status, scene.operator.output()])
    assert RAY_TOKEN not in everything
    assert Access.read(scene.proxy.kubeconfig).token not in everything

    scene.end()
    scene.cleaned()
    # With the driver gone and its dependents orphaned, only labels can find what Spark made.
    scene.delete(Kind.POD, "job-driver", propagation="Orphan")
    scene.emptied()


def test_a_failure_of_spark_submit_gives_its_cause_and_no_secret(scene):
    conf = {f"{K}driver.pod.featureSteps": "org.example.hunter2.Step", "spark.db.password": "hunter2"}
    scene.submit(annotations=BY_SPARK_SUBMIT, spec={"sparkConf": conf})

    scene.wait(lambda: scene.state() == "FAILED", "the job to fail", JVM_PATIENCE)

    message = scene.status()["applicationState"]["errorMessage"]
    assert re.match(r"failed to run spark-submit: .*exit code \d+: ", message)
    assert "org.example.[redacted].Step" in message
    assert "hunter2" not in repr([scene.kube.events(scene.namespace, "job"), scene.operator.output()])
    assert scene.objects() == []
