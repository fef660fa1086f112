"""The declaration of ScheduledSparkApplication."""

from functools import partial

from ray_operator.engine.controller import Controller, Permission, Source
from ray_operator.kinds.schedule.api import owning_schedule, run_from, schedule_from
from ray_operator.kinds.schedule.decide import decide
from ray_operator.kinds.schedule.observed import ObservedSchedule
from ray_operator.model.keys import key_of
from ray_operator.model.kinds import Kind
from ray_operator.model.spec.managed_by import is_ours
from ray_operator.run.settings import RunSettings
from ray_operator.run.sources import rule_sources


def controller(settings: RunSettings) -> Controller:
    return Controller(
        Kind.SCHEDULE,
        schedule_from,
        decide,
        partial(ObservedSchedule, settings),
        lambda wire: key_of(wire.metadata) if is_ours(wire) else None,
        sources=(Source(Kind.APPLICATION, run_from, owning_schedule, may_move=True),),
        namespace_sources=rule_sources(settings),
        writes=(Permission(Kind.APPLICATION, ("create", "patch", "delete")),),
    )
