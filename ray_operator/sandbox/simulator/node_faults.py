"""The statuses that a kubelet of Kubernetes 1.34 writes, in order, when it stops or rejects a pod itself."""

from typing import NamedTuple

from ray_operator.model.kinds import Manifest
from ray_operator.sandbox.simulator import pod_status
from ray_operator.sandbox.simulator.behaviour import NodeFault
from ray_operator.sandbox.simulator.observed import ObservedPod
from ray_operator.sandbox.simulator.pod_status import Exit


class _Kill(NamedTuple):
    reason: str
    message: str
    # Of the condition DisruptionTarget. A pod that is over its own limit gets none.
    condition: str = ""


_LOW = "The node was low on resource: {0}. Threshold quantity: 100Mi, available: 52Mi. "
_LOW_ON_MEMORY = _LOW.format("memory")
_LOW_ON_DISK = _LOW.format("ephemeral-storage") + (
    "Container {container} was using 48Ki, request is 0, has larger consumption of ephemeral-storage. "
)
_SHUTDOWN = "Pod was terminated in response to imminent node shutdown."
_KILLS = {
    NodeFault.MEMORY_PRESSURE: _Kill("Evicted", _LOW_ON_MEMORY, _LOW_ON_MEMORY),
    NodeFault.DISK_PRESSURE: _Kill("Evicted", _LOW_ON_DISK, _LOW_ON_DISK),
    NodeFault.DISK_LIMIT: _Kill(
        "Evicted", "Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. "
    ),
    NodeFault.SHUTDOWN: _Kill("Terminated", _SHUTDOWN, _SHUTDOWN),
    NodeFault.CRITICAL_POD: _Kill(
        "Preempting",
        "Preempted in order to admit critical pod",
        "Pod was preempted by Kubelet to accommodate a critical pod.",
    ),
}


def rejected() -> Manifest:
    message = "Node didn't have enough resource: cpu, requested: 1000, used: 3500, capacity: 4000"
    return {
        "phase": "Failed",
        "reason": "OutOfcpu",
        "message": f"Pod was rejected: {message}",
        "startTime": pod_status.timestamp(),
    }


def eviction_message(fault: NodeFault, pod: ObservedPod) -> str:
    """The message of the event that comes before an eviction. Empty for any other fault."""
    kill = _KILLS.get(fault)
    return kill.message.format(container=pod.main_container) if kill and kill.reason == "Evicted" else ""


def stopped_by(fault: NodeFault, pod: ObservedPod, started: str, exit_code: int) -> list[Manifest]:
    """`exit_code` is what the containers exit with when they are told to stop."""
    end = Exit(255, "Unknown") if fault is NodeFault.REBOOT else Exit(exit_code)
    last = pod_status.ended(pod, started, end, sidecars_run_on=False)
    # The final phase is held back until the pod's sandbox is gone, and the reason with it.
    first = {**last, "phase": "Running"}
    if (kill := _KILLS.get(fault)) is None:
        return [first, last]
    # The reason belongs to the phase Failed, so it is dropped if the containers exit with 0.
    if end.code:
        last |= {"reason": kill.reason, "message": kill.message.format(container=pod.main_container)}
    if kill.condition:
        target = pod_status.disruption_target(kill.condition.format(container=pod.main_container))
        last["conditions"] = [*last["conditions"], target]
    return [first, last]
