"""ResourceQuotas and LimitRanges, and what Kubernetes charges a pod against them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import msgspec
from msgspec import Struct

from ray_operator.model.policy import SparkPolicy, applying_to
from ray_operator.model.quantities import is_quantity, quantity_text, quantity_value
from ray_operator.model.spec.policy import Requirement
from ray_operator.model.status.ticket import PodShape
from ray_operator.model.wire import WireObject

# In thousandths, under a quota's own names: pods, requests.cpu, limits.memory and so on.
Amounts = Counter[str]
ONE = 1000
# What a run is charged against maxRunning.
RUNNING = "running"
# Tools replace a quota by deleting it first. Without this grace, every queued run would start meanwhile.
_REPLACEMENT_GRACE = 30.0

_SHORT_NAMES = ("cpu", "memory", "ephemeral-storage", "hugepages-")
_OF_CONTAINERS = re.compile(
    r"(requests|limits)\.(cpu|memory|ephemeral-storage)|requests\.(hugepages-.+|.+/.+)"
)
# Unlike `pods`, this counts finished ones too.
ALL_PODS = "count/pods"
CONFIG_MAPS, CLAIMS, STORAGE = "configmaps", "persistentvolumeclaims", "requests.storage"
STORAGE_CLASS = ".storageclass.storage.k8s.io/"
_OBJECTS = (CONFIG_MAPS, CLAIMS, STORAGE, "services", "count/networkpolicies.networking.k8s.io")
_UNITS = [
    (base**power, letter + suffix)
    for power, letter in ((5, "P"), (4, "T"), (3, "G"), (2, "M"))
    for base, suffix in ((1024, "i"), (1000, ""))
]


class Quota(Struct, frozen=True):
    uid: str
    version: int
    name: str
    # Both hold only the resources that a run can be charged for.
    hard: dict[str, int]
    used: dict[str, int]
    scopes: tuple[Requirement, ...]
    # A deleted quota limits nothing, but runs still queue for a while in case it is being replaced.
    deleted: bool = False
    # The limits that the API server applies, on any resource. They follow an edit a moment later.
    enforced: dict[str, str] = {}

    def limits_differ(self, other: "Quota") -> bool:
        return (self.hard, self.enforced) != (other.hard, other.enforced)

    @property
    def is_counted(self) -> bool:
        """Whether `used` is complete. Kubernetes fills it in a moment after the quota is created."""
        return self.hard.keys() <= self.used.keys()

    def covers(self, pod: PodShape) -> bool:
        return self.name in pod.quotas or all(_in_scope(pod, scope) for scope in self.scopes)


class LimitRange(Struct, frozen=True):
    """Records only that a LimitRange exists. A dry run shows what it does to a pod."""

    uid: str
    version: int


def quota_from(wire: WireObject) -> Quota:
    spec, status, metadata = msgspec.json.decode(wire.spec), msgspec.json.decode(wire.status), wire.metadata
    scopes = [Requirement(key=name, operator="Exists") for name in spec.get("scopes", ())]
    for each in spec.get("scopeSelector", {}).get("matchExpressions", ()):
        scopes.append(
            Requirement(key=each["scopeName"], operator=each["operator"], values=each.get("values", []))
        )
    hard, used = chargeable_amounts(spec.get("hard", {})), chargeable_amounts(status.get("used", {}))
    version, enforced = int(metadata.resource_version), status.get("hard", {})
    return Quota(metadata.uid, version, metadata.name, hard, used, tuple(scopes), enforced=enforced)


def deleted_quota(quota: Quota) -> Quota:
    return Quota(quota.uid, quota.version, quota.name, {}, {}, (), deleted=True)


def replacement_grace(patience: float) -> float:
    """How long runs stay queued after their quota is deleted."""
    return min(patience, _REPLACEMENT_GRACE)


def limit_range_from(wire: WireObject) -> LimitRange:
    return LimitRange(wire.metadata.uid, int(wire.metadata.resource_version))


def chargeable_amounts(quantities: Mapping[str, str]) -> dict[str, int]:
    """Normalises a quota's resource names, and drops the resources that no run is charged for."""
    return {
        name: amount
        for name, amount in _normalised(quantities).items()
        if name in ("pods", ALL_PODS) or is_object(name) or _OF_CONTAINERS.fullmatch(name)
    }


def is_object(resource: str) -> bool:
    """Whether the resource counts something other than pods, such as ConfigMaps or storage."""
    return resource in _OBJECTS or STORAGE_CLASS in resource


def _normalised(quantities: Mapping[str, str]) -> dict[str, int]:
    amounts: dict[str, int] = {}
    for given, quantity in quantities.items():
        name = f"requests.{given}" if given.startswith(_SHORT_NAMES) and "/" not in given else given
        if name.removeprefix("count/") in _OBJECTS:
            name = name.removeprefix("count/")
        if is_quantity(quantity):
            amount = _thousandths(quantity)
            amounts[name] = min(amount, amounts.get(name, amount))
    return amounts


def caps_of(policy: SparkPolicy) -> dict[str, int]:
    if policy.problem:
        # An invalid policy's caps are unknown, so it admits nothing.
        return {RUNNING: 0}
    rules = policy.spec.queue
    # A quota takes an extended resource, such as a GPU, only with this prefix.
    named = {
        f"requests.{name}" if "/" in name and not name.startswith(("requests.", "limits.")) else name: amount
        for name, amount in rules.max_resources.items()
    }
    return _normalised(named) | ({} if rules.max_running is None else {RUNNING: rules.max_running * ONE})


def group_of(labels: dict[str, str], policies: Iterable[SparkPolicy]) -> str:
    """A run's fair-share group as label=value, from the last policy with `shareBy`. Empty if none."""
    shared_by = [label for each in applying_to(labels, policies) if (label := each.spec.queue.share_by)]
    return f"{shared_by[-1]}={labels.get(shared_by[-1], '')}" if shared_by else ""


def charge(pod: PodShape) -> Amounts:
    """What a quota charges for the pod: the peak over its containers, plus overhead and related objects."""
    running: Amounts = Counter()
    peak: Amounts = Counter()
    for container in pod.containers:
        # A limit with no request stands for the request.
        given = _amounts(container.limits | container.requests, container.limits)
        for name, amount in given.items():
            peak[name] = max(peak[name], running[name] + amount)
            if not container.ends_first:
                running[name] += amount
    total = Counter({**peak, **_amounts(pod.requests, pod.limits)})
    # A cluster either refuses a pod that requests less than its containers, or drops the pod's own figures.
    total |= Counter({name: each for name, each in peak.items() if name.startswith("requests.")})
    for name, amount in _amounts(pod.overhead, pod.overhead).items():
        if name.startswith("requests.") or total[name]:
            total[name] += amount
    total["pods"] = total[ALL_PODS] = ONE
    return total | Counter(_normalised(pod.charges))


def in_words(amounts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {amount_text(amount)}" for name, amount in sorted(amounts.items()))


def amount_text(amount: int) -> str:
    """Formats thousandths as a quantity for display, rounded where no unit gives it exactly."""
    if not _unit_of(amount)[1]:
        return quantity_text(Decimal(max(amount, 0)) / ONE)
    return amount_in_unit_of(amount, amount)


def amount_in_unit_of(amount: int, limit: int) -> str:
    """Formats an amount in its limit's unit, for easy comparison. A positive amount never shows as 0."""
    if amount <= 0:
        return "0"
    size, name = _unit_of(limit or amount)
    value = amount / ONE / size
    decimals = max(2, 1 - math.floor(math.log10(value))) if name else 3
    return f"{value:.{decimals}f}".rstrip("0").rstrip(".") + name


def _unit_of(amount: int) -> tuple[int, str]:
    whole = amount // ONE
    units = [(size, name) for size, name in _UNITS if whole >= size] or [(1, "")]
    return next((each for each in units if not whole % each[0] and whole < each[0] * 10**5), units[0])


def _amounts(requests: Mapping[str, Any], limits: Mapping[str, Any]) -> dict[str, int]:
    sections = (("requests", requests), ("limits", limits))
    return {
        f"{section}.{name}": _thousandths(value)
        for section, given in sections
        for name, value in given.items()
        if is_quantity(value)
    }


def _thousandths(quantity: str) -> int:
    return math.ceil(quantity_value(quantity) * ONE)


def _in_scope(pod: PodShape, scope: Requirement) -> bool:
    if scope.key == "PriorityClass":
        return scope.admits(pod.priority_class_name or None)
    # Spark's pods always request something, so none is BestEffort.
    return {
        "Terminating": pod.has_deadline,
        "NotTerminating": not pod.has_deadline,
        "NotBestEffort": True,
        "CrossNamespacePodAffinity": pod.cross_namespace_affinity,
    }.get(scope.key, False)
