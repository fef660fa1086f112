"""The ways in which a spec can say the same thing: as a field, as a property, or in a pod template.

With this table a higher layer removes a lower one's value. Enforcing an override does not depend on it.
"""

from collections import defaultdict
from collections.abc import Iterator

from ray_operator.spark.conf.from_spec import DEPENDENCIES, DYNAMIC, ENV_PREFIXES
from ray_operator.spark.conf.properties import K8S
from ray_operator.spark.policy.demands import Path
from ray_operator.spark.submission import ROLES

DYNAMIC_FIELDS = ("enabled", "initialExecutors", "minExecutors", "maxExecutors")
NODE_SELECTOR = f"{K8S}node.selector."

# At the end of a path, it stands for any key of a map.
_ANY = "*"
_POD_FIELDS = (
    "priorityClassName",
    "hostNetwork",
    "shareProcessNamespace",
    "terminationGracePeriodSeconds",
    "affinity",
    "tolerations",
    "dnsConfig",
)


def _conf(key: str) -> Path:
    return "sparkConf", key


def _node_selector(role: str) -> tuple[Path, ...]:
    template = (role, "template", "spec", "nodeSelector", _ANY)
    return _conf(f"{K8S}{role}.node.selector.{_ANY}"), (role, "nodeSelector", _ANY), template


def _scheduler(role: str) -> tuple[Path, ...]:
    template = (role, "template", "spec", "schedulerName")
    return _conf(f"{K8S}{role}.scheduler.name"), (role, "schedulerName"), template


def _overhead_factor(role: str) -> tuple[Path, ...]:
    return (_conf(f"spark.{role}.memoryOverheadFactor"),)


# Settings for both roles: their spellings, and a function for one role's spellings, property first.
_SHARED = (
    ((("nodeSelector", _ANY), _conf(NODE_SELECTOR + _ANY)), _node_selector),
    ((_conf(f"{K8S}scheduler.name"),), _scheduler),
    ((("memoryOverheadFactor",), _conf(f"{K8S}memoryOverheadFactor")), _overhead_factor),
)


def _groups() -> Iterator[tuple[Path, ...]]:
    yield ("imagePullPolicy",), _conf(f"{K8S}container.image.pullPolicy")
    yield ("imagePullSecrets",), _conf(f"{K8S}container.image.pullSecrets")
    yield ("hadoopConf", _ANY), _conf(f"spark.hadoop.{_ANY}")
    yield ("executor", "instances"), _conf("spark.executor.instances")
    yield ("executor", "deleteOnTermination"), _conf(f"{K8S}executor.deleteOnTermination")
    for field in DYNAMIC_FIELDS:
        yield ("dynamicAllocation", field), _conf(DYNAMIC + field)
    for field, key in DEPENDENCIES.items():
        yield ("deps", field), _conf(key)
    for role in ROLES:
        pod = (role, "template", "spec")
        for field in ("cores", "memory", "memoryOverhead"):
            yield (role, field), _conf(f"spark.{role}.{field}")
        yield (role, "coreRequest"), _conf(f"{K8S}{role}.request.cores")
        yield (role, "coreLimit"), _conf(f"{K8S}{role}.limit.cores")
        yield (role, "javaOptions"), _conf(f"spark.{role}.extraJavaOptions")
        yield (role, "serviceAccount"), (*pod, "serviceAccountName"), (*pod, "serviceAccount")
        yield (role, "podSecurityContext"), (*pod, "securityContext")
        for field in _POD_FIELDS:
            yield (role, field), (*pod, field)
        for word in ("label", "annotation"):
            template = (role, "template", "metadata", f"{word}s", _ANY)
            yield (role, f"{word}s", _ANY), _conf(f"{K8S}{role}.{word}.{_ANY}"), template
        yield (
            *((role, field, _ANY) for field in ("env", "envVars", "envSecretKeyRefs")),
            *(_conf(prefix + _ANY) for prefix in (ENV_PREFIXES[role], f"{K8S}{role}.secretKeyRef.")),
        )
        yield from (of_role(role) for _, of_role in _SHARED)


def _rivals() -> Iterator[tuple[Path, Path, Path | None]]:
    yield from ((one, other, None) for group in _groups() for one in group for other in group if one != other)
    yield from ((("image",), (role, "image"), None) for role in ROLES)
    for shared, of_role in _SHARED:
        for one in shared:
            others = (*shared, *of_role("driver"), *of_role("executor"))
            yield from ((one, other, None) for other in others if other != one)
            # A shared setting would beat a role's template, so it moves to the other role's property.
            yield of_role("driver")[-1], one, of_role("executor")[0]
            yield of_role("executor")[-1], one, of_role("driver")[0]


# Other spellings, by a path's parent and then by its last step.
_RIVALS: dict[Path, dict[str, list[tuple[Path, Path | None]]]] = defaultdict(lambda: defaultdict(list))
for _one, _other, _successor in _rivals():
    _RIVALS[_one[:-1]][_one[-1]].append((_other, _successor))


def displaced_by(path: Path) -> Iterator[tuple[Path, Path | None]]:
    """The other spellings of this path, each with the path that its value moves to, or None to drop it."""
    for depth, step in enumerate(path):
        for last, rivals in _RIVALS.get(path[:depth], {}).items():
            if (key := _key(step, last)) is not None:
                yield from (
                    (_with(other, key), successor and _with(successor, key)) for other, successor in rivals
                )


def _key(step: str, pattern: str) -> str | None:
    """The part of `step` that _ANY matches, or None if the pattern does not match."""
    matches = step.startswith(pattern[:-1]) if pattern.endswith(_ANY) else step == pattern
    return step[len(pattern) - 1 :] if matches else None


def _with(path: Path, key: str) -> Path:
    return *path[:-1], path[-1].replace(_ANY, key)
