"""One decision about a server: however its run ends, another follows."""

from msgspec.structs import asdict

from ray_operator.controllers.connect.observed import ObservedServer, Prepared
from ray_operator.core.tickets import only_age
from ray_operator.model.connect import PORT, TOKEN, Connect, ConnectStatus, ServerFailure
from ray_operator.model.reasons import Reason
from ray_operator.model.records import Record
from ray_operator.run.logs import logged_failure
from ray_operator.run.service import is_service
from ray_operator.run.step import RunStep, Verdict
from ray_operator.run.verdicts import fail
from ray_operator.spark.manifests import RunManifests

PREPARE = "prepare"
STAYS = "; the running server stays as it is"
_MOST_WARNINGS = 10


class ServerStep(RunStep):
    resource: Connect
    observed: ObservedServer
    status: ConnectStatus

    @property
    def basis(self) -> object:
        resource, policies = self.resource, [each.digest for each in self.observed.spark_policies]
        # With the run's number, since each pod reads its defaults anew.
        return resource.spec, resource.labels, resource.options, policies, resource.status.run_number

    @property
    def prepared(self) -> Prepared | None:
        last = self.observed.prepared
        return last if last and last.basis == self.basis else None

    @property
    def is_running(self) -> bool:
        return (pod := self.driver()) is not None and pod.phase == "Running"

    def outlives_runs(self, record: Record) -> bool:
        return is_service(record)

    def record(self, run: RunManifests) -> None:
        self.note_pod(self.options.get(TOKEN, ""), "SparkConnectStarting")
        for warning in run.warnings[:_MOST_WARNINGS]:
            self.warn("Warning", warning)

    def note_pod(self, token: str, event: str) -> None:
        self.update(
            grpc_port=self.prepared.grpc_port if self.prepared else PORT,
            token_secret=token[:512],
            policy_names=self.status.policies.names if self.status.policies else (),
        )
        self.announce(event, f"The server is pod {self.driver_name[1]}")

    def succeeded(self, driver: Record) -> None:
        fail(self, Reason.DRIVER_ERROR, "server exited with code 0")

    def failed(self, verdict: Verdict) -> None:
        logged = logged_failure(self) if self.status.run else None
        self.update(
            last_failure=ServerFailure(
                **asdict(logged) if logged else {"run_number": self.status.run_number},
                time=self.timestamp,
                message=verdict.message,
                cause=verdict.reason.value,
                shortage=verdict.shortage,
            )
        )
        next_step = "The server will be replaced" if self.status.run else "The server will be tried again"
        self.warn("ServerLost", f"{next_step}: {verdict.message}")
        self.forget_run()
        self.waiting = None

    def not_started(self, verdict: Verdict, final: bool, recorded: bool) -> None:
        self.failed(verdict)
        self.update(queue=self.status.queue and only_age(self.status.queue))

    def start_over(self) -> None:
        self.forget_run()
