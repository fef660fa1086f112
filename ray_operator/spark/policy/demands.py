"""What overrides demand of a run's properties and pods, whichever way they were written.

Each property and each path in a pod holds one demand, so a later override replaces an earlier one.
"""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any, NamedTuple

from ray_operator.model.kinds import Manifest
from ray_operator.spark.conf.properties import Conf

Path = tuple[str, ...]

# A path addresses an entry of these lists by this field, as if the list were a map.
ENTRY_KEYS = {"containers": "name", "env": "name", "volumes": "name", "volumeMounts": "mountPath"}
# A container's own value of these beats the pod's.
_INHERITED = (
    "runAsUser",
    "runAsGroup",
    "runAsNonRoot",
    "appArmorProfile",
    "seccompProfile",
    "seLinuxOptions",
    "windowsOptions",
)


class Demand(NamedTuple):
    # None if there must be no value.
    value: Any
    # The override's path in the spec.
    path: Path


_Tree = dict[str, "Demand | _Tree"]


class Demands:
    def __init__(self) -> None:
        # The paths of all overrides, including those that demand nothing.
        self.paths: frozenset[Path] = frozenset()
        self.properties: dict[str, Demand] = {}
        # By role. Each has the shape of a pod's spec.
        self._pods: dict[str, _Tree] = {"driver": {}, "executor": {}}
        # By role, the names of the containers that overrides define in full.
        self.containers: dict[str, set[str]] = {"driver": set(), "executor": set()}

    def __bool__(self) -> bool:
        return bool(self.properties or any(self._pods.values()) or any(self.containers.values()))

    def add(self, role: str, place: Path, demand: Demand) -> None:
        tree = self._pods[role]
        for step in place[:-1]:
            if not isinstance(below := tree.get(step), dict):
                below = tree[step] = {}
            tree = below
        tree[place[-1]] = demand

    def of_pod(self, role: str) -> Iterator[tuple[Path, Demand]]:
        return _leaves(self._pods[role], ())

    def impose_on_properties(self, conf: Conf) -> None:
        """Sets the demanded properties, but keeps what later steps have appended to an override's value."""
        for key, (value, path) in self.properties.items():
            if value is None:
                conf.remove(key)
            elif not comes_from(conf, key, path):
                conf.set(key, value, *path)

    def impose_on_pod(self, pod: Manifest, role: str) -> None:
        tree, spec = self._pods[role], pod["spec"]
        context = tree.get("securityContext")
        if inherited := [name for name in _INHERITED if isinstance(context, dict) and name in context]:
            for container in (*spec.get("initContainers", ()), *spec["containers"]):
                own = container.get("securityContext")
                if isinstance(own, dict) and container.get("name") not in self.containers[role]:
                    container["securityContext"] = {k: v for k, v in own.items() if k not in inherited}
        if "priorityClassName" in tree:
            # The API server derives both from the class, and rejects values that differ.
            spec.pop("priority", None)
            spec.pop("preemptionPolicy", None)
        _impose(spec, tree)

    def unmet_in(self, pod: Manifest, role: str) -> Iterator[tuple[Path, Demand]]:
        return _unmet(pod["spec"], self._pods[role], ())


def comes_from(conf: Conf, key: str, path: Path) -> bool:
    return key in conf and conf.was_given(key) and conf.origin(key) == path


def _leaves(tree: _Tree, place: Path) -> Iterator[tuple[Path, Demand]]:
    for step, wanted in tree.items():
        if isinstance(wanted, Demand):
            yield (*place, step), wanted
        else:
            yield from _leaves(wanted, (*place, step))


def _impose(node: Manifest, tree: _Tree) -> None:
    for name, wanted in tree.items():
        if isinstance(wanted, Demand):
            node.pop(name, None)
            if wanted.value is not None:
                node[name] = deepcopy(wanted.value)
        elif name not in ENTRY_KEYS:
            node[name] = dict(node[name]) if isinstance(node.get(name), dict) else {}
            _impose(node[name], wanted)
        elif name in node:
            node[name] = list(_imposed_entries(node[name], name, wanted))


def _imposed_entries(entries: list[Manifest], name: str, tree: _Tree) -> Iterator[Manifest]:
    """Replaces matching list entries. It adds none: the override's own field has done so, or Spark will."""
    seen = set()
    for entry in entries:
        wanted = tree.get(key := entry.get(ENTRY_KEYS[name], ""), {})
        if not isinstance(wanted, Demand):
            _impose(entry, wanted)
            yield entry
        # Every duplicate of a variable is kept, as later variables may refer to it.
        elif name == "env" or key not in seen:
            seen.add(key)
            yield deepcopy(wanted.value)


def _unmet(node: Any, tree: _Tree, place: Path) -> Iterator[tuple[Path, Demand]]:
    for name, wanted in tree.items():
        actual = node.get(name) if isinstance(node, dict) else None
        if isinstance(wanted, Demand):
            if actual != wanted.value:
                yield (*place, name), wanted
        elif name in ENTRY_KEYS:
            yield from _unmet_entries(actual or [], wanted, (*place, name))
        else:
            yield from _unmet(actual, wanted, (*place, name))


def _unmet_entries(entries: list[Manifest], tree: _Tree, place: Path) -> Iterator[tuple[Path, Demand]]:
    keys = [entry.get(ENTRY_KEYS[place[-1]], "") for entry in entries]
    for key, entry in zip(keys, entries, strict=True):
        wanted = tree.get(key, {})
        if not isinstance(wanted, Demand):
            yield from _unmet(entry, wanted, (*place, key))
        elif _without_zero_values(entry) != _without_zero_values(wanted.value):
            yield (*place, key), wanted
    # Only mounts must be present: a pod gets just the volumes that it mounts, and Spark adds variables later.
    if place[-1] == "volumeMounts":
        present = set(keys)
        yield from _leaves({key: each for key, each in tree.items() if key not in present}, place)


def _without_zero_values(entry: Manifest) -> Manifest:
    return {name: value for name, value in entry.items() if value not in (False, "")}
