"""ResourceQuotas and LimitRanges, and what Kubernetes charges a pod against them."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import msgspec
from msgspec import Struct

from ray_operator.model.policy import SparkPolicy
from ray_operator.model.quantities import is_quantity, quantity_text, quantity_value
from ray_operator.model.spec.policy import Requirement
from ray_operator.model.status import PodShape
from ray_operator.model.wire import WireObject

# In thousandths, under a quota's own names: pods, requests.cpu, limits.memory and so on.
Amounts = Counter[str]
ONE = 1000
# What a run is charged against maxRunning.
RUNNING = "running"

_SHORT_NAMES = ("cpu", "memory", "ephemeral-storage", "hugepages-")


class Quota(Struct, frozen=True):
    uid: str
    version: int
    name: str
    # Only what pods are charged for.
    hard: dict[str, int]
    used: dict[str, int]
    scopes: tuple[Requirement, ...]

    def covers(self, pod: PodShape) -> bool:
        return all(_in_scope(pod, scope) for scope in self.scopes)


class LimitRange(Struct, frozen=True):
    uid: str
    version: int
    requests: dict[str, str]
    limits: dict[str, str]


def quota_from(wire: WireObject) -> Quota:
    spec, status, metadata = msgspec.json.decode(wire.spec), msgspec.json.decode(wire.status), wire.metadata
    scopes = [Requirement(key=name, operator="Exists") for name in spec.get("scopes", ())]
    for each in spec.get("scopeSelector", {}).get("matchExpressions", ()):
        scopes.append(
            Requirement(key=each["scopeName"], operator=each["operator"], values=each.get("values", []))
        )
    hard, used = of_pods(spec.get("hard", {})), of_pods(status.get("used", {}))
    return Quota(metadata.uid, int(metadata.resource_version), metadata.name, hard, used, tuple(scopes))


def limit_range_from(wire: WireObject) -> LimitRange:
    items = [
        each for each in msgspec.json.decode(wire.spec).get("limits") or () if each["type"] == "Container"
    ]
    requests, limits = (
        {name: value for each in items for name, value in each.get(field, {}).items()}
        for field in ("defaultRequest", "default")
    )
    return LimitRange(wire.metadata.uid, int(wire.metadata.resource_version), requests, limits)


def of_pods(quantities: Mapping[str, str]) -> dict[str, int]:
    """Gives each resource one name, and leaves out those that no pod is charged for."""
    amounts: dict[str, int] = {}
    for given, quantity in quantities.items():
        name = f"requests.{given}" if given.startswith(_SHORT_NAMES) else given.removeprefix("count/")
        charged = name == "pods" or (name.startswith(("requests.", "limits.")) and name != "requests.storage")
        if charged and is_quantity(quantity):
            amounts[name] = min(_thousandths(quantity), amounts.get(name, 2**127))
    return amounts


def caps_of(policy: SparkPolicy) -> dict[str, int]:
    if policy.problem:
        # Its caps cannot be read, and must not lapse.
        return {RUNNING: 0}
    rules = policy.spec.queue
    # A quota takes an extended resource, such as a GPU, only with this prefix.
    named = {
        f"requests.{name}" if "/" in name and not name.startswith(("requests.", "limits.")) else name: amount
        for name, amount in rules.max_resources.items()
    }
    return of_pods(named) | ({} if rules.max_running is None else {RUNNING: rules.max_running * ONE})


def charge(pod: PodShape, ranges: Iterable[LimitRange] = ()) -> Amounts:
    """The most that its containers need at any one time, after the namespace's defaults."""
    defaults: Amounts = Counter()
    for each in ranges:
        defaults = Counter({**_amounts(each.requests, each.limits), **defaults})
    running: Amounts = Counter()
    peak: Amounts = Counter()
    for container in pod.containers:
        # A limit with no request stands for the request.
        given = _amounts(container.limits | container.requests, container.limits)
        needs = Counter({**defaults, **given})
        peak |= running + needs
        if not container.ends_first:
            running += needs
    total = Counter({**peak, **_amounts(pod.requests, pod.limits)})
    # A cluster either refuses a pod that requests less than its containers, or drops the pod's own figures.
    total |= Counter({name: each for name, each in peak.items() if name.startswith("requests.")})
    for name, amount in _amounts(pod.overhead, pod.overhead).items():
        if name.startswith("requests.") or total[name]:
            total[name] += amount
    total["pods"] = ONE
    return total


def in_words(amounts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {amount_text(amount)}" for name, amount in sorted(amounts.items()))


def amount_text(amount: int) -> str:
    return quantity_text(Decimal(max(amount, 0)) / ONE)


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
