"""Where each of the demo's applications stands, read from the API server alone."""

import json
import math
from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import urlencode

from ray_operator import SparkApplication
from ray_operator.client.documents import Document
from ray_operator.model import labels
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.status.fields import State
from ray_operator.sandbox.client import KubeClient
from ray_operator.sandbox.simulator.behaviour import behaviour_of

_RETENTION_ANNOTATIONS = {labels.OURS + "keep-succeeded-driver", labels.OURS + "keep-failed-driver"}


@dataclass(slots=True)
class Progress:
    document: Document
    application: Manifest
    deleted: bool = False
    driver: Manifest | None = None
    executors: list[Manifest] = field(default_factory=list)
    services: int = 0

    @property
    def namespace(self) -> str:
        return str(self.application["metadata"]["namespace"])

    @property
    def name(self) -> str:
        return str(self.application["metadata"]["name"])

    @property
    def title(self) -> str:
        return self.name if self.namespace == "default" else f"{self.namespace}/{self.name}"

    @property
    def state(self) -> State:
        return State(self._status.get("applicationState", {}).get("state", ""))

    @property
    def error(self) -> str:
        """The headline that `list` shows, but not what it merely waits for."""
        if not self._status.get("applicationState", {}).get("errorMessage"):
            return ""
        return " ".join(SparkApplication(json.dumps(self.application).encode()).headline.split())

    @property
    def run_number(self) -> int:
        return int(self._status.get("runNumber", 0))

    @property
    def running_executors(self) -> int:
        return sum(pod["status"]["phase"] == "Running" for pod in self.executors)

    @property
    def failed(self) -> bool:
        if self.state is State.FAILED:
            return True
        return self._restarts_always and self._status.get("consecutiveFailures", 0) > 1

    @property
    def settled(self) -> bool:
        """Whether watching for longer would show nothing new."""
        if self.deleted:
            return True
        if self.state.final:
            kept = _RETENTION_ANNOTATIONS & self.application["metadata"].get("annotations", {}).keys()
            return not (self.executors or self.services or (self.driver and not kept))
        if self.state is State.SUSPENDED:
            return bool(self.application["spec"].get("suspend")) and not (self.driver or self.executors)
        if self.failed:
            return True
        if self.state is not State.RUNNING or not self.driver:
            return False
        behaviour = behaviour_of(self.driver["metadata"].get("annotations", {}), self.run_number, driver=True)
        repeats = self._restarts_always and self.run_number > 1 and behaviour.exit_code == 0
        return repeats or math.isinf(behaviour.run_time)

    @property
    def _restarts_always(self) -> bool:
        return bool(self.application["spec"].get("restartPolicy", {}).get("type") == "Always")

    @property
    def _status(self) -> Manifest:
        return self.application.get("status") or {}


def refresh(client: KubeClient, everyone: list[Progress]) -> None:
    applications = {each["metadata"]["uid"]: each for each in client.list(Kind.APPLICATION)}
    pods, services = (_by_application(client, kind) for kind in (Kind.POD, Kind.SERVICE))
    for progress in everyone:
        uid = progress.application["metadata"]["uid"]
        if uid in applications:
            progress.application = applications[uid]
        elif not progress.deleted:
            progress.deleted = True
            if not progress.state.final:
                progress.application = _last_version(client, progress)
        roles = [(pod["metadata"]["labels"].get(labels.SPARK_ROLE), pod) for pod in pods[uid]]
        progress.driver = next((pod for role, pod in roles if role == "driver"), None)
        progress.executors = [pod for role, pod in roles if role == "executor"]
        progress.services = len(services[uid])


def leftovers(client: KubeClient, kinds: list[Kind]) -> list[str]:
    """Everything that an application, a server or a driver caused, as Kind namespace/name."""
    return [
        f"{kind} {metadata['namespace']}/{metadata['name']}"
        for kind in kinds
        for metadata in (each["metadata"] for each in client.list(kind))
        if kind is Kind.APPLICATION
        or metadata.get("labels", {}).keys() & {labels.APP_UID, labels.CONNECT_UID, labels.SPARK_APP_ID}
        or any(owner["kind"] in (Kind.POD, Kind.APPLICATION) for owner in metadata.get("ownerReferences", ()))
    ]


def _by_application(client: KubeClient, kind: Kind) -> dict[str, list[Manifest]]:
    grouped = defaultdict(list)
    for each in client.list(kind, labels=labels.APP_UID):
        grouped[each["metadata"]["labels"][labels.APP_UID]].append(each)
    return grouped


def _last_version(client: KubeClient, progress: Progress) -> Manifest:
    """A short time to live can remove an application between two looks. History still has its verdict."""
    query = {
        "watch": "true",
        "timeoutSeconds": "1",
        "fieldSelector": f"metadata.name={progress.name}",
        "resourceVersion": progress.application["metadata"]["resourceVersion"],
    }
    _, content = client.send("GET", f"{Kind.APPLICATION.path(progress.namespace)}?{urlencode(query)}")
    events = (json.loads(line) for line in content.splitlines())
    return next((event["object"] for event in events if event.get("type") == "DELETED"), progress.application)
