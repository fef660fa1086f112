"""What other systems send and read, restated. Airflow itself runs under `make test-clients`."""

from ray_operator.model import labels
from ray_operator.model.kinds import API_VERSION, Kind
from tests.spark.building import spark_container
from tests.support.applications import simulated, spark_application
from tests.support.pods import config_map

ROLES = ("driver", "executor")


def published(scene):
    """Every status that the API server accepted from the operator."""
    writes = scene.requests(verb="update", resource="sparkapplications/status")
    return [each.body["status"] for each in writes if each.code == 200]


def states(scene):
    return {status["applicationState"]["state"] for status in published(scene)}


def create(scene, name, spec, **more):
    metadata = {"name": name, "namespace": scene.namespace}
    manifest = {"apiVersion": API_VERSION, "kind": "SparkApplication", "metadata": metadata, "spec": spec}
    return scene.kube.create(manifest | more)


def admission(flavor):
    """What Kueue writes into a role as it admits a job. With None, what it restores on eviction."""
    return {
        role: {
            "labels": {"kueue.x-k8s.io/podset": flavor and role},
            "annotations": {"kueue.x-k8s.io/workload": flavor and "job-1"},
            "nodeSelector": flavor and {"zone": "a", "flavor": flavor},
            "tolerations": flavor and [{"key": flavor, "operator": "Exists"}],
            "template": {
                "metadata": {},
                "spec": {
                    "containers": [{"name": f"spark-kubernetes-{role}", "resources": {}}],
                    "schedulingGates": flavor and [{"name": "kueue.x-k8s.io/topology"}],
                },
            },
        }
        for role in ROLES
    }


def ungate(scene, role, count):
    """As Kueue's own controller does, once it has seen its gate on the pods."""

    def pods():
        found = scene.kube.list(Kind.POD, scene.namespace, {labels.APP_NAME: "job", labels.SPARK_ROLE: role})
        return len(found) == count and found

    for pod in (gated := scene.wait(pods, f"{count} {role} pods")):
        assert pod["spec"]["schedulingGates"] == [{"name": "kueue.x-k8s.io/topology"}]
        scene.kube.patch(
            Kind.POD, scene.namespace, pod["metadata"]["name"], {"spec": {"schedulingGates": None}}
        )
    return gated


def test_kueue_admits_evicts_and_admits_again_with_one_run_each_time(scene):
    spec = {
        "suspend": True,
        "nodeSelector": {"zone": "a"},
        "driver": {"cores": 2, "coreRequest": "500m", "memory": "1g"},
        "executor": {"cores": 3, "memory": "8g"},
    }
    scene.submit(labels={"kueue.x-k8s.io/queue-name": "main", "team": "a"}, run_time="forever", spec=spec)
    scene.reaches("SUSPENDED")
    assert scene.objects() == []
    # Kueue's own sums: the request or else the cores, and memory plus a tenth, which is at least 384 MiB.
    requests = {"driver": {"cpu": "500m", "memory": "1408Mi"}, "executor": {"cpu": "3", "memory": "9011Mi"}}

    for run, flavor in enumerate(("spot", "reserved"), start=1):
        scene.edit(suspend=False, nodeSelector=None, **admission(flavor))
        pods = {"driver": ungate(scene, "driver", 1), "executor": ungate(scene, "executor", 2)}
        status = scene.running(executors=2, run=run)
        for role in ROLES:
            for pod in pods[role]:
                tags = pod["metadata"]["labels"]
                assert (tags["kueue.x-k8s.io/podset"], tags["team"]) == (role, "a")
                assert tags[labels.SUBMISSION_ID] == status["submissionID"]
                assert "kueue.x-k8s.io/queue-name" not in tags
                assert pod["metadata"]["annotations"]["kueue.x-k8s.io/workload"] == "job-1"
                assert pod["spec"]["nodeSelector"] == {"zone": "a", "flavor": flavor}
                assert {"key": flavor, "operator": "Exists"} in pod["spec"]["tolerations"]
                assert spark_container(pod)["resources"]["requests"] == requests[role]

        restored = admission(None) | {"nodeSelector": {"zone": "a"}}
        # Eviction restores the spec along with the suspension, or in a second write.
        scene.edit(suspend=True, **(restored if run == 1 else {}))
        scene.reaches("SUSPENDED")
        scene.edit(**restored)
        scene.emptied()

    assert scene.runs() == [1, 2]
    assert not states(scene) & {"COMPLETED", "FAILED"}


def argo_cd_health(application):
    status, spec = application["status"], application["spec"]
    state = status["applicationState"]["state"]
    if state == "RUNNING":
        running = list(status.get("executorState", {}).values()).count("RUNNING")
        wanted = spec["executor"].get("instances")
        return "Healthy" if (running == wanted if wanted else running >= 1) else "Progressing"
    verdicts = {"COMPLETED": "Healthy", "FAILED": "Degraded", "FAILING": "Degraded"}
    return verdicts.get(state, "Progressing")


def test_argo_cd_sees_health_through_a_lost_executor_and_no_drift_in_the_spec(scene):
    def becomes(health, name="job"):
        scene.wait(
            lambda: argo_cd_health(scene.find(Kind.APPLICATION, name)) == health, f"{name} to be {health}"
        )

    created = scene.submit(run_time="forever")
    bare = scene.submit("bare", run_time="forever", spec={"executor": {"instances": None}})
    becomes("Healthy")
    becomes("Healthy", "bare")

    lost = scene.executors()[0]["metadata"]["name"]
    scene.delete(Kind.POD, lost)
    scene.wait(lambda: scene.status()["executorState"].get(lost) != "RUNNING", "the loss to show")
    becomes("Healthy")
    scene.end(exit_code=1)
    becomes("Degraded")

    assert scene.find(Kind.APPLICATION, "job")["spec"] == created["spec"]
    assert scene.find(Kind.APPLICATION, "bare")["spec"] == bare["spec"]
    assert all(status["applicationState"]["state"] and "driverInfo" in status for status in published(scene))


def test_an_application_of_argo_workflows_keeps_its_owner_and_goes_with_it(scene):
    workflow = scene.kube.create(config_map("workflow"), scene.namespace)["metadata"]
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "workflow", "uid": workflow["uid"]}
    owners = [owner | {"controller": True, "blockOwnerDeletion": True}]
    for name, more in (
        ("job", {"run_time": "forever"}),
        ("invalid", {"spec": {"executor": {"memory": "x"}}}),
    ):
        manifest = spark_application(name, scene.namespace, **more)
        manifest["metadata"]["ownerReferences"] = owners
        scene.kube.create(manifest)

    scene.running()
    # A workflow waits for COMPLETED or FAILED, and hangs on any other resting state.
    scene.reaches("FAILED", "invalid")
    assert scene.find(Kind.APPLICATION, "job")["metadata"]["ownerReferences"] == owners

    scene.delete(Kind.CONFIG_MAP, "workflow")
    scene.emptied()
    scene.wait(lambda: not scene.kube.list(Kind.APPLICATION, scene.namespace), "the applications to go")


def test_flytes_old_manifest_runs_once_and_reports_what_flyte_reads(scene):
    role = {
        "cores": 1,
        "memory": "1000M",
        "image": "flyte:1",
        "schedulerName": "",
        "hostNetwork": False,
        "serviceAccount": "default",
        "securityContext": {"runAsUser": 1000, "fsGroup": 1000},
        "env": [{"name": "FLYTE_ATTEMPT_NUMBER", "value": "0"}],
    }
    spec = {
        "type": "Python",
        "sparkVersion": "",
        "serviceAccount": "default",
        "image": "flyte:1",
        "mainApplicationFile": "local:///usr/local/bin/entrypoint.py",
        "arguments": ["pyflyte-execute", "--inputs", "s3://bucket/inputs.pb"],
        "deps": {},
        "sparkConf": {
            "spark.kubernetes.executor.podNamePrefix": "f1a-n0-0",
            "spark.kubernetes.driver.limit.cores": "1",
            "spark.driver.cores": "1",
            "spark.driver.memory": "1000M",
            "spark.executor.instances": "2",
        },
        "restartPolicy": {"type": "OnFailure", "onSubmissionFailureRetries": 14},
        "driver": role | {"annotations": simulated(run_time="forever")},
        "executor": role | {"instances": 2},
    }
    blank = {"applicationState": {"state": ""}, "driverInfo": {}, "terminationTime": None}
    create(scene, "job", spec, status=blank)

    running = scene.running()
    driver = scene.find(Kind.POD, running["driverInfo"]["podName"])
    assert sorted(running["executorState"]) == ["f1a-n0-0-exec-1", "f1a-n0-0-exec-2"]
    assert running["sparkApplicationId"] == driver["metadata"]["labels"]["spark-app-selector"]
    assert running["driverInfo"]["webUIIngressAddress"] == f"http://job.{scene.namespace}.example.com"
    assert spark_container(driver)["securityContext"] == {"runAsUser": 1000}
    assert spark_container(scene.executors()[0])["name"] == "spark-kubernetes-executor"

    scene.end(exit_code=1)
    failed = scene.reaches("FAILED")
    assert failed["terminationTime"] and "ExitCode: 1" in failed["applicationState"]["errorMessage"]
    assert scene.runs() == [1]
    assert not states(scene) & {"SUBMISSION_FAILED", "PENDING_RERUN"}


def test_a_function_job_of_the_kubeflow_sdk_passes_no_state_that_it_takes_for_failure(scene):
    script = "cat > /scripts/job.py <<'EOF'\nprint(\"$HOME\")\nEOF\n"
    mounts = [{"name": "scripts", "mountPath": "/scripts"}]
    writer = {
        "name": "write",
        "image": "spark:4.0.1",
        "command": ["bash", "-c", script],
        "volumeMounts": mounts,
    }
    spec = {
        "type": "Python",
        "mode": "cluster",
        "sparkVersion": "4.0.1",
        "image": "spark:4.0.1",
        "mainApplicationFile": "local:///scripts/job.py",
        "volumes": [{"name": "scripts", "emptyDir": {}}],
        "driver": {
            "initContainers": [writer],
            "volumeMounts": mounts,
            "annotations": simulated(run_time=1, log="done\n"),
        },
        "executor": {"instances": 1},
    }
    create(scene, "spark-job-0a1b2c3d", spec)

    name = scene.cleaned(name="spark-job-0a1b2c3d")["driverInfo"]["podName"]

    driver = scene.find(Kind.POD, name)
    assert driver["spec"]["initContainers"][0]["command"] == ["bash", "-c", script]
    assert mounts[0] in spark_container(driver)["volumeMounts"]
    assert scene.kube.send("GET", f"{Kind.POD.path(scene.namespace, name)}/log") == (200, b"done\n")
    assert {"SUBMITTED", "COMPLETED"} <= states(scene) <= {"SUBMITTED", "RUNNING", "SUCCEEDING", "COMPLETED"}
