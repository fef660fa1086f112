import json
from pathlib import Path

import pytest
import yaml

from tests.support.applications import merged, scheduled_application, spark_application, spark_connect
from tests.support.command_line import call

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def render(capsys, tmp_path):
    def run(changes, *flags):
        (tmp_path / "app.json").write_text(json.dumps(merged(spark_application("job"), changes)))
        return call(capsys, "render", tmp_path / "app.json", *flags)

    return run


def test_it_prints_the_objects_of_a_run_under_the_operators_settings(render, monkeypatch):
    monkeypatch.setenv("RAY_OPERATOR_INGRESS_URL_FORMAT", "{{$appName}}.example.com")
    changes = {"spec": {"arguments": ["1e3", "y", "é"]}}

    objects = render(changes, "-n", "etl", "-o", "json").json["items"]
    as_yaml = render(changes, "-n", "etl").out

    assert [each["kind"] for each in objects] == ["Pod", "Service", "Service", "Ingress", "ConfigMap"]
    assert {each["metadata"]["namespace"] for each in objects} == {"etl"}
    assert "spark.executor.instances=2" in objects[-1]["data"]["spark.properties"]
    assert list(yaml.safe_load_all(as_yaml)) == objects
    assert "'1e3'" in as_yaml and "'y'" in as_yaml


def test_a_schedule_renders_as_its_run_and_that_runs_objects(capsys, tmp_path):
    (tmp_path / "s.json").write_text(json.dumps(scheduled_application("nightly", "@daily")))

    run, driver, *_ = call(capsys, "render", tmp_path / "s.json", "-o", "json").json["items"]

    assert (run["kind"], driver["kind"]) == ("SparkApplication", "Pod")
    assert driver["metadata"]["name"] == f"{run['metadata']['name']}-driver"
    assert driver["metadata"]["labels"]["sparkoperator.k8s.io/scheduled-app-name"] == "nightly"


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"schedule": "0 25 * * *"}, "spec.schedule: bad hour"),
        ({"schedule": None}, "spec.schedule: is required"),
        ({"timezone": "UTC"}, "spec.timezone: no such field (did you mean timeZone?)"),
        ({"concurrencyPolicy": "forbid"}, "spec.concurrencyPolicy: should be"),
        ({"failedRunHistoryLimit": -1}, "spec.failedRunHistoryLimit: should be"),
        ({"template": None}, "spec.template: is required"),
        ({"template": {"driver": {"memory": "much"}}}, "spec.template.driver.memory"),
    ],
)
def test_a_schedules_fault_is_named(capsys, tmp_path, spec, words):
    (tmp_path / "s.json").write_text(json.dumps(merged(scheduled_application("s", "@daily"), {"spec": spec})))

    outcome = call(capsys, "render", tmp_path / "s.json")

    assert outcome.code == 1 and words in outcome.err


def test_the_examples_render_and_other_kinds_are_skipped(capsys):
    outcome = call(capsys, "render", EXAMPLES, "-o", "json")

    pods = [each for each in outcome.json["items"] if each["kind"] == "Pod"]
    # They run with the account that the chart made, whatever the release is called.
    assert [each["spec"].get("serviceAccountName") for each in pods] == [None] * 8
    assert "skipped:" in outcome.err and "ServiceAccount" in outcome.err


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"spec": {"driver": {"memroy": "1g"}}}, "spec.driver.memroy: no such field (did you mean memory?)"),
        ({"spec": {"driver": {"memory": "much"}}}, "spec.driver.memory"),
        ({"spec": {"executor": {"instances": "two"}}}, "spec.executor.instances"),
        ({"spec": None}, "spec: is required"),
        ({"spec": []}, "spec: should be an object"),
        ({"metadata": {"lables": {}}}, "metadata.lables: no such field"),
        ({"metadata": {"name": "My Job"}}, "'My Job' is not an application's name"),
        ({"metadata": {"labels": {"day": [7]}}}, "metadata.labels[day]: should be a string"),
        ({"metadata": {"annotations": {"ray-operator.dev/re-run": "a"}}}, "re-run]: no such option"),
        ({"metadata": {"namespace": "other"}}, "metadata.namespace is other, but etl was asked for"),
        ({"apiVersion": "sparkoperator.k8s.io/v1"}, "apiVersion must be sparkoperator.k8s.io/v1beta2"),
    ],
)
def test_a_fault_is_one_line_that_names_the_file_and_the_field(render, changes, words):
    outcome = render(changes, "-n", "etl")

    (line,) = outcome.err.splitlines()
    assert (outcome.code, outcome.out) == (1, "") and "app.json" in line and words in line


def test_the_builders_warnings_go_to_standard_error(render):
    outcome = render({"spec": {"mode": "client"}}, "-o", "json")

    assert outcome.code == 0 and outcome.json["items"]
    assert outcome.err.startswith("warning: ") and "job: spec.mode: the driver runs in a pod" in outcome.err


def test_a_server_renders_with_its_service_and_is_refused_in_its_own_words(capsys, tmp_path):
    def run(**spec):
        (tmp_path / "s.yaml").write_text(yaml.safe_dump(spark_connect("sql", **spec)))
        return call(capsys, "render", tmp_path / "s.yaml", "-o", "json")

    service, pod, *_, config_map = run(sparkConf={"spark.sql.shuffle.partitions": 8}).json["items"]

    assert (service["kind"], pod["metadata"]["name"]) == ("Service", "sql-server")
    assert service["spec"]["selector"].items() <= pod["metadata"]["labels"].items()
    assert "spark.sql.shuffle.partitions=8" in "".join(config_map["data"].values())
    assert "SparkConnect sql: spec.server.memory: " in run(server={"memory": "much"}).err
    assert "spec.server.memroy: no such field" in run(server={"memroy": "1g"}).err
