"""What the scheduler reserves for a pod."""

from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from ray_operator.model.kinds import Manifest
from ray_operator.model.quantities import is_quantity, quantity_value

Amounts = dict[str, Decimal]


def pod_requests(pod: Manifest) -> Amounts:
    """The pod's peak requests, by resource name."""
    spec = pod["spec"]
    running: defaultdict[str, Decimal] = defaultdict(Decimal)
    peak: defaultdict[str, Decimal] = defaultdict(Decimal)
    stages = [(each, each.get("restartPolicy") == "Always") for each in spec.get("initContainers", ())]
    for container, stays in (*stages, *((each, True) for each in spec["containers"])):
        # A limit with no request stands for the request.
        for name, amount in (_amounts(container, "limits") | _amounts(container, "requests")).items():
            peak[name] = max(peak[name], running[name] + amount)
            running[name] += amount if stays else 0
    return {name: amount for name, amount in (peak | _amounts(spec, "requests")).items() if amount}


def _amounts(holder: Mapping[str, Any], section: str) -> Amounts:
    """These fields are free-form. What is malformed is left for the API server to refuse."""
    resources = holder.get("resources")
    given = resources.get(section) if isinstance(resources, dict) else None
    if not isinstance(given, dict):
        return {}
    return {name: quantity_value(str(value)) for name, value in given.items() if is_quantity(str(value))}
