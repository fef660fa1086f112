"""Changes a service that outlives its pods."""

import msgspec

from ray_operator.model import labels
from ray_operator.model.kinds import Manifest
from ray_operator.model.wire import WireObject

# A merge patch that takes back what we set, and leaves what other controllers have added.
UNDO_ANNOTATION = labels.OURS + "undo"


def service_patch(wanted: Manifest, stored: WireObject) -> Manifest:
    """Patches the service rather than replacing it, so that it keeps its address."""
    try:
        undo = msgspec.json.decode(
            stored.metadata.annotations.get(UNDO_ANNOTATION, "{}"),
            type=dict[str, dict[str, dict[str, None] | None]],
        )
    except msgspec.MsgspecError:
        undo = {}
    of_service = {
        name: (undo.get("metadata", {}).get(name) or {}) | wanted["metadata"][name]
        for name in ("labels", "annotations")
    }
    selector = (
        dict.fromkeys(msgspec.json.decode(stored.spec).get("selector") or ()) | wanted["spec"]["selector"]
    )
    return {
        "metadata": of_service | {"uid": stored.metadata.uid},
        "spec": undo.get("spec", {}) | wanted["spec"] | {"selector": selector},
    }
