"""Keeps a driver from starting whose executors never could, and drops learnt memory that cannot be admitted."""

from ray_operator.controllers.application.observed import ObservedApplication
from ray_operator.core.effects import Effect
from ray_operator.core.preflight import Room, obstacle, room_for
from ray_operator.core.refusals import Severity
from ray_operator.model.application import Application
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Internal
from ray_operator.model.policy import SparkPolicy
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.manifests import RunManifests
from ray_operator.spark.submission import ROLES


def room_of(observed: ObservedApplication, application: Application) -> Room:
    return room_for(observed.policy, observed.rules.values(), observed.spark_policies, application.options)


def check_fit(observed: ObservedApplication, application: Application, inputs: RunInputs) -> Effect[None]:
    """Before the run joins the queue. It takes no request."""
    room = _quotas_alone(observed, application)
    if room.quotas:
        yield from _check(inputs, room, ())


def check_executor(
    observed: ObservedApplication, application: Application, inputs: RunInputs, run: RunManifests
) -> Effect[None]:
    """Most executors differ from their driver only in size, and need no dry run unless a rule looks at that."""
    unwatched = Internal.QUEUE in observed.policy.disabled
    sizes_count = unwatched or any(not isinstance(each, SparkPolicy) for each in observed.rules.values())
    if sizes_count or any(not probe.strict for probe in run.probes):
        yield from _check(inputs, _quotas_alone(observed, application), ("executor",))


def _quotas_alone(observed: ObservedApplication, application: Application) -> Room:
    """A policy's caps keep a run in the queue. Nor does a quota that shrinks fail those who wait there."""
    ticket = application.status.queue
    return Room() if ticket and ticket.driver else room_of(observed, application)._replace(policies=())


def _check(inputs: RunInputs, room: Room, asked: tuple[str, ...]) -> Effect[None]:
    refusal = yield from obstacle(inputs, room, asked)
    # What only makes a run wait makes its driver wait too.
    if refusal and refusal.severity is Severity.REJECTED:
        raise refusal


def admissible_memory(
    observed: ObservedApplication, application: Application, bare: RunInputs, learnt: dict[str, str]
) -> Effect[tuple[dict[str, str], str]]:
    """What may stay of the learnt sizes, and why the rest may not. What we added must not fail the run."""
    policies, room = observed.spark_policies, room_of(observed, application)

    def against(memory: dict[str, str]) -> Effect[str]:
        try:
            refusal = yield from obstacle(bare.under(policies, memory), room, ROLES)
        except InvalidApplicationError as error:
            return str(error)
        return refusal.message if refusal else ""

    if why := (yield from against(learnt)):
        of_roles = [{e: size for e, size in learnt.items() if e.startswith(role)} for role in ROLES]
        for fewer in (*(each for each in of_roles if each and each != learnt), {}):
            if not (yield from against(fewer)):
                return fewer, why
    # If even the spec's own sizes are refused, the learnt ones are not at fault.
    return learnt, ""
