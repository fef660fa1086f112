"""Lays policies' defaults beneath a spec, and their overrides above it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from ray_operator.model.kinds import Manifest
from ray_operator.model.policy import SparkPolicy, in_defaults_order
from ray_operator.spark.conf.deprecated_keys import NEW_NAMES
from ray_operator.spark.conf.from_spec import DYNAMIC
from ray_operator.spark.pods.pod import spark_index
from ray_operator.spark.policy.aliases import DYNAMIC_FIELDS, NODE_SELECTOR, displaced_by
from ray_operator.spark.policy.demands import Path
from ray_operator.spark.submission import ROLES

# In these an empty string is a value. Elsewhere it is how Go clients say "unset".
_TEXT_MAPS = ("sparkConf", "hadoopConf", "labels", "annotations", "nodeSelector", "envVars")

# A path in the spec, its value, and the policy that gave it.
_Value = tuple[Path, Any, str]


def layered(
    spec: Manifest,
    policies: Sequence[SparkPolicy],
    memory: Mapping[str, str] | None = None,
    ignored: Collection[Path] = (),
) -> tuple[Manifest, dict[Path, str]]:
    """The effective spec, and the origin of each value that a policy gave. Changes no argument.

    Learnt memory stands in for an edit of the spec, so it lies beneath the overrides too. What policies give
    under the `ignored` paths is left out.
    """

    def of_policy(layer: Manifest, origin: str) -> list[_Value]:
        given = _leaves(layer, ())
        return [(path, e, origin) for path, e in given if path[:1] not in ignored and path[:2] not in ignored]

    def own(layer: Manifest) -> list[_Value]:
        return [(path, value, "") for path, value in _leaves(layer, ())]

    layers = [
        of_policy(_with_dynamic_properties(each.spec.defaults), f"default of {each}")
        for each in in_defaults_order(policies)
    ]
    has_image = any(path[-1] == "image" for layer in layers for path, _, _ in layer)
    layers += (own(spec), own(_template_images(spec) if has_image else {}))
    for name, size in (memory or {}).items():
        role, _, field = name.partition(".")
        layers.append(own({role: {field: size}}))
    # All overrides form one layer, so that none displaces another. The builder settles their conflicts.
    forced = (each for e in policies for each in of_policy(_renamed(e.spec.overrides), override_of(e)))
    layers.append([(path, value, origin) for path, value, origin in forced if not _is_blank(path, value)])
    result: Manifest = {}
    origins: dict[Path, str] = {}
    for layer in layers:
        _displace(result, origins, layer)
        for path, value, origin in layer:
            if _put(result, path, value):
                origins[path] = origin
    _join_node_selectors(result, origins, _ranks(policies))
    return result, {path: origin for path, origin in origins.items() if origin and _has(result, path)}


def override_of(policy: SparkPolicy) -> str:
    return f"override of {policy}"


def overrides_in_order(origins: Mapping[Path, str], policies: Sequence[SparkPolicy]) -> tuple[Path, ...]:
    """The overrides' paths, weakest first: by policy, and within one, shared settings before a role's."""
    ranks = _ranks(policies)

    def precedence(path: Path) -> int:
        if path[0] in ROLES:
            return 0 if path[1:2] == ("template",) else 6 if path[1:] == ("env",) else 5
        if path[0] == "sparkConf":
            return 3 if any(f".{role}" in path[-1] for role in ROLES) else 2
        return 4 if path[0] in ("hadoopConf", "deps", "dynamicAllocation") else 1

    paths = (path for path, origin in origins.items() if origin in ranks)
    return tuple(sorted(paths, key=lambda path: (ranks[origins[path]], precedence(path))))


def _ranks(policies: Sequence[SparkPolicy]) -> dict[str, int]:
    return {override_of(each): rank for rank, each in enumerate(policies)}


def _displace(result: Manifest, origins: dict[Path, str], values: list[_Value]) -> None:
    """Removes lower layers' other spellings of these values, which the builder might otherwise prefer."""
    rivals = [each for path, value, _ in values if not _is_blank(path, value) for each in displaced_by(path)]
    for path, successor in rivals:
        if successor and _has(result, path) and not _has(result, successor):
            _move(result, origins, path, successor)
        _parent(result, path).pop(path[-1], None)
    for role in ROLES:
        names = {path[2] for path, _ in rivals if path[:2] == (role, "env")}
        if names and isinstance(env := _parent(result, (role, "env")).get("env"), list):
            result[role]["env"] = [
                e for e in env if not (isinstance(e, dict) and str(e.get("name")) in names)
            ]


def _join_node_selectors(result: Manifest, origins: dict[Path, str], ranks: Mapping[str, int]) -> None:
    """Moves spec.nodeSelector into sparkConf if merging a policy put it beside a role's, which is refused."""
    shared = _parent(result, ("nodeSelector", ""))
    of_roles = any(_parent(result, (role, "nodeSelector", "")) for role in ROLES)
    if of_roles and any(origin and "nodeSelector" in path[:2] for path, origin in origins.items()):
        for key in list(shared):
            old, new = ("nodeSelector", key), ("sparkConf", NODE_SELECTOR + key)
            if ranks.get(origins.get(new, ""), -1) > ranks.get(origins[old], -1):
                del shared[key]
            else:
                _move(result, origins, old, new)


def _template_images(spec: Manifest) -> Manifest:
    """Copies each template's image to its role's field, so that a policy's default image cannot beat it."""
    images: Manifest = {}
    for role in ROLES:
        given = _parent(spec, (role, "template", "spec", "")).get("containers")
        containers = [each for each in given if isinstance(each, dict)] if isinstance(given, list) else []
        if containers and not (spec.get("image") or spec[role].get("image")):
            images[role] = {"image": containers[spark_index(containers, role, "")].get("image")}
    return images


def _with_dynamic_properties(layer: Manifest) -> Manifest:
    """Repeats dynamicAllocation's fields as properties, which count even if `enabled` is only a property."""
    dynamic = layer.get("dynamicAllocation", {})
    keys = {DYNAMIC + field: dynamic[field] for field in DYNAMIC_FIELDS if field in dynamic}
    texts = {key: str(value).lower() for key, value in keys.items()}
    return {**layer, "sparkConf": texts | layer.get("sparkConf", {})} if keys else layer


def _renamed(layer: Manifest) -> Manifest:
    """Renames deprecated properties, which would lose to the application's value under the new name."""
    given = layer.get("sparkConf", {})
    old = {NEW_NAMES[key]: value for key, value in given.items() if key in NEW_NAMES}
    return {**layer, "sparkConf": old | {key: value for key, value in given.items() if key not in NEW_NAMES}}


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
    if _is_blank(path, value) and path[-1] in result:
        return False
    result[path[-1]] = {} if value == {} else value
    return True


def _is_blank(path: Path, value: Any) -> bool:
    return bool(value == {} or (value == "" and not (path[1:] and path[-2] in _TEXT_MAPS)))


def _parent(result: Any, path: Path) -> Manifest:
    for name in path[:-1]:
        result = result.get(name) if isinstance(result, dict) else None
    return result if isinstance(result, dict) else {}


def _has(result: Manifest, path: Path) -> bool:
    return path[-1] in _parent(result, path)


def _move(result: Manifest, origins: dict[Path, str], old: Path, new: Path) -> None:
    _put(result, new, _parent(result, old).pop(old[-1]))
    origins[new] = origins.get(old, "")
