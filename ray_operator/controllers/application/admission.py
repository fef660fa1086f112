"""Starts no driver whose executors never could, and drops learnt memory that cannot be admitted."""

from msgspec.structs import replace

from ray_operator.controllers.application.inputs import bare_inputs_of, learnt_memory
from ray_operator.controllers.application.observed import ObservedApplication
from ray_operator.controllers.application.progress import MemoryRefused
from ray_operator.controllers.application.step import ApplicationStep
from ray_operator.core.effects import Effect
from ray_operator.core.preflight import Room, obstacle, room_for
from ray_operator.core.refusals import Severity
from ray_operator.model.application import Application
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Internal
from ray_operator.model.memory import as_text
from ray_operator.model.policy import SparkPolicy
from ray_operator.model.run import RunIdentity
from ray_operator.model.status import Recovery, State
from ray_operator.spark.inputs import RunInputs
from ray_operator.spark.manifests import RunManifests
from ray_operator.spark.sizing import shape_of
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
    """Most executors differ from their driver only in size, and need a dry run only under a rule on size."""
    unwatched = Internal.QUEUE in observed.policy.disabled
    sizes_count = unwatched or any(not isinstance(each, SparkPolicy) for each in observed.rules.values())
    if any(not probe.strict for probe in run.probes) or (sizes_count and _differ_in_size(inputs)):
        yield from _check(inputs, _quotas_alone(observed, application), ("executor",))


def _differ_in_size(inputs: RunInputs) -> bool:
    driver, executor = (shape_of(inputs.sizing.pods[role]) for role in ROLES)
    return driver != executor


def _quotas_alone(observed: ObservedApplication, application: Application) -> Room:
    """A policy's caps keep a run in the queue. Nor does a quota that shrinks fail those who wait there."""
    ticket = application.status.queue
    return Room() if ticket and ticket.driver else room_of(observed, application)._replace(policies=())


def _check(inputs: RunInputs, room: Room, asked: tuple[str, ...]) -> Effect[None]:
    refusal = yield from obstacle(inputs, room, asked)
    # What only makes a run wait makes its driver wait too.
    if refusal and refusal.severity is Severity.REJECTED:
        raise refusal


def check_memory(
    observed: ObservedApplication, application: Application, identity: RunIdentity
) -> Effect[bool]:
    """False if learnt sizes must go first: what we added must not be what fails the run."""
    learnt = learnt_memory(application)
    if not learnt or "recovery" in observed.policy.unstored_fields:
        return True
    policies, room = observed.spark_policies, room_of(observed, application)
    bare = yield from bare_inputs_of(observed, application, identity, policies)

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
                yield MemoryRefused(application.version, fewer, why)
                return False
    # If even the spec's own sizes are refused, the learnt ones are not at fault.
    return True


def drop_memory(step: ApplicationStep) -> bool:
    """Stored before a driver is made, because whoever records or repairs the run builds it from status."""
    version, kept, why = step.observed.submission.less_memory or (0, {}, "")
    if version != step.application.version:
        return False
    dropped = {name: size for name, size in learnt_memory(step.application).items() if name not in kept}
    step.update(recovery=replace(step.status.recovery or Recovery(), memory=kept))
    step.announce("SparkApplicationMemoryDropped", f"Dropped {as_text(dropped)}: {why}", warning=True)
    if step.status.state is State.NEW:
        step.enter(State.SUBMITTED)
    return True
