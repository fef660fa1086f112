"""The one application that every scenario and baseline runs."""

from ray_operator.model.kinds import API_VERSION, Kind, Manifest
from ray_operator.sandbox.simulator.behaviour import PREFIX

APACHE_GROUP = "spark.apache.org"
IMAGE = "spark:4.0.1"
MAIN_CLASS = "org.apache.spark.examples.SparkPi"
MAIN_FILE = "local:///opt/spark/examples/jars/spark-examples.jar"


def application(namespace: str, name: str, executors: int = 0, **behaviour: str) -> Manifest:
    """Keywords steer the simulated driver, which runs for ever unless told otherwise."""
    annotations = _annotations(behaviour)
    spec: Manifest = {
        "type": "Scala",
        "mode": "cluster",
        "sparkVersion": "4.0.1",
        "image": IMAGE,
        "mainClass": MAIN_CLASS,
        "mainApplicationFile": MAIN_FILE,
        "driver": {"cores": 1, "memory": "1g", "serviceAccount": "spark", "annotations": annotations},
        "executor": {"cores": 1, "memory": "1g"},
    }
    if executors:
        spec["executor"]["instances"] = executors
    else:
        spec["dynamicAllocation"] = {"enabled": True, "initialExecutors": 0, "minExecutors": 0}
    return {
        "apiVersion": API_VERSION,
        "kind": Kind.APPLICATION.value,
        "metadata": {"name": name, "namespace": namespace},
        "spec": spec,
    }


def apache_application(namespace: str, name: str, **behaviour: str) -> Manifest:
    """The same application with no executors, as the Apache Spark project's operator wants it."""
    conf = {
        "kubernetes.container.image": IMAGE,
        "kubernetes.authenticate.driver.serviceAccountName": "spark",
        "driver.cores": "1",
        "driver.memory": "1g",
        "executor.cores": "1",
        "executor.memory": "1g",
        "dynamicAllocation.enabled": "true",
        "dynamicAllocation.initialExecutors": "0",
        "dynamicAllocation.minExecutors": "0",
        **{f"kubernetes.driver.annotation.{key}": value for key, value in _annotations(behaviour).items()},
    }
    return {
        "apiVersion": f"{APACHE_GROUP}/v1",
        "kind": "SparkApplication",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {
            "mainClass": MAIN_CLASS,
            "jars": MAIN_FILE,
            "runtimeVersions": {"sparkVersion": "4.0.1"},
            "sparkConf": {f"spark.{key}": value for key, value in conf.items()},
        },
    }


def collection_path(application: Manifest) -> str:
    namespace = application["metadata"]["namespace"]
    return f"/apis/{application['apiVersion']}/namespaces/{namespace}/sparkapplications"


def _annotations(behaviour: dict[str, str]) -> dict[str, str]:
    return {
        PREFIX + key.replace("_", "-"): value for key, value in {"run_time": "forever", **behaviour}.items()
    }


def applications(namespace: str, numbers: range, executors: int = 0, **behaviour: str) -> list[Manifest]:
    return [application(namespace, f"job-{number}", executors, **behaviour) for number in numbers]
