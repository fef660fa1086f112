"""spec.managedBy, with which an application or a schedule's template is handed to another controller."""

from typing import Any

import msgspec

from ray_operator.model.wire import WireObject, shallow

# Kubeflow's name, since we stand in for it.
OUR_NAME = "sparkoperator.k8s.io/spark-operator"


def other_manager(spec: dict[str, Any]) -> str:
    """Empty if it is ours to run."""
    name = spec.get("managedBy")
    return name if isinstance(name, str) and name != OUR_NAME else ""


def is_ours(wire: WireObject) -> bool:
    """Of an application or a schedule. Every shard asks this of every event, so few specs are decoded."""
    text = bytes(wire.spec)
    if b'"managedBy"' not in text:
        return True
    spec = msgspec.json.decode(shallow(text))
    return not other_manager(spec.get("template") or spec)
