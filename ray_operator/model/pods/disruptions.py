"""Why the cluster stopped a pod, from what the kubelet, the scheduler and the controllers write on it."""

import re

from msgspec import Struct

from ray_operator.model.reasons import Reason

_LONGEST_MESSAGE = 600
_BY_KUBELET = "TerminationByKubelet"
_REJECTION = "Pod was rejected"
# The kubelet's three messages for a pod over its own limit. "Was using" means node pressure instead.
_OWN_DISK_LIMIT = re.compile(r"exceeded its local ephemeral storage limit|exceeds the (total )?limit")
# Every node would reject a pod for these reasons, so a retry is useless.
_REJECTED_BY_EVERY_NODE = ("SysctlForbidden", "InitContainerRestartPolicyForbidden")

_BY_STATUS_REASON = {
    "Evicted": Reason.EVICTED,
    "Preempting": Reason.PREEMPTED,
    "DeadlineExceeded": Reason.RUN_TIMEOUT,
    **dict.fromkeys(("Terminated", "Shutdown", "NodeShutdown", "NodeLost"), Reason.NODE_LOST),
}
_BY_CONDITION_REASON = {
    **dict.fromkeys(("PreemptionByScheduler", "PreemptionByKubeScheduler"), Reason.PREEMPTED),
    **dict.fromkeys(("DeletionByTaintManager", "DeletionByPodGC"), Reason.NODE_LOST),
}
# The kubelet drops the pod's own reason if the containers then exit with 0, and leaves only the condition.
_BY_KUBELET_MESSAGE = {"node shutdown": Reason.NODE_LOST, "preempted by Kubelet": Reason.PREEMPTED}


class Disruption(Struct, frozen=True, gc=False, array_like=True):
    cause: Reason
    # Kubernetes' reason and message, for display.
    words: str
    # True if it only announces a delete, which may come too late or never. False if the kubelet has acted.
    notice: bool = False


def from_status(reason: str, message: str, has_result: bool) -> Disruption:
    """Classifies a pod's `status.reason`. `has_result` is whether Spark's container has a real exit code."""
    if message.startswith(_REJECTION) or not (reason in _BY_STATUS_REASON or has_result):
        cause = Reason.SUBMISSION_FAILED if reason in _REJECTED_BY_EVERY_NODE else Reason.NODE_REJECTED
    elif reason == "Evicted" and _OWN_DISK_LIMIT.search(message):
        cause = Reason.OUT_OF_DISK
    else:
        cause = _BY_STATUS_REASON.get(reason, Reason.EVICTED)
    return Disruption(cause, _words(reason, message))


def from_condition(reason: str, message: str) -> Disruption:
    """Classifies a pod's DisruptionTarget condition."""
    if reason != _BY_KUBELET:
        return Disruption(_BY_CONDITION_REASON.get(reason, Reason.EVICTED), _words(reason, message), True)
    causes = (cause for words, cause in _BY_KUBELET_MESSAGE.items() if words in message)
    return Disruption(next(causes, Reason.EVICTED), _words(reason, message))


def _words(reason: str, message: str) -> str:
    return ": ".join(filter(None, (reason, message.strip())))[:_LONGEST_MESSAGE]
