"""What a driver's JVM would find in its container: mounted files, and the conf among them."""

import posixpath
import re
from collections.abc import Mapping
from itertools import pairwise

import yaml

from ray_operator.model.kinds import Kind, Manifest
from ray_operator.sandbox.simulator.api import Api
from ray_operator.spark.conf.file_format import parse_properties

_YAML_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class DriverCrashError(Exception):
    """Something that would stop a real driver."""


async def read_mounts(
    api: Api, namespace: str, pod_spec: Manifest, container: Manifest
) -> dict[str, str] | None:
    """The files that ConfigMaps put in the container, or None if one of them has just gone."""
    sources = {each["name"]: each["configMap"] for each in pod_spec.get("volumes", ()) if "configMap" in each}
    mounts = [each for each in container.get("volumeMounts", ()) if each["name"] in sources]
    names = {sources[each["name"]]["name"] for each in mounts}
    config_maps = {name: await api.find(Kind.CONFIG_MAP, namespace, name) for name in names}
    files: dict[str, str] = {}
    for mount in mounts:
        source = sources[mount["name"]]
        if config_map := config_maps[source["name"]]:
            files |= _mounted_files(source, mount, config_map.get("data", {}))
        elif not source.get("optional"):
            return None
    return files


def _mounted_files(source: Manifest, mount: Manifest, data: Mapping[str, str]) -> dict[str, str]:
    paths = {item["path"]: item["key"] for item in source.get("items", ())} or {key: key for key in data}
    files = {path: data[key] for path, key in paths.items() if key in data}
    if sub_path := mount.get("subPath"):
        return {mount["mountPath"]: files[sub_path]} if sub_path in files else {}
    return {posixpath.join(mount["mountPath"], path): content for path, content in files.items()}


def read_conf(container: Manifest, files: Mapping[str, str]) -> dict[str, str] | None:
    """None for a pod that only carries a driver's label."""
    arguments = container.get("args", ())
    path = next((value for flag, value in pairwise(arguments) if flag == "--properties-file"), None)
    return None if path is None else parse_properties(_read(files, path))


def read_executor_template(conf: Mapping[str, str], files: Mapping[str, str]) -> Manifest:
    if not (path := conf.get("spark.kubernetes.executor.podTemplateFile")):
        return {}
    try:
        template = yaml.load(_read(files, re.sub(r"^(file|local):/*", "/", path)), _YAML_LOADER)
    except yaml.YAMLError:
        template = None
    if not isinstance(template, dict):
        raise DriverCrashError(f"could not load a pod from the template file {path}")
    return template


def _read(files: Mapping[str, str], path: str) -> str:
    if path not in files:
        raise DriverCrashError(f"{path} is not mounted in the driver's container")
    return files[path]
