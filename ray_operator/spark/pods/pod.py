"""A pod under construction, started from the role's template."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec

from ray_operator.model import labels
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.spec.parse import field_path
from ray_operator.spark import metadata
from ray_operator.spark.conf.properties import K8S
from ray_operator.spark.submission import Role, Submission

CONTAINER_NAMES = {"driver": labels.DRIVER_CONTAINER, "executor": labels.EXECUTOR_CONTAINER}

# A template that was copied from a live pod holds these.
_SET_BY_OTHERS = (
    "name",
    "generateName",
    "namespace",
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "managedFields",
    "selfLink",
)


class Pod:
    def __init__(self, run: Submission, role: Role) -> None:
        template = run.role(role).template
        self.manifest: Manifest = msgspec.to_builtins(template) if template else {}
        self.manifest.pop("status", None)
        self.manifest |= {"apiVersion": Kind.POD.api_version, "kind": Kind.POD.value}
        self.metadata: Manifest = self.manifest.setdefault("metadata", {})
        self.spec: Manifest = self.manifest.setdefault("spec", {})
        self._adopt_metadata(run, role)

        containers = self.spec.setdefault("containers", [])
        index = _spark_index(containers, run, role)
        self.container: Manifest = containers.pop(index) if containers else {}
        # Clients and the operator find Spark's container by this name.
        self.container["name"] = CONTAINER_NAMES[role]
        # Containers start in this order. Spark puts its own last, but builds no driver pod in client mode.
        containers.insert(index if run.kind.client_mode else len(containers), self.container)
        # Service links add variables for each service of the namespace, and too many stop a process starting.
        self.spec.setdefault("enableServiceLinks", False)

    def _adopt_metadata(self, run: Submission, role: Role) -> None:
        origin = (role, "template", "metadata")
        for key in _SET_BY_OTHERS:
            self.metadata.pop(key, None)
        for index, owner in enumerate(self.metadata.get("ownerReferences", ())):
            if owner.get("controller"):
                raise InvalidApplicationError(
                    field_path(*origin, "ownerReferences", index, "controller"),
                    "is not allowed: the pod has a controller already",
                )
        own_labels = metadata.user_labels(self.metadata.pop("labels", {}), *origin, "labels")
        annotations = metadata.user_annotations(self.metadata.pop("annotations", {}), *origin, "annotations")
        self.metadata["namespace"] = run.identity.namespace
        self.metadata["labels"] = own_labels | run.identity.labels()
        merge(self.metadata, "annotations", annotations | run.identity.annotations())

    def add_env(self, name: str, value: str) -> None:
        extend(self.container, "env", [{"name": name, "value": value}])

    def mount(self, name: str, source: Manifest, path: str, **options: Any) -> None:
        extend(self.spec, "volumes", [{"name": name, **source}])
        extend(self.container, "volumeMounts", [{"name": name, "mountPath": path, **options}])

    def set_resources(self, section: str, quantities: Mapping[str, str]) -> None:
        if quantities:
            merge(self.container.setdefault("resources", {}), section, quantities)


def extend(target: Manifest, key: str, items: Iterable[Any]) -> None:
    if added := list(items):
        target.setdefault(key, []).extend(added)


def merge(target: Manifest, key: str, values: Mapping[str, Any]) -> None:
    if values:
        target.setdefault(key, {}).update(values)


def is_native(sidecar: Mapping[str, Any]) -> bool:
    return sidecar.get("restartPolicy") == "Always"


def started_containers(spec: Manifest) -> Iterator[tuple[Manifest, bool]]:
    """In the order in which they start, each with whether it keeps running beside the later ones."""
    yield from ((each, is_native(each)) for each in spec.get("initContainers", ()))
    yield from ((each, True) for each in spec["containers"])


def amounts_in(holder: Mapping[str, Any], *path: str) -> dict[str, str]:
    """Such as resources.limits. These fields are free-form: what is malformed is left for the API server."""
    given: Any = holder
    for step in path:
        given = given.get(step) if isinstance(given, dict) else None
    return {name: str(value) for name, value in given.items()} if isinstance(given, dict) else {}


def spark_container(pod: Manifest, role: Role) -> Manifest:
    containers: list[Manifest] = pod["spec"]["containers"]
    return next(each for each in containers if each.get("name") == CONTAINER_NAMES[role])


def template_container(run: Submission, role: Role) -> Mapping[str, Any]:
    template = run.role(role).template
    containers = template.get("spec", {}).get("containers") if template else None
    return containers[_spark_index(containers, run, role)] if containers else {}


def _spark_index(containers: Iterable[Mapping[str, Any]], run: Submission, role: Role) -> int:
    return spark_index(containers, role, run.conf.get(f"{K8S}{role}.podTemplateContainerName"))


def spark_index(containers: Iterable[Mapping[str, Any]], role: Role, picked: str) -> int:
    """Which container of a template is Spark's. `picked` is the name that a property gives."""
    found = [container.get("name") for container in containers]
    wanted = (CONTAINER_NAMES[role], picked or role)
    return next((found.index(name) for name in wanted if name in found), 0)
