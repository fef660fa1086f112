"""Names why one of Spark's pods ended, with one word from a fixed set."""

import re

from ray_operator.model.records import Record

COMPLETED = "Completed"
# Spark or a person deleted it, or its run ended.
STOPPED = "Stopped"
ERROR = "Error"
# The kernel killed it. Exit code 137 alone is no proof: every SIGKILL gives that.
OUT_OF_MEMORY = "OutOfMemory"
OUT_OF_HEAP = "OutOfHeap"
OUT_OF_DISK = "OutOfDisk"
EVICTED, PREEMPTED, NODE_LOST = "Evicted", "Preempted", "NodeLost"

# The cluster's doing, and not the job's.
DISRUPTIONS = (EVICTED, PREEMPTED, NODE_LOST)
MEMORY = (OUT_OF_MEMORY, OUT_OF_HEAP)

# Spark's own code for a full heap.
_HEAP_EXIT_CODE = 52
# The kubelet says "was using" of a container that took more of a scarce disk than it had requested.
_OWN_DISK = re.compile(r"exceed.* (limit|storage)|ephemeral-storage.* was using", re.DOTALL)
_BY_REASON = {
    **dict.fromkeys(("Evicted", "EvictionByEvictionAPI", "TerminationByKubelet"), EVICTED),
    **dict.fromkeys(("PreemptionByScheduler", "PreemptionByKubeScheduler", "Preempting"), PREEMPTED),
    **dict.fromkeys(("DeletionByTaintManager", "DeletionByPodGC", "NodeLost"), NODE_LOST),
    **dict.fromkeys(("Terminated", "Shutdown", "NodeShutdown"), NODE_LOST),
}


def cause_of(pod: Record) -> str:
    ending = pod.ending
    if ending and ending.reason == "OOMKilled" and ending.exit_code:
        return OUT_OF_MEMORY
    if disruption := (ending.disruption if ending else pod.disruption):
        cause = _BY_REASON.get(disruption.partition(":")[0], ERROR)
        return (
            OUT_OF_DISK
            if cause == EVICTED and "memory" not in disruption and _OWN_DISK.search(disruption)
            else cause
        )
    if ending is None or pod.interrupted:
        return STOPPED
    if ending.exit_code == 0:
        return COMPLETED
    return OUT_OF_HEAP if ending.exit_code == _HEAP_EXIT_CODE else ERROR
