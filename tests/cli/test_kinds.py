"""The command line and Python show every registered kind alike. The API server is real; no operator runs."""

import gc
import json

import msgspec
import pytest

from ray_operator import Client, InvalidError, NotFoundError
from ray_operator.client.kinds import kind_names
from ray_operator.model.kinds import Kind
from tests.support.applications import scheduled_application, spark_application, spark_connect
from tests.support.command_line import call

MANIFESTS = {
    "application": spark_application("one"),
    "schedule": scheduled_application("one", "@daily"),
    "sparkconnect": spark_connect("one"),
    "sparkpolicy": {
        "apiVersion": Kind.POLICY.api_version,
        "kind": Kind.POLICY.value,
        "metadata": {"name": "one"},
        "spec": {"limits": {"maxExecutors": 3}},
    },
}


@pytest.fixture
def spark(control_plane, namespace):
    with Client(namespace, kubeconfig=control_plane.kubeconfig) as client:
        yield client


@pytest.fixture
def cli(control_plane, namespace, capsys):
    return lambda line: call(
        capsys, "-n", namespace, f"--kubeconfig={control_plane.kubeconfig}", *line.split()
    )


@pytest.mark.parametrize("kind", kind_names())
def test_g12_python_and_the_command_line_give_one_description_of_each_kind(spark, cli, kind):
    resources = spark.resources(kind)
    created = resources.submit(MANIFESTS[kind])

    assert [each.uid for each in resources.list()] == [created.uid]
    assert next(resources.watch(timeout=0)).resource.uid == created.uid
    for line in (f"list {kind}", f"get {kind}/one", f"watch {kind} --timeout=0"):
        assert cli(line).rows[1][:2] == ["one", created.summary.state], line
    printed = cli(f"get {kind} one -o name").out
    description = resources.explain(created)
    assert cli(f"explain {printed}").out == f"{description}\n"
    assert cli(f"explain {printed} -o json").json == json.loads(msgspec.json.encode(description))

    assert cli(f"delete {printed}").out == "one deleted\n"
    with pytest.raises(NotFoundError):
        resources.get("one")


def test_a_call_for_the_wrong_kind_is_refused_and_changes_nothing(spark, cli):
    application = spark.submit(MANIFESTS["application"])
    schedules = spark.resources("schedules")
    schedule = schedules.submit(MANIFESTS["schedule"])

    for wrong, words in (
        (lambda: spark.resources("pod"), "'pod' is none of application, "),
        (lambda: schedules.delete(application), "is a SparkApplication, not a ScheduledSparkApplication"),
        (lambda: spark.delete(schedule), "is a ScheduledSparkApplication, not a SparkApplication"),
        (lambda: schedules.rerun("one"), "rerun does not apply"),
        (lambda: schedules.submit(MANIFESTS["application"]), "is not a ScheduledSparkApplication"),
    ):
        with pytest.raises(InvalidError, match=words):
            wrong()
    assert (cli("list pods").code, cli("suspend sparkpolicy/one").code) == (2, 2)
    assert (spark.get("one").manifest, schedules.get("one").manifest) == (
        application.manifest,
        schedule.manifest,
    )


def test_the_calls_of_a_kind_keep_their_client_open(control_plane, namespace):
    schedules = Client(namespace, kubeconfig=control_plane.kubeconfig).resources("schedule")
    gc.collect()

    assert schedules.list() == []
