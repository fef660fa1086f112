"""Names why one of Spark's pods ended."""

from ray_operator.model.pods.disruptions import Disruption
from ray_operator.model.pods.records import Record
from ray_operator.model.reasons import Reason

# Spark's own code for a full heap.
_HEAP_EXIT_CODE = 52


def cause_of(pod: Record) -> Reason:
    ending = pod.ending
    # Exit code 137 alone does not prove an OOM kill: every SIGKILL gives it.
    if ending and ending.reason == "OOMKilled" and ending.exit_code:
        return Reason.OUT_OF_MEMORY
    if disruption := disruption_of(pod):
        return disruption.cause
    if ending is None or pod.interrupted:
        return Reason.STOPPED
    if ending.exit_code == 0:
        return Reason.COMPLETED
    return Reason.OUT_OF_HEAP if ending.exit_code == _HEAP_EXIT_CODE else Reason.ERROR


def disruption_of(pod: Record) -> Disruption | None:
    """The eviction, preemption or node failure that stopped the pod, if any."""
    ending = pod.ending
    if ending is None or ending.disruption is None:
        return None if ending else pod.disruption
    if ending.disruption.notice:
        by_itself = not (pod.interrupted or ending.signalled or ending.exit_code is None)
        return None if by_itself else ending.disruption
    # With no message, we know only that the kubelet lost the container, which a delete also explains.
    return None if pod.interrupted and not ending.disruption.words else ending.disruption
