"""Normalises sizes and defaults, so that specs which give the same run compare equal."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from ray_operator.model.kinds import Manifest
from ray_operator.model.quantities import is_quantity, quantity_text, quantity_value

_Path = tuple[str, ...]
_ROLES = ("driver", "executor")
_SIZE = re.compile(r"([0-9]{1,18})(?:([kmgtp])i?b?)?")
_SHIFTS = {"p": 50, "t": 40, "g": 30, "m": 20, "k": 10}
# Each with the unit that a bare number has.
_SIZE_FIELDS = {"memory": "m", "memoryOverhead": "m", "memoryLimit": "b"}
_SIZE_PROPERTIES = {
    **{
        f"spark.{r}.{name}": "m" for r in _ROLES for name in ("memory", "memoryOverhead", "minMemoryOverhead")
    },
    "spark.executor.pyspark.memory": "m",
    "spark.memory.offHeap.size": "b",
}

# Most manifests spell these out, so the canonical form does too, which keeps most stored hashes valid.
_USUALLY_WRITTEN: dict[_Path, object] = {
    ("type",): "Scala",
    ("mode",): "cluster",
    **{(role, "cores"): 1 for role in _ROLES},
    **{(role, "memory"): "1g" for role in _ROLES},
    ("executor", "instances"): 1,
}
_DEFAULTS: dict[_Path, object] = {
    **_USUALLY_WRITTEN,
    ("restartPolicy", "type"): "Never",
    ("restartPolicy", "onFailureRetries"): 0,
    ("restartPolicy", "onSubmissionFailureRetries"): 0,
    ("restartPolicy", "onFailureRetryInterval"): 5,
    ("restartPolicy", "onSubmissionFailureRetryInterval"): 5,
    ("retryInterval",): 5,
    ("dynamicAllocation", "shuffleTrackingEnabled"): True,
    ("executor", "deleteOnTermination"): True,
}
# The Spark property that applies where the field is unset.
_PROPERTIES: dict[_Path, str] = {
    **{(role, name): f"spark.{role}.{name}" for role in _ROLES for name in ("cores", "memory")},
    ("executor", "instances"): "spark.executor.instances",
    ("executor", "deleteOnTermination"): "spark.kubernetes.executor.deleteOnTermination",
}
_DYNAMIC = ("spark.dynamicAllocation.enabled", "spark.streaming.dynamicAllocation.enabled")


def respell_sizes(spec: Manifest) -> None:
    for block, units in (
        *((_block(spec, role), _SIZE_FIELDS) for role in (*_ROLES, "server")),
        (_block(spec, "sparkConf"), _SIZE_PROPERTIES),
    ):
        block.update({name: _size(block[name], unit) for name, unit in units.items() if name in block})
    for role in _ROLES:
        block = _block(spec, role)
        for name in ("coreRequest", "coreLimit"):
            if isinstance(text := block.get(name), str) and is_quantity(text):
                block[name] = quantity_text(quantity_value(text))


def normalise_defaults(spec: Manifest) -> None:
    """Makes an application's spec the same whether or not it has its defaults written out."""
    for path, default in _DEFAULTS.items():
        *parent, name = path
        if _decided_elsewhere(spec, path):
            continue
        if path in _USUALLY_WRITTEN:
            block = spec.setdefault(parent[0], {}) if parent else spec
            if isinstance(block, dict):
                block.setdefault(name, default)
        elif _at(spec, path) == default:
            block = spec[parent[0]] if parent else spec
            del block[name]
            if parent and not block:
                del spec[parent[0]]


def written_over(spec: Manifest, supplied: Collection[str]) -> Iterator[str]:
    """The fields with a default of ours that the spec sets, though a policy had `supplied` their value."""
    for path in _DEFAULTS:
        field = ".".join(("spec", *path))
        taken = field in supplied or f"spec.sparkConf[{_PROPERTIES.get(path)}]" in supplied
        if taken and _at(spec, path) not in (None, ""):
            yield field


def _decided_elsewhere(spec: Manifest, path: _Path) -> bool:
    if path not in _PROPERTIES:
        return False
    conf = _block(spec, "sparkConf")
    dynamic = path[-1] == "instances" and (
        _at(spec, ("dynamicAllocation", "enabled"))
        or any(str(conf.get(key, "false")).strip().lower() != "false" for key in _DYNAMIC)
    )
    return bool(dynamic) or _PROPERTIES[path] in conf or "sparkConfigMap" in spec


def _size(text: Any, bare_unit: str) -> Any:
    """Respells a size in the largest unit that keeps it whole. Any other value is returned unchanged."""
    match = isinstance(text, str) and _SIZE.fullmatch(text.strip().lower())
    if not match:
        return text
    size = int(match[1]) << _SHIFTS.get(match[2] or bare_unit, 0)
    whole = (f"{size >> shift}{unit}" for unit, shift in _SHIFTS.items() if not size % (1 << shift))
    return next(whole, text)


def _block(spec: Manifest, name: str) -> Manifest:
    block = spec.get(name)
    return block if isinstance(block, dict) else {}


def _at(spec: Manifest, path: _Path) -> Any:
    return (_block(spec, path[0]) if path[1:] else spec).get(path[-1])
