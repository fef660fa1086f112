"""What `env` can refer to where Spark adds its own variables after it."""

import json

import pytest

from ray_operator.spark.manifests import SPARK_SUBMIT, BuildOptions
from tests.spark.building import build, executor_template, expanded, properties, spark_container

EXECUTOR = {"name": "pi-exec-7", "labels": {"spark-exec-id": "7", "spark-app-selector": "spark-1"}}


def with_env(**values):
    return {"env": [{"name": name, "value": value} for name, value in values.items()]}


@pytest.mark.parametrize(
    ("value", "result"),
    [
        ("/logs/$(SPARK_EXECUTOR_ID)", "/logs/7"),
        ("$(SPARK_APPLICATION_ID)/$(SPARK_EXECUTOR_POD_NAME)", "spark-1/pi-exec-7"),
        ("$(SPARK_EXECUTOR_POD_IP) $(SPARK_EXECUTOR_CORES) $(SPARK_EXECUTOR_MEMORY)", "10.0.0.7 3 2048m"),
        ("$(ROOT)/logs", "/data/7/logs"),
        ("user:$(TOKEN)", "user:<token>"),
        ("$(LOG_DIR):more", "first:more"),
        ("$$(SPARK_LOCAL_DIRS) $(UNKNOWN)", "$(SPARK_LOCAL_DIRS) $(UNKNOWN)"),
    ],
)
def test_an_executors_variable_expands_as_if_it_came_last(value, result):
    others = {
        "cores": 3,
        "memory": "2g",
        "envVars": {"ROOT": "/data/$(SPARK_EXECUTOR_ID)", "LOG_DIR": "first"},
        "envSecretKeyRefs": {"TOKEN": {"name": "store", "key": "token"}},
    }
    run = build(executor=others | with_env(LOG_DIR=value))

    assert expanded(executor_template(run) | {"metadata": EXECUTOR})["LOG_DIR"] == result
    assert "spark.executorEnv.LOG_DIR" not in properties(run) and run.warnings == ()


def test_only_what_is_referred_to_is_defined_twice():
    run = build(executor=with_env(A="1", B="$(A)") | {"envVars": {"A": "0", "C": "2"}})

    assert [each["name"] for each in spark_container(executor_template(run))["env"]] == ["A", "B"]


@pytest.mark.parametrize(
    ("variables", "warning"),
    [
        ({"SPILL": "$(SPARK_LOCAL_DIRS)/a"}, "$(SPARK_LOCAL_DIRS) stays as text in SPILL"),
        ({"SPARK_EXECUTOR_CORES": "9"}, "has no effect: Spark sets SPARK_EXECUTOR_CORES later"),
    ],
)
def test_what_cannot_be_had_is_named(variables, warning):
    (found,) = build(executor=with_env(**variables)).warnings

    assert found.startswith(f"spec.executor.env[0]: {warning}")


def test_the_driver_that_spark_submit_makes_gets_the_same():
    driver = with_env(LOG_DIR="$(ROOT)/$(SPARK_APPLICATION_ID)") | {"envVars": {"ROOT": "/logs"}}
    run = build(options=BuildOptions(submitter=SPARK_SUBMIT), driver=driver)

    pod = json.loads(run.invocation.templates["driver"]) | {"metadata": EXECUTOR}
    assert expanded(pod)["LOG_DIR"] == "/logs/spark-1"
