"""The restart policy and the time to live that policies give an application. Status keeps them."""

from collections.abc import Sequence

import msgspec
from msgspec import structs

from ray_operator.kinds.application.api import Application, Control, control_from
from ray_operator.model.policy import SparkPolicy
from ray_operator.model.status.fields import AppliedPolicies
from ray_operator.spark.policy.layers import layered

_TIME_TO_LIVE = "timeToLiveSeconds"


def with_control(
    applied: AppliedPolicies, application: Application, policies: Sequence[SparkPolicy]
) -> AppliedPolicies:
    given = msgspec.json.decode(application.spec)
    control = control_from(layered(given, policies)[0])
    # The user may edit the time to live afterwards, which is no part of the run.
    by_default = layered({}, policies)[0].get(_TIME_TO_LIVE)
    forced = any(_TIME_TO_LIVE in each.spec.overrides for each in policies)
    return structs.replace(
        applied,
        restart_policy=None
        if control.restart_policy == application.control.restart_policy
        else control.restart_policy,
        default_time_to_live_seconds=None if forced else by_default,
        time_to_live_seconds=by_default if forced else None,
    )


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
