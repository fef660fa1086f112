"""What the scheduler reserves for a pod."""

from collections import defaultdict
from decimal import Decimal

from ray_operator.model.kinds import Manifest
from ray_operator.model.quantities import is_quantity, quantity_value
from ray_operator.spark.pods.pod import amounts_in, started_containers

Amounts = dict[str, Decimal]


def pod_requests(pod: Manifest) -> Amounts:
    """The pod's peak requests, by resource name."""
    spec = pod["spec"]
    running: defaultdict[str, Decimal] = defaultdict(Decimal)
    peak: defaultdict[str, Decimal] = defaultdict(Decimal)
    for container, stays in started_containers(spec):
        # A limit with no request stands for the request.
        for name, amount in (_amounts(container, "limits") | _amounts(container, "requests")).items():
            peak[name] = max(peak[name], running[name] + amount)
            running[name] += amount if stays else 0
    return {name: amount for name, amount in (peak | _amounts(spec, "requests")).items() if amount}


def _amounts(holder: Manifest, section: str) -> Amounts:
    given = amounts_in(holder, "resources", section)
    return {name: quantity_value(text) for name, text in given.items() if is_quantity(text)}
