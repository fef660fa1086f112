"""Asks the API server what it would make of a run's pods. It knows every LimitRange, webhook and default."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from ray_operator.engine.effects import Call, Effect, Lane, Result, Verb, send, send_all
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.spec.field_names import FieldNames
from ray_operator.run.create.refusals import RefusedError, Severity, refused
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.manifests import RunManifests
from ray_operator.spark.pods.dry_run_errors import dropped_fields, pod_refusal, without_pod_name

# These answers say nothing about the pod.
_NO_VERDICT = ("ApiServerError", "OperatorForbidden")
_SHORTFALL = re.compile(r"exceeded quota: (\S+), requested: (\S+), used: \S+, limited: (\S+)")


class Shortfall(NamedTuple):
    """What a full quota said. It names only the resources that are short, as the quota spells them."""

    quota: str
    requested: dict[str, str]
    limited: dict[str, str]


class DryRun(NamedTuple):
    # As the API server would store it. If it was refused, as it was sent.
    pod: Manifest
    # REJECTED if waiting will not help. A quota is asked last, so QuotaExceeded means that all else is well.
    refusal: RefusedError | None = None
    shortfall: Shortfall | None = None

    @property
    def rejected(self) -> bool:
        return self.refusal is not None and self.refusal.severity is Severity.REJECTED


def dry_run(
    namespace: str,
    manifest: Manifest,
    lane: Lane = Lane.SUBMIT,
    *,
    strict: bool = False,
    metadata_only: bool = False,
) -> Call:
    params = {"dryRun": "All", "fieldValidation": "Strict" if strict else "Ignore"}
    body = msgspec.json.encode(manifest)
    return Call(Verb.CREATE, Kind.of(manifest), namespace, "", body, params, lane, metadata_only)


def check_probes(namespace: str, run: RunManifests) -> Effect[list[str]]:
    """Tries the run's strict probes. Returns a warning for each field that the API server will drop."""
    warnings = []
    for probe in (each for each in run.probes if each.strict):
        error = (yield from send(dry_run(namespace, probe.pod, strict=True, metadata_only=True))).error
        if error and (dropped := dropped_fields(probe, error.message)):
            warnings += dropped
            # Strict decoding comes before validation, and has kept it from running.
            error = (yield from send(dry_run(namespace, probe.pod, metadata_only=True))).error
        if error and error.code in (400, 422):
            cause = without_pod_name(probe.pod["metadata"]["name"], str(error))
            raise RefusedError(Severity.REJECTED, "Invalid", f"{probe.field}: {cause}")
        if error and error.passing:
            raise refused(error, f"cannot check {probe.field}")
    return warnings


def dry_run_pods(
    inputs: RunInputs, pods: Mapping[str, Manifest], lane: Lane = Lane.SUBMIT
) -> Effect[dict[str, DryRun]]:
    """By role, all at once. Raises RefusedError if the API server gives no verdict on one of them."""
    # The run that is to be replaced may still hold the real name.
    names = {role: f"dry-run-{role}-{inputs.identity.submission_id}" for role in pods}
    bodies = (pod | {"metadata": pod["metadata"] | {"name": names[role]}} for role, pod in pods.items())
    results = yield from send_all(tuple(dry_run(inputs.identity.namespace, body, lane) for body in bodies))
    return {
        role: _answer(role, names[role], pods[role], result, inputs.fields)
        for role, result in zip(pods, results, strict=True)
    }


def _answer(role: str, name: str, sent: Manifest, result: Result, fields: FieldNames) -> DryRun:
    if (error := result.error) is None:
        return DryRun(msgspec.json.decode(result.body))
    failure = refused(error, f"cannot check the {fields.driver if role == 'driver' else 'executors'}")
    if failure.reason in _NO_VERDICT:
        raise failure
    refusal = RefusedError(failure.severity, failure.reason, pod_refusal(role, name, error.message, fields))
    found = _SHORTFALL.search(error.message)
    shortfall = Shortfall(found[1], _amounts(found[2]), _amounts(found[3])) if found else None
    return DryRun(sent, refusal, shortfall)


def _amounts(text: str) -> dict[str, str]:
    return {name: amount for name, _, amount in (each.partition("=") for each in text.split(","))}
