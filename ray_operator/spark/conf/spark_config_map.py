"""spark-defaults.conf, which lies beneath the spec, and spec.sparkConfigMap, which both roles mount."""

import base64
import hashlib
import posixpath
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Manifest
from ray_operator.model.spec import SparkApplicationSpec
from ray_operator.model.spec.parse import field_path
from ray_operator.spark.admission import conf_refusal
from ray_operator.spark.conf.file_format import parse_properties
from ray_operator.spark.conf.properties import K8S
from ray_operator.spark.names import is_dns_subdomain
from ray_operator.spark.pods.pod import Pod, spark_index
from ray_operator.spark.submission import Submission

FIELD = "sparkConfigMap"
DEFAULTS_FILE = "spark-defaults.conf"
DIRECTORY = "/etc/spark/conf"


class DefaultsFile(NamedTuple):
    """Where in a ConfigMap a run's spark-defaults.conf may be."""

    config_map: str
    # The field that names the ConfigMap.
    field: str = field_path(FIELD)
    key: str = DEFAULTS_FILE
    # Whether the pod starts without the ConfigMap.
    optional: bool = False

    def text_in(self, config_map: Manifest) -> str:
        # kubectl stores a file as binary if even a comment in it is not UTF-8.
        binary = base64.b64decode(config_map.get("binaryData", {}).get(self.key, ""))
        return str(config_map.get("data", {}).get(self.key) or binary.decode(errors="replace"))


def defaults_hash(defaults: str) -> str:
    return hashlib.sha256(defaults.encode()).hexdigest()[:20]


def set_defaults(run: Submission) -> None:
    name = run.spec.spark_config_map
    if name and not is_dns_subdomain(name):
        raise InvalidApplicationError(field_path(FIELD), "should be the name of a ConfigMap")
    for key, value in parse_properties(run.defaults).items():
        # Such a file is often shared with other ways to start Spark, so a key of theirs fails nothing.
        if cause := conf_refusal(run, key, value):
            run.warn(field_path(FIELD, key), f"was dropped, as it {cause}")
        elif key.startswith("spark."):
            run.conf.set(key, value.strip(" \t\f"), FIELD, key)
    if name:
        # Spark sets this variable on executors, and only a property comes after it.
        run.conf.set("spark.executorEnv.SPARK_CONF_DIR", DIRECTORY, FIELD)


def mount_files(pod: Pod, run: Submission) -> None:
    if name := run.spec.spark_config_map:
        pod.mount("spark-configmap-volume", {"configMap": {"name": name}}, DIRECTORY, readOnly=True)


def mounted_defaults(spec: SparkApplicationSpec) -> list[DefaultsFile]:
    """The file that Spark would read in the driver's pod. Empty unless only a ConfigMap can hold it."""
    driver, pod = spec.driver, (spec.driver.template or {}).get("spec", {})
    containers = pod.get("containers") or [{}]
    picked = spec.spark_conf.get(f"{K8S}driver.podTemplateContainerName", "")
    container = containers[spark_index(containers, "driver", picked)]
    by_property = {
        name: spec.spark_conf[key]
        for name in ("SPARK_HOME", "SPARK_CONF_DIR")
        if (key := f"{K8S}driverEnv.{name}") in spec.spark_conf
    }
    variables = _values(container.get("env", ())) | by_property | driver.env_vars | _values(driver.env)
    home = variables.get("SPARK_HOME", "/opt/spark")
    folder = variables.get("SPARK_CONF_DIR", f"{home}/conf").replace("$(SPARK_HOME)", home)
    file = posixpath.normpath(f"{folder}/{DEFAULTS_FILE}")

    volumes = {each["name"]: each for each in (*spec.volumes, *pod.get("volumes", ()))}
    mounts: dict[str, tuple[Mapping[str, Any], Mapping[str, Any]]] = {
        posixpath.normpath(each["mountPath"]): (volumes.get(each["name"], {}), each)
        for each in (*container.get("volumeMounts", ()), *driver.volume_mounts)
    }
    mounts |= {posixpath.normpath(e.path): ({"configMap": {"name": e.name}}, {}) for e in driver.config_maps}
    # The innermost mount hides the others.
    point = max((each for each in mounts if f"{file}/".startswith(f"{each}/")), default="")
    volume, mount = mounts.get(point, ({}, {}))
    if not point or mount.get("subPathExpr"):
        return []
    path = posixpath.normpath(f"./{mount.get('subPath', '')}{file.removeprefix(point)}")
    files = list(_files_in(volume, path))
    return [] if None in files else [each for each in files if each]


def _values(variables: Any) -> dict[str, str]:
    """A value that comes from elsewhere is unknown, and so matches no mount."""
    return {each["name"]: each.get("value", "?") for each in variables}


def _files_in(volume: Mapping[str, Any], path: str) -> Iterator[DefaultsFile | None]:
    """Each source that may put a file at this path of the volume. None stands for one that cannot be read."""
    for each in _entries(volume.get("projected"), "sources") or [volume]:
        source = each.get("configMap") or each.get("secret")
        if not isinstance(source, dict):
            continue
        items = {posixpath.normpath(str(e.get("path"))): e.get("key") for e in _entries(source, "items")}
        if key := items.get(path) if items else path:
            name, optional = str(source.get("name")), source.get("optional") is True
            readable = "configMap" in each and is_dns_subdomain(name)
            yield DefaultsFile(name, "spec.volumes", str(key), optional) if readable else None


def _entries(holder: Any, name: str) -> list[Mapping[str, Any]]:
    """A volume's source is free-form. What is malformed is left for the API server to refuse."""
    given = holder.get(name) if isinstance(holder, dict) else None
    return [each for each in given if isinstance(each, dict)] if isinstance(given, list) else []
