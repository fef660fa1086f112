"""A server actor's state, and what each piece of news means for it."""

from collections.abc import Callable
from typing import NamedTuple

from ray_operator.core.effects import Effect
from ray_operator.core.messages import Retry
from ray_operator.core.observed import Via
from ray_operator.core.plan import Plan
from ray_operator.core.policy import Policy
from ray_operator.core.refusals import RefusedError, Severity
from ray_operator.core.workload import ObservedWorkload
from ray_operator.model.connect import Connect, ConnectStatus
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Kind, Manifest, Resource
from ray_operator.model.policy import SparkPolicy, applying_to
from ray_operator.model.quota import Quota
from ray_operator.model.records import Record
from ray_operator.model.ticket import Ticket
from ray_operator.model.wire import WireObject
from ray_operator.spark.connect import in_server_words
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.manifests import RunManifests


class Prepared(NamedTuple):
    """What the spec comes to under its policies."""

    # Stands for all that it was made from.
    basis: str
    inputs: RunInputs
    service: Manifest
    grpc_port: int
    ui_port: int
    # None where there is no queue.
    ticket: Ticket | None


class Refused(NamedTuple):
    """The latest of a streak."""

    basis: str
    severity: Severity
    reason: str
    message: str
    at: float
    times: int


class Activity(NamedTuple):
    """What a server's own web UI has said of its work."""

    pod_uid: str
    read_at: float
    last_work: float
    problem: str = ""


class Access(NamedTuple):
    """The version of the NetworkPolicy that was found right, and all that it was right for."""

    basis: str
    version: int


class ExecutorCheck(NamedTuple):
    pod_uid: str
    at: float
    # None if the API server gave no verdict.
    refusal: str | None


class ObservedServer(ObservedWorkload[Connect]):
    def __init__(
        self, policy: Policy, kind: Resource, parse: Callable[[WireObject], Connect], key: Key, now: float
    ) -> None:
        super().__init__(kind, parse, key, now)
        self.policy = policy
        # By UID, the quotas and policies of its namespace.
        self.rules: dict[str, Quota | SparkPolicy] = {}
        self.prepared: Prepared | None = None
        # A ticket to store, with the version of the resource that it was drawn for.
        self.drawn: tuple[int, Ticket] | None = None
        # By what was being done.
        self.refusals: dict[str, Refused] = {}
        # Each with the UID of the pod that it is about.
        self.built: tuple[str, RunManifests] | None = None
        self.log_tail = ("", "")
        self.activity: Activity | None = None
        self.executor_check: ExecutorCheck | None = None
        self.cannot_start = ""
        self.without_token = ""
        self.access: Access | None = None
        # The run whose pods were last listed, and whether it was still wanted then.
        self.listed = (0, False)
        self.status_written_at = 0.0
        self._last_pod_uid = ""

    @property
    def attempt(self) -> int | None:
        return self.resource.status.run_number if self.resource else None

    @property
    def recorded_run(self) -> tuple[str, str]:
        return self.resource.status.submission_id if self.resource else "", self._last_pod_uid

    @property
    def spark_policies(self) -> list[SparkPolicy]:
        known = (
            each
            for each in (*self.rules.values(), self.policy.default_policy)
            if isinstance(each, SparkPolicy)
        )
        return applying_to(self.resource.labels, known) if self.resource else []

    def resource_changed(self, before: Connect | None, via: Via) -> None:
        super().resource_changed(before, via)
        if self.resource is None:
            return
        status = self.resource.status
        if before is None and status.server.service_name and not status.run_number:
            # It may be Kubeflow's, which no watch shows.
            self.objects.doubt((Kind.SERVICE, status.server.service_name))
        if before and before.status.run_number != status.run_number and via is not Via.OWN_WRITE:
            self.objects.forget_reads()
        if status.run and status.run.driver_uid != self._last_pod_uid:
            self._last_pod_uid = status.run.driver_uid
            if not status.submission_id:
                # Kubeflow made the pod, and this with it.
                self.objects.doubt((Kind.CONFIG_MAP, f"{self.key.name}-conf"))

    def object_changed(self, item: Record | Quota | SparkPolicy, deleted: bool) -> None:
        if isinstance(item, Record):
            super().object_changed(item, deleted)
        elif deleted:
            self.rules.pop(item.uid, None)
        else:
            self.rules[item.uid] = item

    def absorb_plan(self, plan: Plan, now: float) -> None:
        super().absorb_plan(plan, now)
        # Status counts only the executors that exist.
        self.objects.departed_executors.clear()

    def store(self, status: ConnectStatus) -> Effect[None]:
        before = self.resource
        yield from super().store(status)
        self.status_written_at = self.now
        if before and before.status.state != status.state:
            self.log(f"The server is {status.state}")

    def noting_refusal(self, doing: str, basis: str, effect: Effect[None]) -> Effect[None]:
        try:
            yield from effect
        except RefusedError as error:
            last, message = self.refusals.get(doing), in_server_words(error.message)
            times = last.times + 1 if last and last.basis == basis else 1
            self.refusals[doing] = Refused(basis, error.severity, error.reason, message, self.now, times)
            if error.severity is not Severity.INVALID:
                self.report(Retry(error.reason, message))
        else:
            self.refusals.pop(doing, None)
        self.revision += 1
