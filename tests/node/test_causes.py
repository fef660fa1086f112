"""Real failures, each with the reason and the headline that a user is shown (G12)."""

import pytest

from ray_operator.model.kinds import Kind
from tests.node.cluster import JOBS, with_spark
from tests.node.test_recovery import IN_THE_DRIVER
from tests.support.command_line import call

ONE_TRY = {"sparkConf": {"spark.task.maxFailures": "1"}}
# By name: the program, its spec, and then its reason, its headline and its advice.
FAILURES = {
    "exception": (
        with_spark("raise ValueError('no rows for the login hunter2')"),
        {"sparkConf": {"spark.db.url": "jdbc:postgresql://db/sales?password=hunter2"}},
        *("DriverError", "ValueError: no rows for the login [redacted]", ""),
    ),
    "heap": (
        with_spark(IN_THE_DRIVER),
        {},
        *("OutOfMemory", "OutOfMemoryError: Java heap space", "raise spec.driver.memory"),
    ),
    "python-memory": (
        with_spark("spark.parallelize([0], 1).map(lambda _: len(bytearray(1 << 46))).collect()"),
        ONE_TRY,
        *("OutOfMemory", "MemoryError", "raise spec.executor.memoryOverhead"),
    ),
    "no-account": (
        with_spark(""),
        {"driver": {"serviceAccount": "absent"}},
        *("ServiceAccountMissing", 'serviceaccount "absent" not found', "spec.driver.serviceAccount"),
    ),
    "no-permission": (
        with_spark(""),
        {"driver": {"serviceAccount": "powerless"}},
        *("DriverForbidden", 'is forbidden: User "system:serviceaccount', "spec.driver.serviceAccount"),
    ),
}
IN_THE_LIST = {
    "no-account": "the service account does not exist",
    "no-permission": 'service account "powerless" cannot get resource "pods"',
}


@pytest.fixture(scope="module", autouse=True)
def jobs(cluster):
    cluster.kube.create(
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "powerless"}}, JOBS
    )
    for name, (program, spec, *_) in FAILURES.items():
        cluster.submit(f"cause-{name}", program, spec)
    cluster.submit("cause-drained", with_spark("time.sleep(3600)"))
    cluster.submit(
        "cause-disk",
        "import time; open('/scratch/big', 'wb').write(bytes(4 << 20)); time.sleep(3600)",
        {
            "volumes": [{"name": "scratch", "emptyDir": {"sizeLimit": "1Mi"}}],
            "driver": {"volumeMounts": [{"name": "scratch", "mountPath": "/scratch"}]},
        },
    )


def shown(cluster, capsys, name):
    """Its reason, the first line of `explain` about its state, all of `explain`, and its row in `list`."""
    status = cluster.cleaned(name, "FAILED")
    where = ("-n", JOBS, "--kubeconfig", cluster.control_plane.kubeconfig)
    explained = call(capsys, "explain", name, *where).out
    (row,) = (e for e in call(capsys, "list", "--problems", *where).out.splitlines() if e.startswith(name))
    reason = status["attemptHistory"][-1]["cause"]
    assert reason in row.split() and "hunter2" not in str(status)
    return reason, explained.splitlines()[1], explained, row


@pytest.mark.parametrize("name", FAILURES)
def test_g12_a_real_failure_gets_its_reason_and_headline(cluster, capsys, name):
    *_, reason, headline, advice = FAILURES[name]

    found, first_line, explained, row = shown(cluster, capsys, f"cause-{name}")

    assert found == reason
    assert headline in first_line and advice in explained
    assert IN_THE_LIST.get(name, headline) in row and advice in row


def test_g12_a_driver_that_a_drain_evicts_is_not_blamed(cluster, capsys):
    cluster.running_executor("cause-drained")

    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "cause-drained-driver"}}
    code, _ = cluster.kube.send("POST", Kind.POD.path(JOBS, "cause-drained-driver") + "/eviction", eviction)
    assert code == 201

    reason, first_line, explained, _ = shown(cluster, capsys, "cause-drained")
    assert reason == "Evicted" and "evicted" in first_line and "disruption-retries" in explained


def test_g12_a_driver_that_the_kubelet_evicts_for_its_own_disk_is_out_of_disk(cluster, capsys):
    reason, first_line, *_ = shown(cluster, capsys, "cause-disk")

    assert reason == "OutOfDisk" and "scratch" in first_line
