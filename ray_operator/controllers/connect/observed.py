"""What a server's actor knows besides its run."""

from ray_operator.controllers.connect.builder import ServerBuilder
from ray_operator.core.effects import Fact
from ray_operator.core.observed import StatusStored, Via
from ray_operator.model.connect import Connect, server_name
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.status import RunStatus
from ray_operator.run.observed import ObservedRun
from ray_operator.spark.sizing import Sizing


class Prepared(Fact, frozen=True):
    """What the spec comes to under its policies."""

    # All that it was made from.
    basis: object
    sizing: Sizing
    service: Manifest
    grpc_port: int
    ui_port: int


class Activity(Fact, frozen=True):
    """What a server's own web UI has said of its work."""

    pod_uid: str
    read_at: float
    last_work: float
    problem: str = ""


class Access(Fact, frozen=True):
    """The version of the NetworkPolicy that was found right, and all that it was right for."""

    basis: object
    version: int


class WithoutToken(Fact, frozen=True):
    pod_uid: str


class InheritedListed(Fact, frozen=True):
    """The executors of a pod of Kubeflow's were listed, while that was wanted or after."""

    while_wanted: bool


class ObservedServer(ObservedRun):
    resource: Connect | None
    builder = ServerBuilder()
    never_gives_up = True

    prepared: Prepared | None = None
    activity: Activity | None = None
    access: Access | None = None
    without_token: WithoutToken | None = None
    inherited_listed: InheritedListed | None = None
    _last_pod_uid = ""

    def driver_name(self, status: RunStatus) -> str:
        return server_name(self.key.name)

    @property
    def recorded_run(self) -> tuple[str, str]:
        """Kubeflow's executors are known only by their owner, also once status has let go of that."""
        return self.resource.status.submission_id if self.resource else "", self._last_pod_uid

    def resource_changed(self, before: Connect | None, via: Via) -> None:
        super().resource_changed(before, via)
        if self.resource is None:
            return
        status = self.resource.status
        if before is None and status.server.service_name and not status.run_number:
            # It may be Kubeflow's, which no watch shows.
            self.objects.doubt((Kind.SERVICE, status.server.service_name))
        if status.run and status.run.driver_uid != self._last_pod_uid:
            self._last_pod_uid = status.run.driver_uid
            if not status.submission_id:
                # Kubeflow made the pod, and this with it.
                self.objects.doubt((Kind.CONFIG_MAP, f"{self.key.name}-conf"))

    def absorb_fact(self, fact: Fact) -> None:
        match fact:
            case Prepared():
                self.prepared = fact
            case Activity():
                self.activity = fact
            case Access():
                self.access = fact
            case WithoutToken():
                self.without_token = fact
            case InheritedListed():
                self.inherited_listed = fact
            case _:
                super().absorb_fact(fact)
        if isinstance(fact, StatusStored) and fact.before.status.state != fact.status.state:
            self.log(f"The server is {fact.status.state}")
