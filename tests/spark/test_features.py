"""sparkConfigMap, monitoring, gangs, the budget, and what is adjusted rather than refused."""

import json
import re
import subprocess

import pytest

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.settings import Settings
from ray_operator.spark.manifests import BuildOptions
from tests.spark.building import attached, build, environment, pod_of, properties, spark_container

K = "spark.kubernetes."
ROLES = ("driver", "executor")
GANGS = BuildOptions(enable_batch_scheduler=True, kube_scheduler_names=("packer",))
SIZED = {
    "driver": {"memory": "512m", "coreRequest": "500m"},
    "executor": {"memory": "1g", "cores": 2, "instances": 3},
}
EXPORTER = {"jmxExporterJar": "/opt/exporter.jar"}
SECRET = {"envSecretKeyRefs": {"KEY": {"name": "store", "key": "key"}}}


def mounts(pod):
    volumes = {each["name"]: each for each in pod["spec"].get("volumes", ())}
    return {each["mountPath"]: volumes[each["name"]] for each in spark_container(pod).get("volumeMounts", ())}


def test_defaults_lie_beneath_the_whole_spec_and_the_files_reach_both_roles():
    defaults = f"""
        spark.a default
        spark.b default
        spark.driver.memory 2g
        {K}memoryOverheadFactor 0.9
        spark.master yarn
        {K}authenticate.driver.serviceAccountName admin
    """
    fields = {"sparkConfigMap": "site", "sparkConf": {"spark.b": "1"}, "memoryOverheadFactor": "0.5"}
    run = build(defaults=defaults, **fields)

    assert (properties(run)["spark.a"], properties(run)["spark.b"]) == ("default", "1")
    assert spark_container(run.driver)["resources"]["limits"]["memory"] == "3072Mi"
    assert "serviceAccountName" not in run.driver["spec"] and len(run.warnings) == 2
    for role in ROLES:
        assert mounts(pod_of(run, role))["/etc/spark/conf"]["configMap"] == {"name": "site"}
    assert environment(run.driver)["SPARK_CONF_DIR"] == properties(run)["spark.executorEnv.SPARK_CONF_DIR"]


def test_monitoring_adds_the_agent_to_the_exposed_role_only():
    monitoring = {"exposeExecutorMetrics": True, "prometheus": EXPORTER | {"port": 9000}}
    run = build(monitoring=monitoring, sparkConf={"spark.executor.extraJavaOptions": "-Da=b"})
    conf = properties(run)

    agent = "-javaagent:/opt/exporter.jar=9000:/etc/metrics/conf/prometheus.yaml"
    assert conf["spark.executor.extraJavaOptions"] == f"-Da=b {agent}"
    assert conf[f"{K}executor.annotation.prometheus.io/port"] == "9000"
    assert conf["spark.metrics.namespace"] == "jobs.pi"
    assert "spark.driver.extraJavaOptions" not in conf
    for role in ROLES:
        source = mounts(pod_of(run, role))["/etc/metrics/conf"]["configMap"]
        assert source["name"] == run.config_map["metadata"]["name"]
        assert {item["key"] for item in source["items"]} < run.config_map["data"].keys()


def test_metrics_properties_need_no_exporter():
    sink = "*.sink.statsd.class=org.apache.spark.metrics.sink.StatsdSink\n"
    exposed = {"exposeDriverMetrics": True, "exposeExecutorMetrics": True}
    run = build(monitoring=exposed | {"metricsProperties": sink})

    directory, _, file = properties(run)["spark.metrics.conf"].rpartition("/")
    assert run.config_map["data"][file] == sink
    for role in ROLES:
        assert mounts(pod_of(run, role))[directory]["configMap"]["items"] == [{"key": file, "path": file}]
    assert not any("javaagent" in value or "prometheus" in key for key, value in properties(run).items())
    assert properties(build(monitoring={"metricsPropertiesFile": "/m"}))["spark.metrics.conf"] == "/m"
    assert build(monitoring=exposed).config_map == build().config_map


@pytest.mark.parametrize(
    ("bean", "attribute", "series"),
    [
        ("driver.BlockManager.memory.memUsed_MB", "Value", "spark_driver_BlockManager_memory.memUsed_MB"),
        (
            "driver.DAGScheduler.messageProcessingTime",
            "Count",
            "spark_driver_DAGScheduler_messageProcessingTime_count",
        ),
        ("driver.spark.streaming.clicks.latency", "Value", "spark_structured_streaming_driver_latency"),
        ("12.executor.bytesRead", "Count", "spark_executor_bytesRead_count"),
        ("12.jvm.heap.used", "Value", "spark_executor_jvm_heap.used"),
    ],
)
@pytest.mark.parametrize("suffix", ["", ", type=gauges"])
def test_the_default_rules_name_series_as_kubeflow_does(bean, attribute, series, suffix):
    rules = json.loads(build(monitoring={"prometheus": EXPORTER}).config_map["data"]["prometheus.yaml"])[
        "rules"
    ]
    text = f"metrics<name=jobs.a.b.{bean}{suffix}><>{attribute}: 1"

    rule, match = next((rule, match) for rule in rules if (match := re.search(rule["pattern"], text)))

    assert match.expand(rule["name"].replace("$", "\\")) == series
    assert (match[1], match[2]) == ("jobs", "a.b")


def test_a_volcano_group_reserves_what_the_pods_request():
    run = build(options=GANGS, batchScheduler="volcano", batchSchedulerOptions={"queue": "night"}, **SIZED)

    resources = {"cpu": "6500m", "memory": f"{896 + 3 * 1408}Mi"}
    assert run.pod_group["spec"] == {"minMember": 1, "minResources": resources, "queue": "night"}
    assert run.driver["metadata"]["annotations"]["scheduling.k8s.io/group-name"] == "spark-pi-pg"
    assert properties(run)[f"{K}executor.annotation.scheduling.k8s.io/group-name"] == "spark-pi-pg"


def container(name, **resources):
    return {"name": name, "image": "tools", "resources": resources}


@pytest.mark.parametrize(
    ("more", "each"),
    [
        ({"sidecars": [container("cache", requests={"cpu": "2"})]}, {"cpu": 3}),
        ({"sidecars": [container("cache", limits={"cpu": 2})]}, {"cpu": 3}),
        ({"initContainers": [container("a", requests={"cpu": 5}), container("b")]}, {"cpu": 5}),
        ({"initContainers": [container("small", requests={"cpu": "500m"})]}, {"cpu": 1}),
        (
            {"template": {"spec": {"containers": [container("spark"), container("b", requests={"cpu": 1})]}}},
            {"cpu": 2},
        ),
        ({"gpu": {"name": "example.com/gpu", "quantity": 2}}, {"cpu": 1, "example.com/gpu": 2}),
    ],
)
@pytest.mark.parametrize("scheduler", ["volcano", "packer", "yunikorn"])
def test_a_gang_covers_all_that_its_pods_request(scheduler, more, each):
    run = build(options=GANGS, batchScheduler=scheduler, executor={"instances": 4} | more)

    if scheduler == "yunikorn":
        _, group = json.loads(run.driver["metadata"]["annotations"]["yunikorn.apache.org/task-groups"])
        assert group["minResource"] == {"memory": "1408Mi"} | {name: str(n) for name, n in each.items()}
    else:
        total = {name: str(4 * count + (name == "cpu")) for name, count in each.items()}
        assert run.pod_group["spec"]["minResources"] == {"memory": f"{5 * 1408}Mi"} | total


def test_a_volcano_group_of_the_users_is_not_replaced():
    own = {"annotations": {"scheduling.k8s.io/group-name": "mine"}}

    assert build(options=GANGS, batchScheduler="volcano", driver=own).pod_group is None


def test_the_default_scheduler_places_both_roles_and_long_names_fit_a_label():
    options = BuildOptions(
        enable_batch_scheduler=True, kube_scheduler_names=("packer",), default_batch_scheduler="packer"
    )
    run = build(name="n" * 80, options=options, driver={"schedulerName": "other"})

    assert run.driver["spec"]["schedulerName"] == properties(run)[f"{K}executor.scheduler.name"] == "packer"
    label = run.driver["metadata"]["labels"]["scheduling.x-k8s.io/pod-group"]
    assert label == run.pod_group["metadata"]["name"] and len(label) <= 63


def test_yunikorn_task_groups_describe_the_pods_without_their_identity():
    run = build(
        options=GANGS,
        batchScheduler="yunikorn",
        batchSchedulerOptions={"queue": "root.night"},
        mainApplicationFile="local:///job.py",
        nodeSelector={"pool": "a"},
        dynamicAllocation={"enabled": True, "minExecutors": 4},
        sparkConf={
            "spark.executor.pyspark.memory": "100m",
            "spark.memory.offHeap.enabled": True,
            "spark.memory.offHeap.size": 2**20,
        },
        **SIZED,
    )

    shared = {"nodeSelector": {"pool": "a"}, "labels": {"queue": "root.night"}}
    assert json.loads(run.driver["metadata"]["annotations"]["yunikorn.apache.org/task-groups"]) == [
        {"name": "spark-driver", "minMember": 1, "minResource": {"cpu": "500m", "memory": "896Mi"}, **shared},
        {"name": "spark-executor", "minMember": 4, "minResource": {"cpu": "2", "memory": "1534Mi"}, **shared},
    ]


def test_an_unknown_scheduler_is_refused_only_when_gangs_are_on():
    assert build(batchScheduler="other").driver["spec"]["schedulerName"] == "other"
    with pytest.raises(InvalidApplicationError, match="should be one of volcano, yunikorn, packer"):
        build(options=GANGS, batchScheduler="other")


def test_the_budget_selects_this_runs_driver():
    run = build(options=BuildOptions(enable_driver_pdb=True), driverPodDisruptionBudget=True)

    selector = attached(run, "PodDisruptionBudget")["pi-driver"]["spec"]["selector"]["matchLabels"]
    assert selector.items() <= run.driver["metadata"]["labels"].items() and len(selector) == 3


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"mode": "client"}, "spec.mode"),
        ({"driverPodDisruptionBudget": True}, "spec.driverPodDisruptionBudget"),
        (
            {"sparkConf": {f"{K}authenticate.submission.oauthToken": "hunter2"}},
            f"spec.sparkConf[{K}authenticate.submission.oauthToken]",
        ),
    ],
)
def test_what_cannot_act_is_dropped_with_a_warning(fields, field):
    run, plain = build(**fields), build()

    assert (run.driver, run.config_map, run.attachments) == (
        plain.driver,
        plain.config_map,
        plain.attachments,
    )
    (warning,) = run.warnings
    assert warning.startswith(f"{field}: ") and "hunter2" not in warning


def test_without_resizing_an_executors_memory_limit_is_reached_through_its_overhead():
    run = build(
        options=Settings(resize_executors=False),
        executor={"memory": "1g", "memoryLimit": "3g"},
    )

    assert properties(run)["spark.executor.memoryOverhead"] == "2048m" and len(run.warnings) == 1


@pytest.mark.parametrize(("core_limit", "request_"), [(None, None), ("2500m", None), (2, "1999m")])
def test_executors_that_will_be_resized_request_no_more_and_are_burstable(core_limit, request_):
    executor = {"memory": "2g", "memoryLimit": "8g", "cores": 2, "coreLimit": core_limit}
    run = build(options=BuildOptions(resize_executors=True), executor=executor)
    conf = properties(run)

    assert conf[f"{K}executor.annotation.ray-operator.dev/memory-limit"] == "8192Mi"
    assert "spark.executor.memoryOverhead" not in conf
    assert conf.get(f"{K}executor.request.cores") == request_ and bool(run.warnings) == bool(request_)


def test_a_pre_stop_program_becomes_the_decommission_script():
    executor = {"lifecycle": {"preStop": {"exec": {"command": ["/drain"]}}}}
    run = build(executor=executor, sparkConf={"spark.decommission.enabled": True})

    assert properties(run)[f"{K}decommission.script"] == "/drain"


def test_packages_get_a_writable_directory_unless_one_is_chosen():
    deps = {"packages": ["org.example:a:1"]}
    run = build(deps=deps, driver={"template": {"spec": {"priority": 1}}})

    assert "emptyDir" in mounts(run.driver)[properties(run)["spark.jars.ivy"]]
    assert properties(build(deps=deps, sparkConf={"spark.jars.ivy": "/mine"}))["spark.jars.ivy"] == "/mine"


def test_a_reference_to_a_secret_goes_to_the_kubelet_and_other_dollars_stay_text():
    conf = {
        "spark.store.login": "$1 $(PLAIN) $$(KEY) $(KEY)",
        "spark.plain": "$(PLAIN)",
        "spark.executorEnv.COPY": "$(KEY)",
    }
    run = build(sparkConf=conf, driver=SECRET | {"envVars": {"PLAIN": "a"}})

    assert spark_container(run.driver)["args"][:4] == [
        "driver",
        "--conf",
        "spark.store.login=$$1 $$(PLAIN) $$$$(KEY) $(KEY)",
        "--properties-file",
    ]
    hidden = properties(run)["spark.redaction.regex"]
    assert re.search(hidden, "spark.store.login") and re.search(hidden, "Password")


def test_a_tracing_entrypoint_does_not_print_the_command_line(tmp_path):
    run = build(sparkConf={"spark.store.login": "$(KEY)"}, driver=SECRET)
    directory, _, file = environment(run.driver)["BASH_ENV"].rpartition("/")
    assert mounts(run.driver)[directory]["configMap"]["items"] == [{"key": file, "path": file}]
    (tmp_path / file).write_text(run.config_map["data"][file])
    (tmp_path / "entrypoint").write_text('set -ex\nexec /bin/echo "$@"\n')

    def printed(**variables):
        command = ["/bin/bash", tmp_path / "entrypoint", "hunter2"]
        return subprocess.run(command, env=variables, capture_output=True, text=True, check=True)

    assert "hunter2" in printed().stderr
    quiet = printed(BASH_ENV=str(tmp_path / file))
    assert (quiet.stdout, quiet.stderr) == ("hunter2\n", "")
