"""Gathers what defines a run. Policies act when it starts, and status then keeps what they gave it."""

from collections.abc import Sequence
from contextlib import suppress

from ray_operator.engine.effects import Effect
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.policy import SparkPolicy
from ray_operator.model.run import RunIdentity
from ray_operator.model.workload import Workload
from ray_operator.run.check.service_account import with_account
from ray_operator.run.create.refusals import RefusedError, Severity
from ray_operator.run.observed import ObservedRun
from ray_operator.spark.inputs import RunInputs, digest_of


def inputs_of(
    observed: ObservedRun, resource: Workload, identity: RunIdentity, policies: Sequence[SparkPolicy]
) -> Effect[RunInputs]:
    """Raises RefusedError."""
    bare = yield from bare_inputs_of(observed, resource, identity, policies)
    if learnt := resource.learnt_memory:
        # A limit may have been lowered since, and what we added must not be what fails the run.
        with suppress(InvalidApplicationError):
            return (yield from with_account(bare.under(policies, learnt)))
    return (yield from with_account(observed.builder.under(resource, bare, policies)))


def bare_inputs_of(
    observed: ObservedRun, resource: Workload, identity: RunIdentity, policies: Sequence[SparkPolicy]
) -> Effect[RunInputs]:
    """Before the policies' layers. Raises RefusedError."""
    if resource.edited and identity.number <= resource.status.run_number:
        raise RefusedError(Severity.INVALID, "Invalid", "the spec has been edited since the run began")
    return (yield from observed.builder.read_inputs(observed.settings, resource, identity, policies))


def policies_of_run(observed: ObservedRun, resource: Workload) -> list[SparkPolicy] | None:
    """Those that the recorded run was built under, or None if they have changed since."""
    applied, policies = resource.status.policies, observed.spark_policies
    if applied is None:
        return []
    return policies if applied.digest == digest_of(policies) else None
