"""SparkApplication manifests for tests."""

from collections.abc import Mapping
from typing import Any

from ray_operator.model.kinds import API_VERSION, Kind, Manifest

_SIMULATOR_PREFIX = "sandbox.ray-operator.dev/"
_CLAIM = "spark.kubernetes.driver.volumes.persistentVolumeClaim.scratch."

# Asks for each kind of object that no watch shows.
ALL_OBJECTS = {
    "batchScheduler": "volcano",
    "driverPodDisruptionBudget": True,
    "sparkConf": {
        f"{_CLAIM}mount.path": "/scratch",
        f"{_CLAIM}options.claimName": "OnDemand",
        f"{_CLAIM}options.storageClass": "fast",
        f"{_CLAIM}options.sizeLimit": "1Gi",
    },
}


def simulated(**behaviour: Any) -> dict[str, str]:
    """Pod annotations for the simulator: `exit_codes=[1, 0]` gives `.../exit-codes: "1,0"`."""
    return {_SIMULATOR_PREFIX + key.replace("_", "-"): _text(value) for key, value in behaviour.items()}


def spark_application(
    name: str,
    namespace: str | None = None,
    *,
    executors: int = 2,
    spec: Manifest | None = None,
    labels: Mapping[str, str] | None = None,
    annotations: Mapping[str, str] | None = None,
    **behaviour: Any,
) -> Manifest:
    """`spec` is merged in deeply, and None removes a key. Other keywords go to `simulated`."""
    metadata = {"name": name, "namespace": namespace, "labels": labels, "annotations": annotations}
    base = {
        "type": "Scala",
        "mode": "cluster",
        "sparkVersion": "4.0.1",
        "image": "spark:4.0.1",
        "mainClass": "org.apache.spark.examples.SparkPi",
        "mainApplicationFile": "local:///opt/spark/examples/jars/spark-examples.jar",
        "driver": {"cores": 1, "memory": "512m", "annotations": simulated(**{"run_time": 1, **behaviour})},
        "executor": {"cores": 1, "memory": "512m", "instances": executors},
    }
    return {
        "apiVersion": API_VERSION,
        "kind": Kind.APPLICATION.value,
        "metadata": {key: value for key, value in metadata.items() if value},
        "spec": merged(base, spec or {}),
    }


def scheduled_application(name: str, schedule: str, **spec: Any) -> Manifest:
    template = spark_application(name, executors=1, run_time=0)["spec"]
    return {
        "apiVersion": API_VERSION,
        "kind": Kind.SCHEDULE.value,
        "metadata": {"name": name},
        "spec": {"schedule": schedule, "template": template, **spec},
    }


def spark_connect(name: str, *, annotations: Mapping[str, str] | None = None, **spec: Any) -> Manifest:
    """Keywords are merged deeply into the spec."""
    role = {"cores": 1, "memory": "512m"}
    base = {"sparkVersion": "4.0.1", "image": "spark:4.0.1", "server": role, "executor": role}
    return {
        "apiVersion": Kind.CONNECT.api_version,
        "kind": Kind.CONNECT.value,
        "metadata": {"name": name, "annotations": dict(annotations or {})},
        "spec": merged(base, spec),
    }


def merged(base: Manifest, changes: Manifest) -> Manifest:
    result = dict(base)
    for key, value in changes.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict) and isinstance(result.get(key), dict):
            result[key] = merged(result[key], value)
        else:
            result[key] = value
    return result


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
