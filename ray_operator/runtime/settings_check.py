"""Builds a sample job at start, so that a setting that would fail every job stops the operator instead."""

import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from msgspec import structs

from ray_operator.kinds.schedule.cron import parse_timetable
from ray_operator.kube.transport import Transport
from ray_operator.model.errors import ApiError, InvalidApplicationError, OperatorError
from ray_operator.model.kinds import POD_GROUPS, Kind, Manifest
from ray_operator.model.policy import memory_bytes
from ray_operator.model.run import RunIdentity
from ray_operator.model.spec.policy import Limits
from ray_operator.run.builder import default_options
from ray_operator.settings import Settings, bad_setting
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.invocation import with_submitter
from ray_operator.spark.manifests import SPARK_SUBMIT

# Added one at a time, to tell which is at fault. Each comes after those that it depends on.
_SHAPING = (
    *("gateway", "ingress_url_format", "ingress_class_name", "ingress_tls", "ingress_annotations"),
    *("default_batch_scheduler", "default_policy"),
)
_UID = "00000000-0000-4000-8000-000000000000"
_JOB = {"sparkVersion": "4.0.0", "image": "spark", "driver": {}, "executor": {}}
_SAMPLES: tuple[Manifest, ...] = (
    _JOB | {"type": "Scala", "mainClass": "Sample", "mainApplicationFile": "local:///sample.jar"},
    _JOB | {"type": "Python", "mainApplicationFile": "local:///sample.py"},
)
_TRIED_KINDS = (Kind.INGRESS, Kind.HTTP_ROUTE, *POD_GROUPS)
# These refusals come from one namespace's rules, or from what the sample lacks and a real job may have.
_NOT_OF_EVERY_JOB = re.compile(
    r"admission webhook|AdmissionPolicy|less than or equal to \S+ limit|Not found: |names no entry"
)
# Spark refuses a smaller heap.
_SMALLEST_POD = 450 << 20
_TIMEOUT = 5.0


async def try_settings(transport: Transport, settings: Settings) -> None:
    """Raises OperatorError. A dry run that times out or is forbidden counts as passed."""
    _check_this_machine(settings)
    if settings.default_policy:
        _check_limits(settings.default_policy.spec.limits)
    if settings.gateway and not await _is_served(transport, Kind.HTTP_ROUTE):
        raise bad_setting("gateway", _not_served(Kind.HTTP_ROUTE))
    namespace = next(iter(settings.namespaces), transport.connection.default_namespace)
    tried = replace(settings, **{name: getattr(Settings(), name) for name in _SHAPING})
    passed = plain = _objects(tried, namespace)
    for name in (each for each in _SHAPING if getattr(settings, each)):
        tried = replace(tried, **{name: getattr(settings, name)})
        try:
            objects = _objects(tried, namespace)
        except InvalidApplicationError as error:
            if _NOT_OF_EVERY_JOB.search(error.cause):
                continue
            raise bad_setting(name, str(error) if name == "default_policy" else error.cause) from None
        for manifest in (each for each in objects if each not in passed):
            refusal = await _refusal(transport, namespace, manifest)
            # A webhook may spoil every pod in this namespace, whatever our settings are.
            if refusal and not (
                manifest["kind"] == Kind.POD and await _refusal(transport, namespace, plain[0])
            ):
                raise bad_setting(name, f"no job could use it: {refusal}")
        passed = objects


def _check_this_machine(settings: Settings) -> None:
    if settings.may_run_spark_submit and not shutil.which(settings.spark_submit_path):
        raise bad_setting(
            "submitter" if settings.submitter == SPARK_SUBMIT else "allow_spark_submit",
            f"there is no program {settings.spark_submit_path}; use the image built as with-spark-submit",
        )
    folder = settings.spark_submit_files
    if settings.may_run_spark_submit and folder and not os.path.isdir(folder):
        raise bad_setting("spark_submit_files", f"there is no directory {folder}")
    # Only Area/City names are checked, since the C library also takes forms such as CET-1CEST.
    if re.fullmatch(r"[A-Za-z]+/[-+\w/]+", zone := settings.local_zone):
        try:
            parse_timetable("@daily", zone)
        except InvalidApplicationError:
            raise OperatorError(
                f"the variable TZ names no time zone, so schedules could not use it: {zone}"
            ) from None


def _check_limits(limits: Limits) -> None:
    if limits.images == []:
        raise bad_setting("default_policy", "limits.images allows no image")
    if limits.max_memory and memory_bytes(limits.max_memory) < _SMALLEST_POD:
        raise bad_setting("default_policy", "limits.maxMemory is less than the 450m that Spark needs")


def _objects(settings: Settings, namespace: str) -> list[Manifest]:
    """The objects of the first sample that can be built, with the driver first."""
    errors, policies = [], []
    if policy := settings.default_policy:
        # A limit that the sample exceeds may suit other jobs.
        policies.append(structs.replace(policy, spec=policy.spec.model_copy(update={"limits": Limits()})))
    for inputs in _sample_inputs(settings, namespace):
        try:
            options = with_submitter(inputs.options, default_options(policies))
            run = replace(inputs, options=options).under(policies).build()
        except InvalidApplicationError as error:
            errors.append(error)
            continue
        attached = (each.manifest for each in run.attachments if Kind.of(each.manifest) in _TRIED_KINDS)
        return [run.driver, *(probe.pod for probe in run.probes), *attached]
    raise errors[0]


def _sample_inputs(settings: Settings, namespace: str) -> Iterator[RunInputs]:
    identity = RunIdentity(namespace, "sample", _UID, 1, _UID, "0")
    defaults = settings.default_policy.spec.defaults if settings.default_policy else {}
    for submitter in dict.fromkeys((settings.submitter, *[SPARK_SUBMIT] * settings.may_run_spark_submit)):
        for sample in _SAMPLES:
            own: Manifest = {
                name: each for name, each in sample.items() if isinstance(each, dict) or name not in defaults
            }
            yield RunInputs(own, {}, identity, replace(settings, submitter=submitter))


async def _refusal(transport: Transport, namespace: str, manifest: Any) -> str:
    kind = Kind.of(manifest)
    params = {"dryRun": "All", "fieldValidation": "Ignore"}
    try:
        await transport.request("POST", kind.path(namespace), manifest, params=params, timeout=_TIMEOUT)
    except ApiError as error:
        if error.code == 404 and not await _is_served(transport, kind):
            return _not_served(kind)
        if error.code in (400, 422) and not _NOT_OF_EVERY_JOB.search(error.message):
            return error.message
    return ""


async def _is_served(transport: Transport, kind: Kind) -> bool:
    try:
        resources = await transport.request("GET", f"/apis/{kind.api_version}", timeout=_TIMEOUT)
    except ApiError as error:
        return error.code != 404
    return f'"{kind.plural}"'.encode() in resources


def _not_served(kind: Kind) -> str:
    return f"the cluster has no {kind.plural} of {kind.api_version}; install their CRD first"
