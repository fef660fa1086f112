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
from ray_operator.model.printable import one_line
from ray_operator.model.status.fields import State
from ray_operator.sandbox.client import KubeClient
from ray_operator.sandbox.simulator.behaviour import behaviour_of

_RETENTION_ANNOTATIONS = {labels.OURS + "keep-succeeded-driver", labels.OURS + "keep-failed-driver"}


@dataclass(slots=True)
class Progress:
    document: Document
    application: SparkApplication
    deleted: bool = False
    driver: Manifest | None = None
    executors: list[Manifest] = field(default_factory=list)
    services: int = 0

    @property
    def title(self) -> str:
        return str(self.application).removeprefix("default/")

    @property
    def error(self) -> str:
        """The headline that `list` shows, but not what it merely waits for."""
        return self.application.status.application_state.error_message and one_line(self.application.headline)

    @property
    def is_working(self) -> bool:
        phases = (pod["status"]["phase"] for pod in self.executors)
        return self.application.state is State.RUNNING and "Running" in phases

    @property
    def failed(self) -> bool:
        status = self.application.status
        return status.state is State.FAILED or (self._restarts_always and status.consecutive_failures > 1)

    @property
    def settled(self) -> bool:
        """Whether watching for longer would show nothing new."""
        status, manifest = self.application.status, self.application.manifest
        if self.deleted:
            return True
        if status.state.final:
            kept = _RETENTION_ANNOTATIONS & manifest["metadata"].get("annotations", {}).keys()
            return not (self.executors or self.services or (self.driver and not kept))
        if status.state is State.SUSPENDED:
            return bool(manifest["spec"].get("suspend")) and not (self.driver or self.executors)
        if self.failed or status.state is not State.RUNNING or not self.driver:
            return self.failed
        steering = self.driver["metadata"].get("annotations", {})
        behaviour = behaviour_of(steering, status.run_number, driver=True)
        repeats = self._restarts_always and status.run_number > 1 and behaviour.exit_code == 0
        return repeats or math.isinf(behaviour.run_time)

    @property
    def _restarts_always(self) -> bool:
        return bool(self.application.manifest["spec"].get("restartPolicy", {}).get("type") == "Always")


def application_of(manifest: Manifest) -> SparkApplication:
    return SparkApplication(json.dumps(manifest).encode())


def refresh(client: KubeClient, everyone: list[Progress]) -> None:
    applications = {each["metadata"]["uid"]: each for each in client.list(Kind.APPLICATION)}
    pods, services = (_by_application(client, kind) for kind in (Kind.POD, Kind.SERVICE))
    for progress in everyone:
        uid = progress.application.uid
        if uid in applications:
            progress.application = application_of(applications[uid])
        elif not progress.deleted:
            progress.deleted = True
            if not progress.application.state.final:
                progress.application = _last_version(client, progress.application)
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


def _last_version(client: KubeClient, seen: SparkApplication) -> SparkApplication:
    """A short time to live can remove an application between two looks. History still has its verdict."""
    query = {
        "watch": "true",
        "timeoutSeconds": "1",
        "fieldSelector": f"metadata.name={seen.name}",
        "resourceVersion": seen.manifest["metadata"]["resourceVersion"],
    }
    _, content = client.send("GET", f"{Kind.APPLICATION.path(seen.namespace)}?{urlencode(query)}")
    events = (json.loads(line) for line in content.splitlines())
    return next((application_of(each["object"]) for each in events if each.get("type") == "DELETED"), seen)
