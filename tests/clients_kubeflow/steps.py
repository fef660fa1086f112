"""Runs in the SDK's environment, and prints what the SDK saw as JSON."""

import json
import sys

from kubeflow.common.types import KubernetesBackendConfig
from kubeflow.spark import Driver, Name, NodeSelector, SparkClient, Toleration
from kubernetes.client import CoreV1Api

namespace = sys.argv[1]
client = SparkClient(KubernetesBackendConfig(namespace=namespace))


def start(**arguments):
    """The first two steps of `client.connect`. The third needs a pod that speaks gRPC."""
    created = client.backend._create_session(**arguments)
    session = client.backend._wait_for_session_ready(created.name, timeout=90, polling_interval=0.2)
    pod = CoreV1Api().read_namespaced_pod(session.driver_pod_name, namespace)
    return {
        "name": session.name,
        "state": session.state.value,
        "service": session.service_name,
        "account": pod.spec.service_account_name,
    }


placed = [Name("placed"), NodeSelector({"pool": "spark"}), Toleration(key="spark", operator="Exists")]
seen = {"plain": start(), "placed": start(driver=Driver(service_account="own"), options=placed)}
seen["listed"] = sorted(each.name for each in client.list_sessions())
for name in seen["listed"]:
    client.delete_session(name)
seen["left"] = [each.name for each in client.list_sessions()]
print(json.dumps(seen))
