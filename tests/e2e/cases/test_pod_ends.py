"""G12: every way that Kubernetes 1.34 ends a pod gets its own verdict, on a real API server.

The simulator writes the kubelet's sequences. The API server evicts by itself, and the few writes of the
scheduler and the controllers are made here.
"""

import json

import pytest

from ray_operator.client.application import SparkApplication
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.simulator.pod_status import timestamp
from tests.support.driver_logs import WORKER_OUT_OF_MEMORY
from tests.support.pods import set_behaviour
from tests.support.scene import on_failure

DRIVER = "job-driver"
HEAP_LOG = (
    'Exception in thread "main" java.lang.OutOfMemoryError: Java heap space\n\tat Job.main(Job.java:3)\n'
)


def options(**values):
    return {labels.OURS + name.replace("_", "-"): str(value) for name, value in values.items()}


def problem(scene):
    return SparkApplication(json.dumps(scene.find(Kind.APPLICATION, "job")).encode()).problem


def verdict(scene):
    """The stored one, once Python and the events are seen to agree with it."""
    attempt = scene.reaches("FAILED")["attemptHistory"][-1]
    assert problem(scene).reason == attempt["cause"]

    def announced():
        events = scene.kube.events(scene.namespace, "job")
        return [each["message"] for each in events if each["reason"] == "SparkApplicationFailed"]

    assert scene.wait(announced, "the event of the failure")[0].startswith(attempt["cause"])
    return attempt


def write_status(scene, pod=DRIVER, **status):
    scene.kube.patch_status(Kind.POD, scene.namespace, pod, status)


def with_target(scene, reason):
    conditions = scene.find(Kind.POD, DRIVER)["status"].get("conditions", [])
    target = {
        "type": "DisruptionTarget",
        "status": "True",
        "reason": reason,
        "lastTransitionTime": timestamp(),
    }
    return [*conditions, target]


def evict(scene, pod=DRIVER):
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
    code, body = scene.kube.send("POST", f"{Kind.POD.path(scene.namespace, pod)}/eviction", eviction)
    assert code == 201, body


def container(name, **state):
    return {"name": name, "image": "i", "imageID": "i", "ready": False, "restartCount": 0, **state}


def held_driver(scene, **more):
    """A driver that the simulator leaves to the test."""
    scene.submit(ignore=True, **more)
    scene.waits_for("to start")


@pytest.mark.parametrize(
    ("fault", "exit_code", "reason"),
    [
        ("memory-pressure", 137, "Evicted"),
        ("memory-pressure", 0, "Evicted"),
        ("disk-pressure", 143, "Evicted"),
        ("disk-limit", 137, "OutOfDisk"),
        ("shutdown", 143, "NodeLost"),
        ("shutdown", 0, "NodeLost"),
        ("critical-pod", 143, "Preempted"),
        ("critical-pod", 0, "Preempted"),
        ("reboot", 255, "NodeLost"),
    ],
)
def test_g12_the_kubelet_stops_the_driver(scene, fault, exit_code, reason):
    scene.submit(executors=1, node_fault=fault, termination_exit_code=exit_code)
    assert verdict(scene)["cause"] == reason


@pytest.mark.parametrize("fault", ["disk-limit", "none"])
def test_g12_an_eviction_that_only_an_event_tells_of_is_no_success(scene, fault):
    scratch = {
        "volumes": [{"name": "scratch", "emptyDir": {"sizeLimit": "1Gi"}}],
        "driver": {"volumeMounts": [{"name": "scratch", "mountPath": "/scratch"}]},
    }
    scene.submit(executors=1, spec=scratch, node_fault=fault, termination_exit_code=0)
    if fault == "none":
        scene.reaches("COMPLETED")
    else:
        assert verdict(scene)["cause"] == "OutOfDisk"


@pytest.mark.parametrize("fault", ["disk-pressure", "reboot"])
def test_g12_a_fault_of_the_node_earns_a_disruption_retry(scene, fault):
    scene.submit(
        executors=1, node_fault=[fault, "none"], spec=on_failure(0), annotations=options(disruption_retries=1)
    )
    assert scene.reaches("COMPLETED")["recovery"] == {"disruptionRetries": 1}


def test_g12_a_driver_that_its_kubelet_rejects_uses_up_no_attempt(scene):
    scene.submit(executors=1, node_fault=["rejection", "none"], spec=on_failure(0))
    status = scene.reaches("COMPLETED")
    first = status["attemptHistory"][0]
    assert (first["cause"], first["recovery"]) == ("NodeRejected", "Repeated")
    assert (status["executionAttempts"], scene.runs()) == (1, [2])


def test_g2_a_running_driver_that_is_rejected_after_a_restart_of_its_node_does_not_run_again(scene):
    scene.start(executors=1)
    message = "Pod was rejected: Predicate NodeAffinity failed"
    write_status(
        scene, phase="Failed", reason="NodeAffinity", message=message, conditions=None, containerStatuses=None
    )
    assert (verdict(scene)["cause"], scene.runs()) == ("NodeRejected", [1])


def test_g12_a_pod_that_no_kubelet_would_admit_is_not_tried_for_ever(scene):
    held_driver(scene)
    message = 'Pod was rejected: forbidden sysctl: "net.core.somaxconn" not allowlisted'
    write_status(scene, phase="Failed", reason="SysctlForbidden", message=message)
    assert verdict(scene)["cause"] == "SubmissionFailed"


def test_g12_a_node_that_comes_back_without_the_container(scene):
    scene.start(executors=1)
    lost = {"terminated": {"exitCode": 137, "reason": "ContainerStatusUnknown"}}
    waiting = container(
        labels.DRIVER_CONTAINER, state={"waiting": {"reason": "ContainerCreating"}}, lastState=lost
    )
    write_status(scene, containerStatuses=[waiting])
    write_status(scene, phase="Failed", containerStatuses=[waiting | {"state": lost}])
    assert verdict(scene)["cause"] == "NodeLost"


def test_g12_the_pods_own_deadline_is_no_success(scene):
    scene.start(executors=1)
    ended = [
        container(labels.DRIVER_CONTAINER, state={"terminated": {"exitCode": 0, "finishedAt": timestamp()}})
    ]
    write_status(scene, containerStatuses=ended)
    message = "Pod was active on the node longer than the specified deadline"
    write_status(scene, phase="Failed", reason="DeadlineExceeded", message=message)
    assert verdict(scene)["cause"] == "RunTimeout"


def test_g12_an_init_container_fails(scene):
    held_driver(scene, spec={"driver": {"initContainers": [{"name": "fetch", "image": "i"}]}})
    write_status(
        scene,
        phase="Failed",
        initContainerStatuses=[container("fetch", state={"terminated": {"exitCode": 2}})],
        containerStatuses=[
            container(labels.DRIVER_CONTAINER, state={"waiting": {"reason": "PodInitializing"}})
        ],
    )
    assert verdict(scene)["cause"] == "InitContainerFailed"


@pytest.mark.parametrize("exit_code", [143, 0])
def test_g12_a_drain_evicts_the_driver(scene, exit_code):
    scene.start(executors=1, termination_exit_code=exit_code)
    evict(scene)
    assert verdict(scene)["cause"] == "Evicted"


@pytest.mark.parametrize("state", [{"unschedulable": True}, {"waiting": "ImagePullBackOff"}])
def test_g12_a_driver_that_is_drained_before_it_starts_uses_up_no_attempt(scene, state):
    ((name, value),) = state.items()
    scene.submit(executors=1, spec=on_failure(0), **{name: [value, False if value is True else ""]})
    scene.waits_for("cannot start")
    evict(scene)
    status = scene.reaches("COMPLETED")
    assert (status["attemptHistory"][0]["cause"], status["executionAttempts"]) == ("Evicted", 1)


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        ("PreemptionByScheduler", "Preempted"),
        ("DeletionByTaintManager", "NodeLost"),
        ("DeletionByDeviceTaintManager", "Evicted"),
    ],
)
def test_g12_the_scheduler_or_a_controller_marks_the_driver_and_deletes_it(scene, condition, reason):
    scene.start(executors=1, termination_exit_code=0)
    write_status(scene, conditions=with_target(scene, condition))
    scene.delete(Kind.POD, DRIVER)
    assert verdict(scene)["cause"] == reason


@pytest.mark.parametrize("node", ["deleted", "out of service"])
def test_g12_the_pod_collector_fails_the_driver_of_a_lost_node(scene, node):
    scene.start(executors=1, termination_time="never")
    if node == "deleted":
        write_status(scene, phase="Failed", conditions=with_target(scene, "DeletionByPodGC"))
    else:
        scene.delete(Kind.POD, DRIVER)
        write_status(scene, phase="Failed")
    scene.kube.send("DELETE", Kind.POD.path(scene.namespace, DRIVER), {"gracePeriodSeconds": 0})
    assert verdict(scene)["cause"] == "NodeLost"


def test_g12_a_mark_that_no_delete_follows_takes_no_success_away(scene):
    scene.start(executors=1)
    write_status(scene, conditions=with_target(scene, "PreemptionByScheduler"))
    scene.end()
    scene.reaches("COMPLETED")


@pytest.mark.parametrize("behaviour", [{"termination_exit_code": 0}, {"waiting": "ImagePullBackOff"}])
def test_g12_a_person_deletes_the_driver(scene, behaviour):
    scene.submit(executors=1, run_time="forever", annotations=options(disruption_retries=1), **behaviour)
    scene.waits_for("cannot start") if "waiting" in behaviour else scene.running(executors=1)
    scene.delete(Kind.POD, DRIVER)
    attempt = verdict(scene)
    assert (attempt["cause"], attempt["number"]) == ("DriverDeleted", 1)


def test_g12_an_evicted_executor_is_no_error_of_the_job(scene):
    scene.start(executors=1)
    name = scene.executors()[0]["metadata"]["name"]
    set_behaviour(scene.kube, scene.namespace, name, run_time=0, node_fault="shutdown")
    assert scene.wait(lambda: scene.status()["executorEnds"], "its end to be counted") == {"NodeLost": 1}


def test_g12_an_executor_out_of_memory_is_not_hidden_by_a_later_error(scene):
    scene.start(spec=on_failure(0), annotations=options(oom_retries=1))
    first, second = (each["metadata"]["name"] for each in scene.executors())
    set_behaviour(scene.kube, scene.namespace, first, run_time=0, exit_codes=137, exit_reason="OOMKilled")
    scene.wait(lambda: scene.status()["executorEnds"], "the first to end")
    set_behaviour(scene.kube, scene.namespace, second, run_time=0, exit_codes=1)
    scene.wait(lambda: scene.status()["executorEnds"]["Error"], "the second to end")
    scene.end(exit_code=1)
    attempt = scene.running(run=2)["attemptHistory"][0]
    assert (attempt["cause"], attempt["recovery"]) == ("OutOfMemory", "MoreMemory")
    assert attempt["shortage"] == {
        "role": "executor",
        "field": "spec.executor.memoryOverhead",
        "executors": [first],
    }
    assert first in attempt["message"]


@pytest.mark.parametrize(
    ("end", "spec", "field"),
    [
        ({"exit_codes": 137, "exit_reason": "OOMKilled"}, {}, "spec.driver.memoryOverhead"),
        ({"exit_codes": 1, "log": HEAP_LOG}, {}, "spec.driver.memory"),
        ({"exit_codes": 1, "log": WORKER_OUT_OF_MEMORY}, {}, "spec.executor.memoryOverhead"),
        (
            {"exit_codes": 1, "log": WORKER_OUT_OF_MEMORY},
            {"sparkConf": {"spark.executor.pyspark.memory": "100m"}},
            "spec.sparkConf[spark.executor.pyspark.memory]",
        ),
    ],
    ids=["killed", "heap", "python", "python with a limit"],
)
def test_g12_out_of_memory_names_the_field_that_helps(scene, end, spec, field):
    scene.submit(executors=1, spec=spec, annotations=options(log_tail_lines=0), **end)
    attempt = verdict(scene)
    assert (attempt["cause"], attempt["shortage"]["field"]) == ("OutOfMemory", field)
    assert problem(scene).message.endswith(f"raise {field}")


def test_g12_each_full_heap_earns_more_of_it(scene):
    scene.submit(executors=1, exit_codes=[52, 52, 0], spec=on_failure(0), annotations=options(oom_retries=3))
    assert scene.reaches("COMPLETED")["recovery"] == {"oomRetries": 2, "memory": {"driver.memory": "1152m"}}


def test_g12_a_limit_of_a_policy_has_its_own_reason(scene):
    limits = {"metadata": {"name": "small"}, "spec": {"limits": {"maxExecutors": 1}}}
    scene.kube.create({"apiVersion": Kind.POLICY.api_version, "kind": Kind.POLICY, **limits}, scene.namespace)
    scene.wait(lambda: scene.find(Kind.POLICY, "small")["status"], "the policy to be seen")
    scene.submit(executors=2)
    assert verdict(scene)["cause"] == "OverLimit"


def test_g12_executors_that_no_node_fits_are_not_blamed_on_the_driver(scene):
    scene.submit(run_time="forever", executor_unschedulable=True, annotations=options(executor_timeout="3s"))
    assert verdict(scene)["cause"] == "ExecutorsPending"
    assert problem(scene).cause == "executors cannot start"


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ({"driver": {"serviceAccount": "absent"}}, "ServiceAccountMissing"),
        ({"executor": {"memory": "1.5g"}}, "InvalidSpec"),
    ],
)
def test_g12_a_refusal_does_not_blame_a_spark_submit_that_never_ran(scene, spec, reason):
    scene.submit(spec=spec)
    assert verdict(scene)["cause"] == reason
    assert "spark-submit" not in problem(scene).message


def test_g12_a_job_that_keeps_crashing_is_a_problem_while_it_runs(scene):
    always = {"restartPolicy": {"type": "Always", "onFailureRetryInterval": 1}}
    scene.submit(executors=1, spec=always, run_time=[0, "forever"], exit_codes=1)
    scene.running(executors=1, run=2)
    assert problem(scene).reason == "DriverError"
