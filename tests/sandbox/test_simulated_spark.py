import json

import pytest

from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.spark.conf.file_format import parse_properties
from tests.support.pods import config_map, executors, set_behaviour, submit_driver, wait_for_phase
from tests.support.waiting import stays_true, wait_for

pytestmark = pytest.mark.usefixtures("simulator")


def running_ids(kube, namespace):
    pods = [pod for pod in executors(kube, namespace) if pod["status"]["phase"] == "Running"]
    return sorted(int(pod["metadata"]["labels"][labels.SPARK_EXECUTOR_ID]) for pod in pods)


def wait_for_ids(kube, namespace, ids):
    wait_for(
        lambda: running_ids(kube, namespace) == ids,
        f"executors {ids}",
        explain=lambda: running_ids(kube, namespace),
    )


def test_executors_come_from_the_mounted_conf_and_template(kube, namespace, simulator):
    keeper = kube.create(config_map("keeper"), namespace)["metadata"]
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "keeper", "uid": keeper["uid"]}
    template = {
        "metadata": {"labels": {"from": "template"}, "ownerReferences": [owner]},
        "spec": {"enableServiceLinks": False, "containers": [{"name": "main", "workingDir": "/work"}]},
    }
    conf = {"spark.executor.instances": "3", "spark.kubernetes.executor.label.team": "data"}
    driver = submit_driver(kube, namespace, conf=conf, template=template, run_time="forever")["metadata"]
    wait_for_ids(kube, namespace, [1, 2, 3])

    executor = executors(kube, namespace)[0]
    metadata = executor["metadata"]
    assert metadata["name"].startswith("job-") and metadata["name"].endswith("-exec-1")
    assert (
        metadata["labels"].items()
        >= {"from": "template", "team": "data", labels.SPARK_APP_ID: "spark-1"}.items()
    )
    owners = [(each["uid"], each.get("controller", False)) for each in metadata["ownerReferences"]]
    assert owners == [(keeper["uid"], False), (driver["uid"], True)]
    assert executor["spec"]["enableServiceLinks"] is False
    assert executor["spec"]["containers"][0]["workingDir"] == "/work"
    assert 4_000 < len(json.dumps(executor, separators=(",", ":"))) < 10_000
    assert [(each.uid, each.submission_id) for each in simulator.driver_starts(namespace)] == [
        (driver["uid"], "s1")
    ]


@pytest.mark.parametrize(
    ("conf", "memory"),
    [
        ({}, "11Gi"),
        ({"spark.kubernetes.memoryOverheadFactor": "0.4"}, "14Gi"),
        (
            {"spark.kubernetes.memoryOverheadFactor": "0.4", "spark.executor.memoryOverheadFactor": "0.2"},
            "12Gi",
        ),
        ({"spark.kubernetes.resource.type": "python", "spark.executor.pyspark.memory": "2g"}, "13Gi"),
    ],
)
def test_an_executor_is_as_large_as_spark_makes_it(kube, namespace, conf, memory):
    submit_driver(kube, namespace, conf={"spark.executor.memory": "10g", **conf}, run_time="forever")
    executor = wait_for(lambda: executors(kube, namespace), "an executor")[0]
    assert executor["spec"]["containers"][0]["resources"]["limits"]["memory"] == memory


def test_a_lost_executor_is_replaced_until_the_driver_is_told_to_stop(kube, namespace):
    submit_driver(kube, namespace, run_time="forever", termination_time="20s")
    wait_for_ids(kube, namespace, [1, 2])
    kube.delete(Kind.POD, namespace, executors(kube, namespace)[0]["metadata"]["name"])
    wait_for_ids(kube, namespace, [2, 3])
    kube.delete(Kind.POD, namespace, "driver")
    kube.delete(Kind.POD, namespace, executors(kube, namespace)[0]["metadata"]["name"])
    wait_for_ids(kube, namespace, [3])
    stays_true(lambda: running_ids(kube, namespace) == [3], "no replacement")


def test_a_driver_that_ends_cleanly_removes_what_it_made(kube, namespace):
    submit_driver(kube, namespace, run_time="forever")
    wait_for_ids(kube, namespace, [1, 2])
    assert kube.list(Kind.CONFIG_MAP, namespace, "spark-role=executor")
    set_behaviour(kube, namespace, "driver", run_time=0)
    wait_for_phase(kube, namespace, "driver", "Succeeded")
    wait_for(lambda: not executors(kube, namespace), "the executors to go")
    assert not kube.list(Kind.CONFIG_MAP, namespace, "spark-role=executor")
    assert not kube.list(Kind.SERVICE, namespace)


@pytest.mark.parametrize(
    ("options", "phase"),
    [
        ({"exit_codes": [0, 7], "run": 3}, "Failed"),
        ({"leave_executors": True}, "Succeeded"),
        ({"conf": {"spark.kubernetes.executor.deleteOnTermination": "false"}}, "Succeeded"),
    ],
)
def test_executors_can_outlive_their_driver(kube, namespace, options, phase):
    submit_driver(kube, namespace, run_time="forever", **options)
    wait_for_ids(kube, namespace, [1, 2])
    set_behaviour(kube, namespace, "driver", run_time=0)
    wait_for_phase(kube, namespace, "driver", phase)
    assert ["deletionTimestamp" in pod["metadata"] for pod in executors(kube, namespace)] == [False, False]


def test_failing_executors_are_deleted_and_replaced(kube, namespace):
    submit_driver(kube, namespace, run_time="forever", executor_exit_codes=137, executor_run_time="100ms")

    def lowest_id():
        return min(
            (int(pod["metadata"]["labels"][labels.SPARK_EXECUTOR_ID]) for pod in executors(kube, namespace)),
            default=0,
        )

    wait_for(lambda: lowest_id() > 4, "a third generation of executors")
    kube.delete(Kind.POD, namespace, "driver")


def test_a_template_that_is_not_mounted_crashes_the_driver(kube, namespace):
    submit_driver(kube, namespace, conf={"spark.kubernetes.executor.podTemplateFile": "/elsewhere.yml"})
    status = wait_for_phase(kube, namespace, "driver", "Failed")["status"]
    assert "/elsewhere.yml is not mounted" in status["containerStatuses"][0]["state"]["terminated"]["message"]


def test_properties_are_read_as_java_reads_them():
    text = "# note \\\n a\\ b\\=c = x\\:y\\n\r\nlong:one \\\n   two\nface \\uD83D\\uDE00\nempty\nslash=\\\\\n"
    assert parse_properties(text) == {
        "a b=c": "x:y\n",
        "long": "one two",
        "face": "😀",
        "empty": "",
        "slash": "\\",
    }
