"""spec.managedBy, with which an application or a schedule's template is handed to another controller."""

from typing import Any

import msgspec

from ray_operator.model.wire import WireObject, shallow

# The Kubeflow operator's name, which we answer to as its replacement.
OUR_NAME = "sparkoperator.k8s.io/spark-operator"


def other_manager(spec: dict[str, Any]) -> str:
    """The controller that spec.managedBy names, or "" if that is this operator."""
    name = spec.get("managedBy")
    return name if isinstance(name, str) and name != OUR_NAME else ""


def is_ours(wire: WireObject) -> bool:
    """Whether we manage this application or schedule. Runs on every event, so it avoids decoding."""
    text = bytes(wire.spec)
    if b'"managedBy"' not in text:
        return True
    spec = msgspec.json.decode(shallow(text))
    return not other_manager(spec.get("template") or spec)
