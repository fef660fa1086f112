"""Values that run under Kubeflow, or that YAML has changed, on their way into a run."""

from ray_operator.model.spec.type_errors import unquoted_fields
from tests.spark.building import build


def test_a_secret_of_any_other_type_is_mounted_as_a_generic_one():
    def driver(secret_type):
        return build(driver={"secrets": [{"name": "db", "path": "/db", "secretType": secret_type}]}).driver

    assert driver("Opaque") == driver("Generic")
    assert {"secretName": "db"} in [volume.get("secret") for volume in driver("Opaque")["spec"]["volumes"]]


def test_negative_numbers_that_do_no_harm_under_kubeflow_do_none_here():
    run = build(
        retryInterval=-1,
        dynamicAllocation={"enabled": False, "maxExecutors": -1},
        driver={"terminationGracePeriodSeconds": -5},
    )

    assert run.driver["spec"]["terminationGracePeriodSeconds"] == 1


def test_unquoted_values_are_found_only_where_text_is_meant():
    container = {"args": ["a", 1], "resources": {"limits": {"cpu": 1}}, "ports": [{"containerPort": 80}]}
    container["restartPolicyRules"] = [{"exitCodes": {"values": [42]}}]
    spec = {
        "suspend": False,
        "sparkConf": {"spark.a": True, "spark.b": "1", "spark.c": None},
        "batchSchedulerOptions": {"resources": {"cpu": 2}},
        "driver": {"cores": 1, "coreLimit": 1.5, "template": {"spec": {"containers": [container]}}},
        "executor": {"lifecycle": {"preStop": {"sleep": {"seconds": 1}, "exec": {"command": [7]}}}},
    }

    assert unquoted_fields(spec) == [
        "spec.sparkConf[spark.a]",
        "spec.driver.coreLimit",
        "spec.driver.template.spec.containers[0].args[1]",
        "spec.executor.lifecycle.preStop.exec.command[0]",
    ]


def test_they_get_one_warning_that_names_fields_and_no_value():
    (warning,) = build(arguments=["--pin", *range(4711, 4718)]).warnings

    assert warning.startswith("spec.arguments[1], ") and "[5] and 2 more: " in warning
    assert "Put it in quotes" in warning and "4711" not in warning
    assert build(arguments=["07"]).warnings == ()
