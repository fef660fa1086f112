"""Gathers what defines a run. Policies act when it starts, and status then keeps what they gave it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import msgspec
from msgspec import structs

from ray_operator.controllers.application.observed import ObservedApplication
from ray_operator.core.accounts import with_account
from ray_operator.core.creation import default_options, invalid
from ray_operator.core.effects import Effect
from ray_operator.core.preflight import bare_inputs
from ray_operator.core.refusals import RefusedError, Severity
from ray_operator.model import memory
from ray_operator.model.application import Application, Control, control_from
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.policy import SparkPolicy
from ray_operator.model.run import RunIdentity
from ray_operator.model.spec.parse import field_path
from ray_operator.model.status import AppliedPolicies
from ray_operator.spark.demands import Path
from ray_operator.spark.inputs import RunInputs, digest_of
from ray_operator.spark.invocation import with_submitter
from ray_operator.spark.layers import layered

MOST_FIELDS = 50
_TIME_TO_LIVE = "timeToLiveSeconds"


def inputs_of(
    observed: ObservedApplication,
    application: Application,
    identity: RunIdentity,
    policies: Sequence[SparkPolicy],
) -> Effect[RunInputs]:
    """Raises RefusedError."""
    bare = yield from bare_inputs_of(observed, application, identity, policies)
    if learnt := learnt_memory(application):
        # A limit may have been lowered since, and what we added must not be what fails the run.
        with suppress(InvalidApplicationError):
            return (yield from with_account(bare.under(policies, learnt)))
    try:
        return (yield from with_account(bare.under(policies)))
    except InvalidApplicationError as error:
        raise invalid(error) from None


def learnt_memory(application: Application) -> dict[str, str]:
    status = application.status
    if application.edited:
        return {}
    if status.recovery or status.run_number:
        return memory.from_text(memory.as_text(status.recovery.memory)) if status.recovery else {}
    return memory.from_text(application.options.get(memory.OPTION, ""))


def bare_inputs_of(
    observed: ObservedApplication,
    application: Application,
    identity: RunIdentity,
    policies: Sequence[SparkPolicy],
) -> Effect[RunInputs]:
    """Before the policies' layers. Raises RefusedError."""
    if application.edited and identity.number <= application.status.run_number:
        raise RefusedError(Severity.INVALID, "Invalid", "the spec has been edited since the run began")
    return (yield from bare_inputs(observed.policy, application, identity, policies))


def plain_inputs(observed: ObservedApplication, application: Application, identity: RunIdentity) -> RunInputs:
    """For a run with no policies and no defaults, which takes no request."""
    inputs = RunInputs(
        msgspec.json.decode(application.spec), application.labels, identity, observed.policy.build
    )
    inputs = replace(inputs, options=with_submitter(inputs.options, application.options))
    return inputs.under((), learnt_memory(application))


def policies_of_run(observed: ObservedApplication, application: Application) -> list[SparkPolicy] | None:
    """Those that the recorded run was built under, or None if they have changed since."""
    applied, policies = application.status.policies, observed.spark_policies
    if applied is None:
        return policies if "policies" in observed.policy.unstored_fields else []
    return policies if applied.digest == digest_of(policies) else None


def applied(
    application: Application, policies: Sequence[SparkPolicy], origins: dict[Path, str] | None = None
) -> AppliedPolicies | None:
    """Only a run that was built has `origins`. In any other, no field applied."""
    if not policies:
        return None
    given = msgspec.json.decode(application.spec)
    control = control_from(layered(given, policies)[0])
    # The user may edit the time to live afterwards, which is no part of the run.
    by_default = layered({}, policies)[0].get(_TIME_TO_LIVE)
    forced = any(_TIME_TO_LIVE in each.spec.overrides for each in policies)
    return AppliedPolicies(
        names=tuple(each.key.name for each in policies),
        digest=digest_of(policies),
        fields={field_path(*path): origin for path, origin in [*(origins or {}).items()][:MOST_FIELDS]},
        options=default_options(policies),
        restart_policy=None
        if control.restart_policy == application.control.restart_policy
        else control.restart_policy,
        default_time_to_live_seconds=None if forced else by_default,
        time_to_live_seconds=by_default if forced else None,
    )


def options_of(observed: ObservedApplication, application: Application) -> dict[str, str]:
    status = application.status
    if status.submission_id and "policies" not in observed.policy.unstored_fields:
        defaults = status.policies.options if status.policies else {}
    else:
        defaults = default_options(observed.spark_policies)
    return defaults | application.options if defaults else application.options


def control_under(application: Application) -> Control:
    control, given = application.control, application.status.policies
    if given is None:
        return control
    times = given.time_to_live_seconds, control.time_to_live_seconds, given.default_time_to_live_seconds
    return structs.replace(
        control,
        restart_policy=given.restart_policy or control.restart_policy,
        time_to_live_seconds=next((each for each in times if each is not None), None),
    )
