"""Serves those who wait for a pass: the reconcile annotation, and callers on the Ray cluster."""

import dataclasses

from msgspec.structs import replace

from ray_operator.engine.effects import Effect
from ray_operator.engine.plan import Plan
from ray_operator.kinds.application.observed import Acknowledged, FreshPass, ObservedApplication, ReadAfresh
from ray_operator.model.kinds import Kind
from ray_operator.model.status.fields import State


def fresh_reads(observed: ObservedApplication) -> Plan | None:
    """Begins a pass if one is asked for, and begins it again after anyone else's write.

    The acknowledgement is conditional on the version read here. So it answers every token that was
    written before it, also those that were overwritten unseen.
    """
    application, fresh, asked = observed.resource, observed.fresh_pass, observed.askers(afresh=True)
    if application is None or not (asked or application.reconcile_pending):
        return None
    if fresh and (fresh.version, fresh.askers) == (application.version, asked):
        return None
    return Plan(effects=(_read_afresh(observed, asked),))


def acknowledged(observed: ObservedApplication, plan: Plan) -> Plan:
    application, fresh = observed.resource, observed.fresh_pass
    # Clients misread an empty state, so the answer waits for the first real one.
    if not (plan.idle and fresh and application) or application.status.state is State.NEW:
        return plan
    return dataclasses.replace(plan, effects=(_acknowledge(observed, fresh, plan),))


def _read_afresh(observed: ObservedApplication, asked: tuple[int, ...]) -> Effect[ReadAfresh | None]:
    yield from observed.read()
    if (application := observed.resource) is None:
        return None
    drivers = {driver.object_name for driver in observed.objects.drivers()}
    if name := application.status.driver_info.pod_name:
        drivers.add((Kind.POD, name))
    yield from observed.read_objects(sorted(drivers))
    return ReadAfresh(application.version, asked)


def _acknowledge(observed: ObservedApplication, fresh: FreshPass, settled: Plan) -> Effect[Acknowledged]:
    assert observed.resource
    result = observed.outcome(settled, tuple(fresh.actions))
    if token := observed.resource.reconcile_pending:
        status = replace(observed.resource.status, reconcile=replace(result, token=token))
        yield from observed.store_unseen(status)
    return Acknowledged(fresh.askers, result)
