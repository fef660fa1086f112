"""Refuses to start beside a live Kubeflow operator: the two would each run every application."""

import time
from datetime import datetime

import msgspec

from ray_operator.engine.controller import Permission
from ray_operator.kube.permissions import Need
from ray_operator.kube.transport import Transport
from ray_operator.model.errors import ApiError, OperatorError
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.settings import Settings


def kubeflow_lease_needs(settings: Settings, own_namespace: str) -> list[Need]:
    """A bare name is looked for everywhere, or without cluster-wide rights in our own namespace."""
    anywhere = None if None in settings.watched_namespaces else own_namespace
    leases = (entry.rpartition("/") for entry in settings.kubeflow_leases)
    return [
        Need(Permission(Kind.LEASE, ("list",), name=name), namespace or anywhere)
        for namespace, _, name in leases
    ]


async def check_kubeflow_is_stopped(transport: Transport, settings: Settings, own_namespace: str) -> None:
    for permission, namespace in kubeflow_lease_needs(settings, own_namespace):
        params = {"fieldSelector": f"metadata.name={permission.name}"}
        try:
            listed = await transport.request("GET", Kind.LEASE.path(namespace), params=params)
        except ApiError as error:
            raise OperatorError(f"cannot look for the Kubeflow operator's lease: {error}") from None
        for lease in msgspec.json.decode(listed)["items"]:
            if _is_live(lease.get("spec", {})):
                name = f"{lease['metadata']['namespace']}/{permission.name}"
                raise OperatorError(
                    f"the Kubeflow operator still holds the lease {name}; "
                    "scale its controller to 0, or if it serves other namespaces set --kubeflow-leases none"
                )


def _is_live(spec: Manifest) -> bool:
    if not (spec.get("holderIdentity") and spec.get("renewTime")):
        return False
    renewed_at = datetime.fromisoformat(spec["renewTime"]).timestamp()
    return bool(time.time() < renewed_at + spec.get("leaseDurationSeconds", 15))
