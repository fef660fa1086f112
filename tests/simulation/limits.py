"""A LimitRange's maximum for memory, as admission enforces it, and the sizes that no run can start with."""

import msgspec

from ray_operator.engine.effects import Call, Verb
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind
from ray_operator.model.quantities import quantity_value
from tests.simulation.api_server import USER, ApiServer, Stored

MALFORMED, TOO_LARGE = "plenty", "8g"
_NAME = "limits"


def limit_memory(server: ApiServer, most: str = "3Gi") -> None:
    spec = {"limits": [{"type": "Container", "max": {"memory": most}}]}
    if stored := server.get(Kind.LIMIT_RANGE, _NAME):
        server.patch(stored, {"spec": spec}, USER)
        return
    server.create({"kind": Kind.LIMIT_RANGE.value, "metadata": {"name": _NAME}, "spec": spec}, USER)

    def admit(call: Call) -> None:
        if (call.verb, call.kind) != (Verb.CREATE, Kind.POD):
            return
        pod, most = (
            msgspec.json.decode(call.body),
            server.get(Kind.LIMIT_RANGE, _NAME).spec["limits"][0]["max"],
        )
        for container in pod["spec"]["containers"]:
            limit = container["resources"]["limits"]["memory"]
            if quantity_value(limit) > quantity_value(most["memory"]):
                cause = f"maximum memory usage per Container is {most['memory']}, but limit is {limit}"
                raise ApiError(403, f'pods "{pod["metadata"]["name"]}" is forbidden: {cause}')

    server.admission.append(admit)


def can_start(application: Stored) -> bool:
    """Under the usual maximum."""
    sizes = {application.spec[role].get("memory") for role in ("driver", "executor")}
    return sizes.isdisjoint((MALFORMED, TOO_LARGE))
