"""A client that makes an application's seven writes and nothing else: no watch, no decision, no building.

Its objects are those that the operator builds, under a twin CRD and label prefixes that no operator watches.
"""

import re
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime

import msgspec

from benchmarks.cluster import Cluster
from ray_operator.kinds.registry import custom_resource_definitions
from ray_operator.model.kinds import GROUP, Kind, Manifest
from ray_operator.model.run import RunIdentity
from ray_operator.model.status import conditions
from ray_operator.model.status.fields import ApplicationState, Condition, Run, State, Status
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.manifests import BuildOptions, RunManifests

_TWIN_GROUP = "baseline.example.com"
_OUR_LABELS = re.compile(rb"(?<!sandbox\.)ray-operator\.dev/")
# Stand for what only the API server can say.
_APPLICATION_UID, _DRIVER_UID, _VERSION = (str(uuid.uuid4()) for _ in range(3))


def twin_crd() -> Manifest:
    crd = next(
        each for each in custom_resource_definitions() if each["spec"]["names"]["kind"] == Kind.APPLICATION
    )
    twin = msgspec.json.decode(_disguised(crd), type=Manifest)
    # Or kubectl might take `sparkapp` for this one.
    del twin["spec"]["names"]["shortNames"]
    return twin


def twin_path(namespace: str, name: str | None = None) -> str:
    return Kind.APPLICATION.path(namespace, name).replace(GROUP, _TWIN_GROUP)


@dataclass(frozen=True, slots=True)
class BareSubmission:
    """Encoded beforehand, so that the clock sees only the writes."""

    namespace: str
    name: str
    application: bytes
    driver: bytes
    status: bytes
    rest: list[tuple[Kind, bytes]]

    @classmethod
    def of(cls, application: Manifest) -> "BareSubmission":
        namespace, name = application["metadata"]["namespace"], application["metadata"]["name"]
        identity = RunIdentity(namespace, name, _APPLICATION_UID, 1, str(uuid.uuid4()), "0" * 20)
        run = RunInputs(application["spec"], {}, identity, BuildOptions()).build()
        owner = {"apiVersion": "v1", "kind": "Pod", "name": run.driver_info.pod_name, "uid": _DRIVER_UID}
        for manifest in (
            run.config_map,
            *(each.manifest for each in run.attachments if each.owned_by_driver),
        ):
            manifest["metadata"]["ownerReferences"] = [{**owner, "controller": True}]
        status = {
            "apiVersion": application["apiVersion"],
            "kind": application["kind"],
            "metadata": {"name": name, "resourceVersion": _VERSION},
            "status": _status(identity, run),
        }
        # The ConfigMap goes last, so the driver can start only after all seven.
        rest = [*(each.manifest for each in run.attachments), _event(identity), run.config_map]
        return cls(
            namespace,
            name,
            _disguised(application),
            _disguised(run.driver),
            _disguised(status),
            [(Kind(manifest["kind"]), _disguised(manifest)) for manifest in rest],
        )

    async def send(self, cluster: Cluster) -> None:
        created = await cluster.write("POST", twin_path(self.namespace), self.application)
        known = {_APPLICATION_UID: created.uid, _VERSION: created.resource_version}
        driver = await cluster.write("POST", Kind.POD.path(self.namespace), _filled(self.driver, known))
        known[_DRIVER_UID] = driver.uid
        await cluster.write(
            "PUT", twin_path(self.namespace, self.name) + "/status", _filled(self.status, known)
        )
        for kind, body in self.rest:
            await cluster.write("POST", kind.path(self.namespace), _filled(body, known))


def _disguised(manifest: Manifest) -> bytes:
    """The new prefixes are as long as the old, so no object changes its size."""
    encoded = msgspec.json.encode(manifest).replace(GROUP.encode(), _TWIN_GROUP.encode())
    return _OUR_LABELS.sub(b"bare.example.com/", encoded)


def _filled(body: bytes, known: dict[str, str]) -> bytes:
    for placeholder, value in known.items():
        body = body.replace(placeholder.encode(), value.encode())
    return body


def _status(identity: RunIdentity, run: RunManifests) -> Status:
    now = datetime.now(UTC).replace(microsecond=0)
    made = (*(each.manifest for each in run.attachments), run.config_map)
    return Status(
        application_state=ApplicationState(state=State.SUBMITTED),
        driver_info=run.driver_info,
        spark_application_id=run.spark_application_id,
        submission_id=identity.submission_id,
        last_submission_attempt_time=now,
        submission_attempts=1,
        execution_attempts=1,
        observed_generation=1,
        spec_hash=identity.spec_hash,
        run_number=1,
        run=Run(driver_uid=_DRIVER_UID, objects=tuple(f"{m['kind']}/{m['metadata']['name']}" for m in made)),
        conditions=tuple(
            Condition(type=each, status="True", reason=each, message="", last_transition_time=now)
            for each in (conditions.SUBMITTED, conditions.WAITING)
        ),
    )


def _event(identity: RunIdentity) -> Manifest:
    subject = {key: identity.owner_reference()[key] for key in ("apiVersion", "kind", "name", "uid")}
    now = datetime.now(UTC).replace(microsecond=0)
    return {
        "apiVersion": "v1",
        "kind": Kind.EVENT,
        "metadata": {"name": f"{identity.name}.submitted"},
        "involvedObject": {**subject, "namespace": identity.namespace},
        "type": "Normal",
        "reason": "SparkApplicationSubmitted",
        "message": f"Attempt 1 created {identity.name}-driver",
        "source": {"component": "bare-client"},
        "firstTimestamp": now,
        "lastTimestamp": now,
        "count": 1,
    }
