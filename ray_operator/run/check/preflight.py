"""Finds out whether a run could start, and creates nothing. Room that is only in use now is no obstacle."""

import uuid
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from ray_operator.engine.effects import Effect, Lane, send_all
from ray_operator.model.pods.records import name_of
from ray_operator.model.policy import SparkPolicy, applying_to
from ray_operator.model.quota import ONE, RUNNING, Quota, amount_text, caps_of, charge, chargeable_amounts
from ray_operator.model.spec.field_names import FieldNames
from ray_operator.model.workload import Workload
from ray_operator.run.builder import Builder, options_under, refusing_invalid
from ray_operator.run.check.dry_runs import DryRun, check_probes, dry_run, dry_run_pods
from ray_operator.run.create.refusals import RefusedError, Severity, refused
from ray_operator.run.settings import RunSettings
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.manifests import RunManifests
from ray_operator.spark.sizing import shape_of

# Always the same, so that a refusal that quotes a generated name reads the same each time.
_NO_SUBMISSION = str(uuid.UUID(int=0))
_AS_WRITTEN = Builder()


class Room(NamedTuple):
    """The most that a namespace could ever give to one run."""

    quotas: tuple[Quota, ...] = ()
    # Those whose queue has caps count.
    policies: tuple[SparkPolicy, ...] = ()
    # The run's min-executors.
    floor: int | None = None


def room_for(
    settings: RunSettings, rules: Iterable[object], policies: Sequence[SparkPolicy], resource: Workload
) -> Room:
    quotas = tuple(each for each in rules if isinstance(each, Quota))
    floor = settings.overridden(options_under(policies, resource))[0].min_executors
    return Room(quotas, tuple(policies) if settings.queueing else (), floor)


def check_run(
    settings: RunSettings, rules: Collection[object], resource: Workload, builder: Builder = _AS_WRITTEN
) -> Effect[RunManifests]:
    """Raises RefusedError unless the resource's next run could start once its last one is gone (G13)."""
    known = (each for each in (*rules, settings.default_policy) if isinstance(each, SparkPolicy))
    policies = applying_to(resource.labels, known)
    identity = resource.identity(resource.status.run_number + 1, _NO_SUBMISSION)
    bare = yield from builder.read_inputs(settings, resource, identity, policies)
    inputs = builder.under(resource, bare, policies)
    with refusing_invalid():
        run = inputs.build()
    yield from check_probes(identity.namespace, run)
    room = room_for(settings, rules, policies, resource)
    if refusal := (yield from obstacle(inputs, room, ("driver", "executor"), Lane.CHECKS)):
        raise refusal
    yield from _check_objects(identity.namespace, run)
    return run


def obstacle(
    inputs: RunInputs, room: Room, asked: Collection[str], lane: Lane = Lane.SUBMIT
) -> Effect[RefusedError | None]:
    """What keeps the run's pods out even of an idle namespace. The `asked` roles get a dry run."""
    answers = yield from try_pods(inputs, asked, lane)
    for role, answer in answers.items():
        if (refusal := answer.refusal) and refusal.reason != "QuotaExceeded":
            if role == "executor" and answer.rejected:
                return RefusedError(refusal.severity, "ExecutorsRefused", refusal.message)
            return refusal
    return misfit(answers, min(inputs.sizing.least_executors, room.floor or 1), room, inputs.fields)


def try_pods(inputs: RunInputs, asked: Collection[str], lane: Lane) -> Effect[dict[str, DryRun]]:
    """The driver, and an executor unless the run wants none. One that is not `asked` stays as built."""
    with refusing_invalid():
        pods = {"driver": inputs.sizing.pods["driver"]}
        if inputs.sizing.least_executors:
            pods["executor"] = inputs.executor_probe().pod
    tried = {role: pod for role, pod in pods.items() if role in asked}
    answers = yield from dry_run_pods(inputs, tried, lane)
    return {role: answers.get(role) or DryRun(pod) for role, pod in pods.items()}


def misfit(
    answers: Mapping[str, DryRun], executors: int, room: Room, fields: FieldNames
) -> RefusedError | None:
    """Its reason is ExecutorsRefused if the driver alone would fit."""
    caps = {f"quota {each.name}": each.hard for each in room.quotas}
    caps |= {str(each): caps_of(each) for each in room.policies}
    needs = {role: _needs(answer, room) for role, answer in answers.items()}
    needs["driver"] = {cap: amounts | {RUNNING: ONE} for cap, amounts in needs["driver"].items()}
    for answer in answers.values():
        # The refusal's figures are newer than a watch's, and are there even if quotas are not watched.
        if short := answer.shortfall:
            cap = f"quota {short.quota}"
            caps[cap] = caps.get(cap, {}) | chargeable_amounts(short.limited)
    for count in sorted({0, executors}):
        for cap, hard in caps.items():
            driver, executor = (needs.get(role, {}).get(cap, {}) for role in ("driver", "executor"))
            for resource, most in hard.items():
                if (needed := driver.get(resource, 0) + count * executor.get(resource, 0)) > most:
                    who = f"the {fields.driver}" + f" with {count} executor{'s' * (count > 1)}" * bool(count)
                    message = (
                        f"{who} needs {amount_text(needed)} of {resource}, "
                        f"and {cap} allows only {amount_text(most)} in all"
                    )
                    if count:
                        return RefusedError(Severity.REJECTED, "ExecutorsRefused", message)
                    return RefusedError(Severity.BLOCKED, "QuotaExceeded", message)
    return None


def _needs(answer: DryRun, room: Room) -> dict[str, dict[str, int]]:
    """By cap. A pod that a full quota refused lacks the namespace's defaults, but the refusal counts them."""
    shape = shape_of(answer.pod)
    amounts = dict(charge(shape))
    needs = {f"quota {each.name}": amounts for each in room.quotas if each.covers(shape)}
    needs |= {str(each): amounts for each in room.policies}
    if short := answer.shortfall:
        needs[f"quota {short.quota}"] = amounts | chargeable_amounts(short.requested)
    return needs


def _check_objects(namespace: str, run: RunManifests) -> Effect[None]:
    manifests = [*(each.manifest for each in run.attachments if each.required), run.config_map]
    calls = tuple(dry_run(namespace, each, Lane.CHECKS, metadata_only=True) for each in manifests)
    for manifest, result in zip(manifests, (yield from send_all(calls)), strict=True):
        # The run that is to be replaced may hold the name, or the room.
        if result.error and result.error.code != 409:
            refusal = refused(result.error, f"cannot create its {name_of(manifest)[0].lower()}")
            if refusal.reason != "QuotaExceeded":
                raise refusal
