"""Turns each override into what it demands of the properties and the pods."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel
from pydantic.alias_generators import to_snake

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Manifest
from ray_operator.model.spec.parse import field_path
from ray_operator.spark import metadata
from ray_operator.spark.conf.from_spec import DEPENDENCIES, DYNAMIC, ENV_PREFIXES, VERSION_PLACEHOLDER
from ray_operator.spark.conf.properties import K8S, Conf
from ray_operator.spark.names import config_map_volume_name
from ray_operator.spark.pods import env as variables
from ray_operator.spark.pods.mirrored_fields import ESCALATION, GRACE
from ray_operator.spark.pods.pod import CONTAINER_NAMES, is_native, template_container
from ray_operator.spark.pods.role_fields import HADOOP_CONF_DIRECTORY
from ray_operator.spark.pods.volumes import LOCAL_DIR_PREFIX
from ray_operator.spark.policy.aliases import NODE_SELECTOR
from ray_operator.spark.policy.demands import ENTRY_KEYS, Demand, Path
from ray_operator.spark.submission import ROLES, Role, Submission

# A placeholder for an amount that can be computed only once all properties are set.
FROM_PROPERTIES = object()
PULL_SECRETS = f"{K8S}container.image.pullSecrets"

_IN_POD = {"podSecurityContext": "securityContext"} | {
    field: field
    for field in (
        *("affinity", "dnsConfig", "hostAliases", "hostNetwork", "nodeSelector", "priorityClassName"),
        *("schedulerName", "shareProcessNamespace", GRACE, "tolerations"),
    )
}
_IN_CONTAINER = ("env", "envFrom", "lifecycle", "securityContext", "volumeMounts")
# The builder adds its own entries after the template's.
_ADDED_TO = ("args", "ports", "schedulingGates", "imagePullSecrets")
# Spark prefers the property of a role to the one for both.
_FOR_BOTH_ROLES = {
    f"{K8S}container.image": K8S + "{}.container.image",
    f"{K8S}memoryOverheadFactor": "spark.{}.memoryOverheadFactor",
    f"{K8S}scheduler.name": K8S + "{}.scheduler.name",
    K8S + ESCALATION: K8S + "{}." + ESCALATION,
}
_DYNAMIC_KEYS = {
    "shuffleTrackingEnabled": "shuffleTracking.enabled",
    "shuffleTrackingTimeout": "shuffleTracking.timeout",
}
_DRIVER_MEMORY = {
    f"spark.driver.{each}"
    for each in ("memory", "memoryOverhead", "memoryOverheadFactor", "minMemoryOverhead")
}


class RecordingConf(Conf):
    """Records the properties that each field has set, even those that a later field replaces."""

    def __init__(self) -> None:
        super().__init__()
        self.set_by: dict[Path, dict[str, str]] = defaultdict(dict)

    def set(self, key: str, value: str | int, *origin: str | int) -> None:
        super().set(key, value, *origin)
        self.set_by[tuple(step for step in origin if isinstance(step, str))][key] = self.values[key]


def _in_container(role: Role, *place: str) -> Path:
    return "containers", CONTAINER_NAMES[role], *place


def _set_from_properties(role: Role) -> dict[Path, str]:
    """The pod fields that Spark sets from a property, over whatever a template says."""
    account = f"{K8S}authenticate.{role}.serviceAccountName"
    return {
        ("serviceAccountName",): account,
        ("serviceAccount",): account,
        ("schedulerName",): f"{K8S}{role}.scheduler.name",
        _in_container(role, "imagePullPolicy"): f"{K8S}container.image.pullPolicy",
        _in_container(role, "resources", "requests", "cpu"): f"{K8S}{role}.request.cores",
        _in_container(role, "resources", "limits", "cpu"): f"{K8S}{role}.limit.cores",
        _in_container(role, *ESCALATION.split(".")): f"{K8S}{role}.{ESCALATION}",
        **({(GRACE,): f"{K8S}executor.{GRACE}"} if role == "executor" else {}),
    }


PROPERTY_OF_FIELD = {role: _set_from_properties(role) for role in ROLES}


def collect_demands(
    run: Submission, paths: Iterable[Path], set_by: Mapping[Path, dict[str, str]]
) -> set[Path]:
    """Fills run.demands from the overrides at these paths, of which a later one wins.

    Returns those that demand something. The others, such as restartPolicy, can be written in only one way.
    """
    given = list(paths)
    run.demands.paths, demanding = frozenset(given), set()
    for path in given:
        override = _Override(run, path)
        override.collect(set_by)
        if override.demands_something:
            demanding.add(path)
    return demanding


class _Override:
    def __init__(self, run: Submission, path: Path) -> None:
        self.run, self.path, self.others = run, path, run.demands.paths
        self.demands_something = False

    def collect(self, set_by: Mapping[Path, dict[str, str]]) -> None:
        path, value = self.path, self._value()
        # The name and the key of a Secret make one property.
        origin = path[:3] if path[1:2] == ("envSecretKeyRefs",) else path
        for key, text in set_by.get(origin, {}).items():
            self._property(key, text)
        match path:
            case ("deps", field):
                self._property(DEPENDENCIES[field], ",".join(value))
            case ("imagePullSecrets",):
                self._property(PULL_SECRETS, ",".join(value))
            # A property may switch it on, so the other fields count without `enabled`.
            case ("dynamicAllocation", field):
                self._property(DYNAMIC + _DYNAMIC_KEYS.get(field, field), _text(value))
            case ("hadoopConfigMap",):
                for role in ROLES:
                    self._variable(role, {"name": "HADOOP_CONF_DIR", "value": HADOOP_CONF_DIRECTORY})
            case ("volumes",):
                for role in ROLES:
                    self._in_pod(role, path, value)
            case (name, *rest) if rest and name in ROLES:
                self._of_role("driver" if name == "driver" else "executor", tuple(rest), value)

    def _value(self) -> Any:
        value: Any = self.run.spec
        for step in self.path:
            if isinstance(value, BaseModel):
                names = {field.alias: name for name, field in type(value).model_fields.items()}
                value = getattr(value, names.get(step) or to_snake(step), None)
            else:
                value = value.get(step) if isinstance(value, dict) else None
        if value is None:
            raise self._refusal("a pod has no such field")
        return value

    def _refusal(self, cause: str) -> InvalidApplicationError:
        return InvalidApplicationError(field_path(*self.path), f"cannot be enforced: {cause}")

    def _of_role(self, role: Role, field: Path, value: Any) -> None:
        match field:
            case ("template", "spec", *place) if place:
                self._in_pod(role, tuple(place), value)
            case ("template", "metadata", "labels" | "annotations" as kind, key):
                self._property(f"{K8S}{role}.{kind[:-1]}.{key}", value)
            case ("template", "metadata", name, *_) if name not in ("ownerReferences", "finalizers"):
                raise self._refusal("the operator sets it")
            case ("sidecars",) | ("initContainers",):
                self._containers(role, value)
            case ("configMaps",):
                for each in value:
                    name = config_map_volume_name(each.name)
                    mount = {"name": name, "mountPath": each.path, "readOnly": True}
                    self._in_pod(role, _in_container(role, "volumeMounts"), [mount])
                    self._in_pod(role, ("volumes",), [{"name": name, "configMap": {"name": each.name}}])
            case ("gpu", _) if (gpu := self.run.role(role).gpu) and gpu.name:
                amount = str(gpu.quantity) if gpu.quantity > 0 else None
                self._in_pod(role, _in_container(role, "resources", "limits", gpu.name), amount)
                self._place(role, _in_container(role, "resources", "requests", gpu.name), None)
            case ("memoryLimit",) if role == "driver":
                self._size_driver("memory", "limits")
            case (name, *rest) if name in _IN_POD:
                self._in_pod(role, (_IN_POD[name], *rest), value)
            case (name, *_) if name in _IN_CONTAINER:
                self._in_pod(role, _in_container(role, *field), value)

    def _in_pod(self, role: Role, place: Path, value: Any) -> None:
        """Demands a value at a path in the pod's spec, through a property wherever Spark would apply one."""
        field = place[2:] if place[0] == "containers" and place[1:] else place
        if isinstance(value, dict):
            for name, each in value.items():
                self._in_pod(role, (*place, name), each)
        elif place in (("containers",), ("initContainers",)):
            self._containers(role, value)
        elif field[0] in _ADDED_TO or field == ("name",) or (field == ("command",) and self._is_client(role)):
            return
        elif field == ("image",):
            self._property(f"{K8S}{role}.container.image", value)
        elif field[0] == "nodeSelector":
            self._property(f"{K8S}{role}.node.selector.{field[-1]}", value)
        elif place in PROPERTY_OF_FIELD[role]:
            self._property(PROPERTY_OF_FIELD[role][place], _text(value))
        elif field == ("env",):
            for each in value:
                self._variable(role, each)
        elif field in (("volumes",), ("volumeMounts",)):
            for each in value:
                if not self._is_scratch(role, each["name"]):
                    self._place(role, (*place, each[ENTRY_KEYS[field[0]]]), each)
        else:
            self._check_free(role, field, value)
            self._place(role, place, value)

    def _check_free(self, role: Role, field: Path, value: Any) -> None:
        if (field == ("restartPolicy",) and value != "Never") or (role, *field) == ("executor", "hostname"):
            raise self._refusal(f"Spark sets the pod's {field[0]}")
        if field[0] == "resources" and field[-1] == "memory" and self._spark_builds(role):
            raise self._refusal(f"Spark sets the container's memory; override {role}.memory instead")

    def _property(self, key: str, value: str) -> None:
        if not key.startswith("spark."):
            raise self._refusal("Spark drops a key that does not start with spark.")
        if key in _FOR_BOTH_ROLES or key.startswith(NODE_SELECTOR):
            for role in ROLES:
                own = _FOR_BOTH_ROLES[key].format(role) if key in _FOR_BOTH_ROLES else ""
                self._property(own or f"{K8S}{role}.{key.removeprefix(K8S)}", value)
            return
        if key.endswith(".container.image"):
            value = value.replace(VERSION_PLACEHOLDER, self.run.spec.spark_version)
        self._key(key, value)
        for role in ROLES:
            self._follow_into_pod(role, key, value)
        if key in _DRIVER_MEMORY:
            self._size_driver("memory", "requests", "limits")
        elif key == "spark.driver.cores":
            self._size_driver("cpu", "requests")

    def _follow_into_pod(self, role: Role, key: str, value: str) -> None:
        """Demands the value in the pod too, where a role's field or a client-mode template would win."""
        for place, carrier in PROPERTY_OF_FIELD[role].items():
            if carrier == key and (typed := self._typed(place[-1], value)) is not None:
                self._place(role, place, typed)
        if key == PULL_SECRETS and (role, "template", "spec", "imagePullSecrets") not in self.others:
            self._template_spec(role).pop("imagePullSecrets", None)
        secret = f"{K8S}{role}.secretKeyRef."
        if (name := _after(f"{K8S}{role}.node.selector.", key)) is not None:
            self._place(role, ("nodeSelector", name), value)
        elif (name := _after(ENV_PREFIXES[role], key)) is not None:
            self._key(secret + name, None)
            self._place(role, _in_container(role, "env", name), {"name": name, "value": value})
        elif (name := _after(secret, key)) is not None:
            source = {"secretKeyRef": dict(zip(("name", "key"), value.split(":"), strict=False))}
            self._key(ENV_PREFIXES[role] + name, None)
            self._place(role, _in_container(role, "env", name), {"name": name, "valueFrom": source})
        for kind in ("label", "annotation", "service.label", "service.annotation"):
            if metadata.is_reserved(_after(f"{K8S}{role}.{kind}.", key) or ""):
                raise self._refusal("the key belongs to the operator or to Spark")

    def _typed(self, name: str, text: str) -> Any:
        if name == GRACE:
            return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else None
        return text.strip().lower() == "true" if name == "allowPrivilegeEscalation" else text.strip()

    def _variable(self, role: Role, entry: Manifest) -> None:
        name = entry["name"]
        by_property = name in variables.REPLACEABLE[role] and "value" in entry
        if self._spark_builds(role) and variables.is_set_by_spark(role, name) and not by_property:
            raise self._refusal(f"Spark sets {name} later")
        self._key(ENV_PREFIXES[role] + name, entry["value"] if by_property else None)
        self._key(f"{K8S}{role}.secretKeyRef.{name}", None)
        self._place(role, _in_container(role, "env", name), entry)

    def _containers(self, role: Role, given: list[Manifest]) -> None:
        """Drops the containers that an override replaces: all of their sort, or for a template's, by name."""
        fields, template, name = self.run.role(role), self._template_spec(role), self.path[-1]
        picker = f"{K8S}{role}.podTemplateContainerName"
        if name == "containers" and ("sparkConf", picker) not in self.others:
            self.run.conf.remove(picker)
        spark = template_container(self.run, role)
        own = {each.get("name") for each in given if each is not spark}
        self.run.demands.containers[role] |= {str(each) for each in own}
        for place, found in (
            (("sidecars",), fields.sidecars),
            (("initContainers",), fields.init_containers),
            (("template", "spec", "containers"), template.get("containers")),
            (("template", "spec", "initContainers"), template.get("initContainers")),
        ):
            if found and found is not given:
                replaces = len(self.path) == 2 and (role, *place) not in self.others
                found[:] = [
                    each
                    for each in found
                    if each is spark
                    or not (each.get("name") in own or (replaces and _kind(place[-1], each) == name))
                ]
        if name == "containers":
            self._in_pod(role, _in_container(role), dict(spark))
            self.demands_something &= not own

    def _template_spec(self, role: Role) -> Any:
        return (self.run.role(role).template or {}).get("spec", {})

    def _size_driver(self, resource: str, *sections: str) -> None:
        for section in sections if self.run.kind.client_mode else ():
            self._place("driver", _in_container("driver", "resources", section, resource), FROM_PROPERTIES)

    def _is_scratch(self, role: Role, name: str) -> bool:
        """Whether this scratch volume reaches Spark as properties, which are set after sparkConf's."""
        return name.startswith(LOCAL_DIR_PREFIX) and any(
            f"{K8S}{role}.volumes.{kind}.{name}.mount.path" in self.run.conf
            and self.run.conf.origin(f"{K8S}{role}.volumes.{kind}.{name}.mount.path")[0] == role
            for kind in ("emptyDir", "hostPath", "nfs", "persistentVolumeClaim")
        )

    def _is_client(self, role: Role) -> bool:
        return role == "driver" and self.run.kind.client_mode

    def _spark_builds(self, role: Role) -> bool:
        return role == "executor" or self.run.by_spark_submit

    def _key(self, key: str, value: str | None) -> None:
        self.demands_something = True
        self.run.demands.properties[key] = Demand(value, self.path)

    def _place(self, role: Role, place: Path, value: Any) -> None:
        self.demands_something = True
        self.run.demands.add(role, place, Demand(value, self.path))


def _kind(list_name: str, container: Mapping[str, Any]) -> str:
    return "initContainers" if list_name == "initContainers" and not is_native(container) else "sidecars"


def _after(prefix: str, key: str) -> str | None:
    return key[len(prefix) :] if key.startswith(prefix) else None


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
