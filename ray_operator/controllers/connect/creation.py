"""The effects that make a server's objects. What goes wrong becomes a refusal, for the next decision."""

import uuid
from collections.abc import Sequence
from dataclasses import replace

import msgspec

from ray_operator.controllers.connect.observed import ObservedServer, Prepared
from ray_operator.controllers.connect.step import ServerStep
from ray_operator.core.accounts import with_account
from ray_operator.core.creation import check_probe, invalid, owned_by, read_defaults
from ray_operator.core.effects import Effect, Lane, Outcome, send
from ray_operator.core.messages import Event
from ray_operator.core.refusals import RefusedError, Severity, name_taken, refused
from ray_operator.core.tickets import sized
from ray_operator.model import labels
from ray_operator.model.connect import TOKEN, Connect
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Internal, Kind, Manifest
from ray_operator.model.policy import SparkPolicy
from ray_operator.model.records import ObjectName, Record, name_of
from ray_operator.model.run import RunIdentity
from ray_operator.model.spec.parse import checked_copy
from ray_operator.model.ticket import Ticket
from ray_operator.spark.connect import application_spec, grpc_port, in_server_words, require_token
from ray_operator.spark.connect_service import server_service, service_patch
from ray_operator.spark.driver import ui_port
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.manifests import BUILT_IN, BuildOptions
from ray_operator.spark.names import GeneratedNames


def identity_of(resource: Connect, number: int = 0, submission_id: str = "") -> RunIdentity:
    return RunIdentity(*resource.key, number, submission_id, resource.spec_hash, Kind.CONNECT)


def inputs_of(
    resource: Connect,
    token: str | None,
    policies: Sequence[SparkPolicy],
    options: BuildOptions,
    defaults: str,
) -> tuple[RunInputs, Manifest]:
    """With the service. Raises InvalidApplicationError, in an application's words."""
    given, identity = checked_copy(msgspec.json.decode(resource.spec)), identity_of(resource)
    spec = application_spec(resource.key.name, given, token)
    # Real spark-submit refuses a server in cluster mode. The service is the way to its UI.
    options = replace(
        options, submitter=BUILT_IN, enable_ui_service=False, can_resize=False, default_batch_scheduler=""
    )
    inputs = RunInputs(spec, resource.labels, identity, options, defaults).under(policies)
    run = inputs.build()
    if token is not None:
        require_token(run.driver, inputs.sizing.conf, token)
    return inputs, server_service(identity, given.get("server", {}).get("service", {}), inputs.sizing.conf)


def prepare(step: ServerStep) -> Effect[None]:
    observed, resource = step.observed, step.resource
    defaults = yield from read_defaults(resource.key.namespace, {}, step.policies)
    try:
        inputs, service = inputs_of(
            resource, step.options.get(TOKEN), step.policies, step.policy.build, defaults
        )
    except InvalidApplicationError as error:
        raise invalid(error) from None
    ticket = None
    if step.caps or (step.status.queue and Internal.QUEUE not in step.policy.disabled):
        blank = Ticket(since=step.timestamp, order=resource.version, permanent=True)
        ticket = sized(blank, inputs, step.policy.min_executors, step.caps)
    conf = inputs.sizing.conf
    observed.prepared = Prepared(step.basis, inputs, service, grpc_port(conf), ui_port(conf), ticket)


def apply_service(observed: ObservedServer, wanted: Manifest) -> Effect[None]:
    name = name_of(wanted)
    if not (yield from _is_current(observed)):
        return
    if (stored := (yield from observed.read_object(name))) is None:
        yield from create(observed, wanted)
    elif observed.objects.get(name) is None:
        raise name_taken(name, stored)
    else:
        if error := (yield from send(observed.patch(name, service_patch(wanted, stored)))).error:
            raise refused(error, f"cannot change service {name[1]}")
        yield from observed.read_object(name)
    known = observed.objects.get(name)
    if known and known.details.spec_hash != wanted["metadata"]["annotations"][labels.SPEC_HASH_ANNOTATION]:
        raise _rewritten(name)


def create_server(
    observed: ObservedServer, resource: Connect, inputs: RunInputs, number: int
) -> Effect[None]:
    """The pod cannot start yet: it mounts a ConfigMap that is made once status records the pod."""
    if not (yield from _is_current(observed)):
        return
    identity = identity_of(resource, number, str(uuid.uuid4()))
    run = (yield from with_account(replace(inputs, identity=identity))).build()
    warnings = list(run.warnings)
    for probe in run.probes:
        warnings += yield from check_probe(identity.namespace, probe)
    name = name_of(run.driver)
    if not (yield from create(observed, run.driver, Lane.SUBMIT)) or not (pod := observed.objects.get(name)):
        return
    if (pod.run_number, pod.submission_id, pod.owner) != (number, identity.submission_id, identity.uid):
        raise _rewritten(name)
    observed.built = pod.uid, run
    for warning in warnings[:10]:
        observed.report(Event("SparkConnectWarning", in_server_words(warning), warning=True))


def config_map_of(resource: Connect, pod: Record) -> ObjectName:
    return Kind.CONFIG_MAP, GeneratedNames.of(
        identity_of(resource, pod.run_number, pod.submission_id)
    ).config_map


def release(observed: ObservedServer, pod: Record, config_map: ObjectName) -> Effect[None]:
    if observed.built and observed.built[0] == pod.uid:
        run = observed.built[1]
        for each in run.attachments:
            try:
                yield from create(observed, owned_by(pod, each.manifest))
            except RefusedError as error:
                if each.required or error.severity is Severity.PASSING:
                    raise
                observed.report(Event("OptionalObjectMissing", error.message, warning=True))
        yield from create(observed, owned_by(pod, run.config_map))
        observed.built = None
    elif not (yield from observed.read_object(config_map)):
        # Another actor built it, perhaps under other policies. A new pod is the sure way to a matching pair.
        observed.cannot_start = pod.uid


def label_inherited(observed: ObservedServer, resource: Connect, pod: Record) -> Effect[None]:
    """Puts Kubeflow's pod in our watch, and restarts nothing."""
    metadata = {"uid": pod.uid, "labels": identity_of(resource).resource_labels()}
    result = yield from send(observed.patch(pod.object_name, {"metadata": metadata}))
    if result.outcome not in (Outcome.GONE, Outcome.CONFLICT):
        result.unwrap()
    yield from observed.read_object(pod.object_name)


def _is_current(observed: ObservedServer) -> Effect[bool]:
    """If the watch is late with the resource's deletion, the collector would undo each create at once."""
    before = observed.resource
    yield from observed.read()
    return observed.resource == before


def create(observed: ObservedServer, manifest: Manifest, lane: Lane = Lane.STATUS) -> Effect[bool]:
    """False if one of ours is there already."""
    name = name_of(manifest)
    if (error := (yield from send(observed.create(manifest, lane))).error) is None:
        return True
    if not (error.code == 409 and "already exists" in error.message):
        raise refused(error, f"cannot create {name[0].lower()} {name[1]}")
    holder = yield from observed.read_object(name)
    if observed.objects.get(name) is None:
        raise name_taken(name, holder)
    return False


def _rewritten(name: ObjectName) -> RefusedError:
    message = (
        f"an admission webhook replaces the metadata of {name[0].lower()} {name[1]}; it must only add to it"
    )
    return RefusedError(Severity.BLOCKED, "PodRewritten", message)
