"""What every kind that starts Spark's pods does on the way: reading its inputs, and dry runs."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from ray_operator.core.effects import Call, Effect, Lane, Verb, send
from ray_operator.core.refusals import RefusedError, Severity, refused
from ray_operator.model.application import control_from
from ray_operator.model.errors import ApiError, InvalidApplicationError, OverLimitError
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.policy import SparkPolicy, lowest_first
from ray_operator.model.records import Record
from ray_operator.spark import spark_config_map
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.layers import layered
from ray_operator.spark.manifests import Probe
from ray_operator.spark.names import is_dns_subdomain
from ray_operator.spark.refusals import dropped_fields, executor_refusal

# Long enough for a JVM to start and ask for executors.
EXECUTORS_DUE_AFTER = 20.0
REFUSAL_HOLDS_FOR = 60.0
# These answers say nothing about the pod.
_NO_VERDICT = ("ApiServerError", "OperatorForbidden")


def default_options(policies: Sequence[SparkPolicy]) -> dict[str, str]:
    return {name: value for each in lowest_first(policies) for name, value in each.spec.options.items()}


def read_defaults(namespace: str, spec: Manifest, policies: Sequence[SparkPolicy]) -> Effect[str]:
    """The spark-defaults.conf of the sparkConfigMap that the spec or a policy names. Raises RefusedError."""
    for policy in policies:
        if policy.problem:
            raise RefusedError(Severity.BLOCKED, "PolicyInvalid", f"{policy} is invalid: {policy.problem}")
    name = control_from(layered(spec, policies)[0] if policies else spec).spark_config_map
    if not is_dns_subdomain(name):
        return ""
    result = yield from send(Call(Verb.GET, Kind.CONFIG_MAP, namespace, name, lane=Lane.SUBMIT))
    if result.error and result.error.code == 404:
        message = f"spec.sparkConfigMap: waiting for configmap {name} to exist"
        raise RefusedError(Severity.BLOCKED, "ConfigMapMissing", message)
    if result.error:
        raise refused(result.error, f"spec.sparkConfigMap: cannot read configmap {name}")
    return str(msgspec.json.decode(result.body).get("data", {}).get(spark_config_map.DEFAULTS_FILE, ""))


def invalid(error: InvalidApplicationError) -> RefusedError:
    if error.field.startswith(f"spec.{spark_config_map.FIELD}["):
        # An edit of the ConfigMap mends this, and would not rerun a failed application.
        return RefusedError(Severity.BLOCKED, "ConfigMapInvalid", str(error))
    reason = "OverLimit" if isinstance(error, OverLimitError) else "Invalid"
    return RefusedError(Severity.INVALID, reason, str(error))


def dry_run(namespace: str, probe: Probe, lane: Lane = Lane.SUBMIT) -> Effect[ApiError | None]:
    params = {"dryRun": "All", "fieldValidation": "Strict" if probe.strict else "Ignore"}
    body = msgspec.json.encode(probe.pod)
    result = yield from send(Call(Verb.CREATE, Kind.POD, namespace, "", body, params, lane, True))
    return result.error


def check_probe(namespace: str, probe: Probe) -> Effect[list[str]]:
    """Returns a warning for each field that the API server will drop."""
    error = yield from dry_run(namespace, probe)
    if dropped := dropped_fields(probe, error.message) if error else []:
        # Strict decoding comes before validation, and has kept it from running.
        error = yield from dry_run(namespace, replace(probe, strict=False))
    if error and error.code in (400, 422):
        raise RefusedError(Severity.REJECTED, "Invalid", f"{probe.field}: {error}")
    if error and error.passing:
        raise refused(error, f"cannot check {probe.field}")
    return dropped


def refusal_of_executors(inputs: RunInputs) -> Effect[str]:
    """What the API server would say against one, if anything. Raises RefusedError if it gives no verdict."""
    identity = inputs.identity
    try:
        probe = inputs.executor_probe()
    except InvalidApplicationError:
        return ""
    if (error := (yield from dry_run(identity.namespace, probe, Lane.CHECKS))) is None:
        return ""
    if (failure := refused(error, "cannot check the executors")).reason in _NO_VERDICT:
        raise failure
    return executor_refusal(probe, error.message)


def owned_by(driver: Record, manifest: Manifest) -> Manifest:
    owner = {"apiVersion": "v1", "kind": "Pod", "name": driver.name, "uid": driver.uid, "controller": True}
    return {**manifest, "metadata": {**manifest["metadata"], "ownerReferences": [owner]}}
