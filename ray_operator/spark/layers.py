"""Lays policies' defaults beneath a spec, and their overrides above it."""

from collections.abc import Iterator, Sequence
from typing import Any

from ray_operator.model.kinds import Manifest
from ray_operator.model.policy import SparkPolicy, lowest_first
from ray_operator.spark.conf import K8S
from ray_operator.spark.spec_conf import DYNAMIC
from ray_operator.spark.submission import ROLES

Path = tuple[str, ...]

# In these an empty string is a value. Elsewhere it is how Go clients say "unset".
_TEXT_MAPS = ("sparkConf", "hadoopConf", "labels", "annotations", "nodeSelector", "envVars")
_DYNAMIC_FIELDS = ("enabled", "initialExecutors", "minExecutors", "maxExecutors")


def _spellings() -> Iterator[tuple[Path, str]]:
    yield ("imagePullPolicy",), f"{K8S}container.image.pullPolicy"
    yield ("imagePullSecrets",), f"{K8S}container.image.pullSecrets"
    yield ("memoryOverheadFactor",), f"{K8S}memoryOverheadFactor"
    yield ("executor", "instances"), "spark.executor.instances"
    for field in _DYNAMIC_FIELDS:
        yield ("dynamicAllocation", field), DYNAMIC + field
    for role in ROLES:
        for field in ("cores", "memory", "memoryOverhead"):
            yield (role, field), f"spark.{role}.{field}"
        yield (role, "coreRequest"), f"{K8S}{role}.request.cores"
        yield (role, "coreLimit"), f"{K8S}{role}.limit.cores"
        yield (role, "javaOptions"), f"spark.{role}.extraJavaOptions"


# What a value displaces in the layers beneath it, besides its own path. The builder would otherwise
# choose between two spellings by its own order, whichever layer each came from.
_DISPLACES: dict[Path, tuple[Path, ...]] = {
    **{field: (("sparkConf", key),) for field, key in _spellings()},
    **{("sparkConf", key): (field,) for field, key in _spellings()},
    ("image",): tuple((role, "image") for role in ROLES),
    **{
        (role, "template", "spec", key): ((role, "serviceAccount"),)
        for role in ROLES
        for key in ("serviceAccountName", "serviceAccount")
    },
}


def layered(spec: Manifest, policies: Sequence[SparkPolicy]) -> tuple[Manifest, dict[Path, str]]:
    """The effective spec, and for each value that a policy gave, which one and how. Changes no argument."""
    layers = [(_mirrored(each.spec.defaults), f"default of {each}") for each in lowest_first(policies)]
    layers.append((spec, ""))
    layers += [(_mirrored(each.spec.overrides), f"override of {each}") for each in policies]
    result: Manifest = {}
    origins: dict[Path, str] = {}
    for layer, origin in layers:
        values = list(_leaves(layer, ()))
        for path, value in values:
            for other in _DISPLACES.get(path, ()) if value != "" else ():
                _remove(result, other)
        for path, value in values:
            if _put(result, path, value):
                origins[path] = origin
    return result, {path: origin for path, origin in origins.items() if origin and _has(result, path)}


def _mirrored(layer: Manifest) -> Manifest:
    """These fields count only beside `enabled`, which the application may have given as a property."""
    dynamic = layer.get("dynamicAllocation", {})
    keys = {DYNAMIC + field: dynamic[field] for field in _DYNAMIC_FIELDS if field in dynamic}
    texts = {key: str(value).lower() for key, value in keys.items()}
    return {**layer, "sparkConf": texts | layer.get("sparkConf", {})} if keys else layer


def _leaves(value: Manifest, path: Path) -> Iterator[tuple[Path, Any]]:
    for name, each in value.items():
        if isinstance(each, dict) and each:
            yield from _leaves(each, (*path, name))
        elif each is not None:
            yield (*path, name), each


def _put(result: Manifest, path: Path, value: Any) -> bool:
    for name in path[:-1]:
        if not isinstance(result.get(name), dict):
            result[name] = {}
        result = result[name]
    blank = value == {} or (value == "" and not (path[1:] and path[-2] in _TEXT_MAPS))
    if blank and path[-1] in result:
        return False
    result[path[-1]] = {} if value == {} else value
    return True


def _parent(result: Any, path: Path) -> Manifest:
    for name in path[:-1]:
        result = result.get(name) if isinstance(result, dict) else None
    return result if isinstance(result, dict) else {}


def _has(result: Manifest, path: Path) -> bool:
    return path[-1] in _parent(result, path)


def _remove(result: Manifest, path: Path) -> None:
    _parent(result, path).pop(path[-1], None)
