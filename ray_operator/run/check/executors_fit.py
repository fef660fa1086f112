"""Starts no driver whose executors never could."""

from ray_operator.engine.effects import Effect
from ray_operator.model.policy import SparkPolicy
from ray_operator.model.workload import Workload
from ray_operator.run.check.preflight import Room, obstacle, room_for
from ray_operator.run.create.refusals import Severity
from ray_operator.run.observed import ObservedRun
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.manifests import RunManifests
from ray_operator.spark.sizing import shape_of
from ray_operator.spark.submission import ROLES


def room_of(observed: ObservedRun, resource: Workload) -> Room:
    return room_for(observed.settings, observed.rules.values(), observed.spark_policies, resource.options)


def check_fit(observed: ObservedRun, resource: Workload, inputs: RunInputs) -> Effect[None]:
    """Before the run joins the queue. It takes no request."""
    room = _quotas_alone(observed, resource)
    if room.quotas:
        yield from _check(inputs, room, ())


def check_executor(
    observed: ObservedRun, resource: Workload, inputs: RunInputs, run: RunManifests
) -> Effect[None]:
    """Most executors differ from their driver only in size, and need a dry run only under a rule on size."""
    unwatched = not observed.settings.queueing
    sizes_count = unwatched or any(not isinstance(each, SparkPolicy) for each in observed.rules.values())
    if any(not probe.strict for probe in run.probes) or (sizes_count and _differ_in_size(inputs)):
        yield from _check(inputs, _quotas_alone(observed, resource), ("executor",))


def _differ_in_size(inputs: RunInputs) -> bool:
    driver, executor = (shape_of(inputs.sizing.pods[role]) for role in ROLES)
    return driver != executor


def _quotas_alone(observed: ObservedRun, resource: Workload) -> Room:
    """Caps of policies only make a run wait. A run that is already queued is not failed by a quota."""
    ticket = resource.status.queue
    return Room() if ticket and ticket.driver else room_of(observed, resource)._replace(policies=())


def _check(inputs: RunInputs, room: Room, asked: tuple[str, ...]) -> Effect[None]:
    refusal = yield from obstacle(inputs, room, asked)
    # What only makes a run wait makes its driver wait too.
    if refusal and refusal.severity is Severity.REJECTED:
        raise refusal
