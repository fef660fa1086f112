"""Drops learnt memory that can no longer be admitted."""

from ray_operator.engine.effects import Effect
from ray_operator.kinds.application.api import Application
from ray_operator.kinds.application.observed import ObservedApplication
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.run import RunIdentity
from ray_operator.run.check.executors_fit import room_of
from ray_operator.run.check.preflight import obstacle
from ray_operator.run.facts import Note
from ray_operator.run.inputs import bare_inputs_of
from ray_operator.spark.submission import ROLES


class MemoryRefused(Note, frozen=True):
    """For this version of the application, what may stay of its learnt memory, and why no more."""

    version: int
    kept: dict[str, str]
    why: str


def check_memory(
    observed: ObservedApplication, application: Application, identity: RunIdentity
) -> Effect[bool]:
    """False if learnt sizes must go first: what we added must not be what fails the run."""
    learnt = application.learnt_memory
    if not learnt:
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
