"""Names each kind of failure and wait with one word from a fixed set, for grouping and for metric labels.

A failure is known by its message, since that is all that Kubeflow's status and our earlier releases hold.
"""

import re

OTHER = "Other"
# The waits for room that come before a run has a driver.
QUEUE_WAITS = ("Queued", "QuotaExceeded")

# The first match counts, so a root cause comes before the deadline or the exit code that it led to.
_FAILURES = (
    ("QuotaExceeded", r"^failed to .*exceeded quota"),
    ("Queued", r"^failed to run spark-submit: the run was not admitted "),
    ("OverLimit", r"^failed to run spark-submit: .* \(limits\.\w+\)"),
    ("InvalidSpec", r"^failed to run spark-submit: (spec|metadata)\b"),
    ("SubmissionFailed", r"^failed to (run spark-submit|submit)"),
    ("ImagePullBackOff", r"its image cannot be pulled"),
    ("Unschedulable", r"it cannot be scheduled"),
    ("CreateContainerConfigError", r": CreateContainerConfigError"),
    ("FailedMount", r"a volume cannot be mounted"),
    ("ExecutorTimeout", r"^no executor ran "),
    ("RunTimeout", r"^the run did not end "),
    ("StartTimeout", r"^driver pod \S+ did not start "),
    ("NodeLost", r"its node was lost"),
    ("Evicted", r"the pod was evicted"),
    ("DriverDeleted", r"^driver pod (not found|\S+ was deleted)|the pod was deleted"),
    ("OutOfMemory", r"^driver container failed with ExitCode: (52,|\d+, Reason: OOMKilled)"),
    ("InitContainerFailed", r"init container \S+ failed"),
    ("DriverError", r"^driver container "),
)
FAILURE_REASONS = (*(reason for reason, _ in _FAILURES), OTHER)
_FAILURE_PATTERNS = [(reason, re.compile(pattern)) for reason, pattern in _FAILURES]
# The kubelet goes back and forth between the first and ImagePullBackOff.
_IMAGE_WAITS = ("ErrImagePull", "ErrImageNeverPull", "InvalidImageName")

CAUSES = {
    "InvalidSpec": "the spec is invalid",
    "SubmissionFailed": "the driver could not be created",
    "OutOfMemory": "the driver ran out of memory",
    "DriverError": "the driver exited with an error",
    "InitContainerFailed": "an init container of the driver failed",
    "Evicted": "the driver was evicted",
    "DriverDeleted": "the driver was deleted",
    "NodeLost": "the driver's node was lost",
    "StartTimeout": "the driver did not start in time",
    "ExecutorTimeout": "no executor ran in time",
    "RunTimeout": "the run did not end in time",
    "ImagePullBackOff": "the image cannot be pulled",
    "Unschedulable": "no node fits the driver",
    "CreateContainerConfigError": "a secret or config map that a variable needs is missing",
    "FailedMount": "a volume cannot be mounted",
    "QuotaExceeded": "a resource quota is full",
    "OperatorForbidden": "the operator lacks a permission",
    "NamespaceTerminating": "the namespace is being deleted",
    "ServiceAccountMissing": "the namespace has no default service account",
    "ConfigMapMissing": "the sparkConfigMap is missing",
    "ConfigMapInvalid": "the sparkConfigMap is invalid",
    "OptionalObjectMissing": "a service or route could not be created",
    "ApiServerError": "the API server fails the operator's requests",
    "RequestFailed": "a request of the operator keeps failing",
    "PodRewritten": "an admission webhook replaces the driver's metadata",
    "ArchiveUnavailable": "the log cannot be archived",
    "NameTaken": "another object holds a name that the run needs",
    "OverLimit": "it exceeds a limit of a policy",
    "PolicyInvalid": "a policy that selects it is malformed",
    "Queued": "it waits in a queue",
    "SchedulingGated": "a scheduling gate holds the driver",
    "SparkSubmitBusy": "it waits for a turn at spark-submit",
    "DriverPending": "the driver has not started",
    "DriverTerminating": "the driver was deleted and has not stopped",
    "DriverGone": "the driver is gone, with no word of how it ended",
    "Deletion": "the last run's objects are still being deleted",
    "Archive": "the log is still being archived",
    "RetryBackOff": "it waits for its next attempt",
    "ServerStarting": "the server does not accept connections yet",
    "ServerLost": "the server keeps failing",
    "Idle": "the server was stopped for lack of work",
    "Invalid": "the spec is invalid",
    "Rejected": "the API server refuses one of its objects",
    "Suspended": "it is suspended",
    "ExecutorsPending": "executors cannot start",
    "ExecutorsRefused": "the API server refuses the executors",
    "ExecutorsFailing": "executors have failed lately",
    "Overdue": "a scheduled run has not started",
    "NoOperator": "no operator has written a status that can be read",
    OTHER: "see its message",
}


def failure_reason(message: str) -> str:
    return next((reason for reason, pattern in _FAILURE_PATTERNS if pattern.search(message)), OTHER)


def wait_reason(reason: str) -> str:
    """For the reason of the Waiting condition, which may be any word of a kubelet or a scheduler."""
    if reason in _IMAGE_WAITS:
        return "ImagePullBackOff"
    return reason if reason in CAUSES else OTHER
