"""A run whose objects real spark-submit creates. A scheduling gate holds its driver until it is recorded."""

from dataclasses import replace

import msgspec

from ray_operator.engine.effects import Call, Effect, Task, Verb, require, send
from ray_operator.model import labels
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind
from ray_operator.model.pods.records import Record
from ray_operator.model.run import RunIdentity
from ray_operator.model.tasks import SPARK_SUBMIT
from ray_operator.model.wire import decode_object
from ray_operator.run.check.dry_runs import dry_run
from ray_operator.run.create.refusals import refusing
from ray_operator.run.facts import MayExist
from ray_operator.run.observed import ObservedRun
from ray_operator.spark.manifests import Invocation, RunManifests
from ray_operator.spark.services.objects import IP_FAMILIES_KEY


def spark_submit(observed: ObservedRun, run: RunManifests, identity: RunIdentity) -> Effect[RunManifests]:
    """Returns the run with only what is left for us to create. Every failure is an ApiError."""
    name = Kind.POD, run.driver_info.pod_name
    invocation = yield from _with_ip_families(run, identity.namespace)
    # However spark-submit ends, it may have made the pod.
    yield MayExist(name)
    result = yield from send(Task(SPARK_SUBMIT, invocation))
    # Read first. If that fails too, the fault is the API server's, and costs the application no attempt.
    pod = yield from observed.read_object(name)
    result.unwrap()
    driver = observed.objects.get(name)
    if pod is None or driver is None or driver.submission_id != identity.submission_id:
        raise ApiError(422, f"it ended well, but there is no pod {name[1]} with this run's labels")
    for volume in msgspec.json.decode(pod.spec).get("volumes", ()):
        if "configMap" in volume:
            yield from _label(observed, volume["configMap"]["name"], driver, identity)
    return replace(
        run,
        attachments=tuple(each for each in run.attachments if not each.made_by_spark_submit),
        spark_application_id=driver.spark_application_id,
    )


def _with_ip_families(run: RunManifests, namespace: str) -> Effect[Invocation]:
    """Spark would ask for an IPv4 service on any cluster. A dry run of ours shows what the cluster gives."""
    assert run.invocation
    properties = dict(run.invocation.properties)
    for service in (each.manifest for each in run.attachments if each.made_by_spark_submit):
        if service["kind"] == Kind.SERVICE and IP_FAMILIES_KEY not in properties:
            spec = msgspec.json.decode((yield from require(dry_run(namespace, service))))["spec"]
            properties[IP_FAMILIES_KEY] = ",".join(spec["ipFamilies"])
    return replace(run.invocation, properties=properties)


def lift_gate(observed: ObservedRun, driver: Record) -> Effect[None]:
    if not driver.details.gated:
        return
    with refusing(f"cannot lift the scheduling gate of pod {driver.name}"):
        pod = yield from observed.read_object(driver.object_name)
        if pod is None or pod.metadata.uid != driver.uid:
            return
        # Others, such as Kueue, have gates in the same list.
        gates = msgspec.json.decode(pod.spec).get("schedulingGates", [])
        kept = [gate for gate in gates if gate["name"] != labels.SUBMISSION_GATE]
        if kept != gates:
            unchanged = {"resourceVersion": pod.metadata.resource_version}
            changes = {"metadata": unchanged, "spec": {"schedulingGates": kept}}
            yield from require(observed.patch(driver.object_name, changes))
            yield from observed.read_object(driver.object_name)


def _label(observed: ObservedRun, name: str, driver: Record, identity: RunIdentity) -> Effect[None]:
    """Spark cannot be told to label its ConfigMaps, and unlabelled they would escape our cleanup."""
    call = Call(Verb.GET, Kind.CONFIG_MAP, identity.namespace, name, metadata_only=True)
    # One of the user's may come later.
    if body := (yield from send(call)).unwrap_if_found():
        found = decode_object(body).metadata
        if any(owner.uid == driver.uid for owner in found.owner_references):
            metadata = {"uid": found.uid, "labels": identity.labels(), "annotations": identity.annotations()}
            yield from require(observed.patch((Kind.CONFIG_MAP, name), {"metadata": metadata}))
            yield from observed.read_object((Kind.CONFIG_MAP, name))
