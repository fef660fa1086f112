"""The declaration of ScheduledSparkApplication."""

from functools import partial

from ray_operator.controllers.schedule.decide import decide
from ray_operator.controllers.schedule.observed import ObservedSchedule
from ray_operator.core.controller import Controller, Permission, Source
from ray_operator.core.policy import Policy
from ray_operator.core.sources import rule_sources
from ray_operator.model.keys import key_of
from ray_operator.model.kinds import Kind
from ray_operator.model.managers import is_ours
from ray_operator.model.schedule import owning_schedule, run_from, schedule_from


def controller(policy: Policy) -> Controller:
    return Controller(
        Kind.SCHEDULE,
        schedule_from,
        partial(decide, local_zone=policy.local_zone),
        partial(ObservedSchedule, policy),
        lambda wire: key_of(wire.metadata) if is_ours(wire) else None,
        sources=(Source(Kind.APPLICATION, run_from, owning_schedule, may_move=True),),
        namespace_sources=rule_sources(policy),
        writes=(Permission(Kind.APPLICATION, ("create", "patch", "delete")),),
    )
