"""The lease by which this installation's replicas elect their leader."""

from ray_operator.kube.lease import Lease
from ray_operator.kube.transport import Transport
from ray_operator.settings import Settings


def lease_of(transport: Transport, settings: Settings) -> Lease:
    namespace = settings.lease_namespace(transport.connection.default_namespace)
    return Lease(transport, namespace, settings.leader_election_lock_name, settings.lease_duration)
