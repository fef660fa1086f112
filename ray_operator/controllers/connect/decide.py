"""The decision for a server: one pod of the current spec, behind a service that outlives it.

A pod runs only while status records it, and is deleted only once status has stopped doing so. Both are
conditional writes, so neither a stale cache nor a deposed leader can stop a server that is wanted.
"""

from functools import partial

from msgspec.structs import replace

from ray_operator.controllers.connect.access import policy_of
from ray_operator.controllers.connect.adoption import adopt_pod, has_listed_executors
from ray_operator.controllers.connect.builder import service_of
from ray_operator.controllers.connect.observed import ObservedServer, Prepared
from ray_operator.controllers.connect.pod import follow_pod
from ray_operator.controllers.connect.status import server_plan
from ray_operator.controllers.connect.step import PREPARE, STAYS, ServerStep
from ray_operator.core.backoff import Backoff
from ray_operator.core.creation import invalid
from ray_operator.core.effects import Effect
from ray_operator.core.freshness import Freshness
from ray_operator.core.plan import Plan
from ray_operator.core.teardown import leftovers
from ray_operator.model import conditions
from ray_operator.model.connect import TOKEN
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.ticket import Stage
from ray_operator.run.edits import accept_edit, settle_edit
from ray_operator.run.plan import must_read_first, plan_after_deletion, recheck
from ray_operator.run.queue import keep_ticket_for_next_run, tend_ticket
from ray_operator.run.service import is_service, keep_service
from ray_operator.run.start import clear_way, start
from ray_operator.run.step import RunStep
from ray_operator.spark.connect import grpc_port
from ray_operator.spark.driver import ui_port

_FIRST_PAUSE = 2.0


def decide(observed: ObservedServer, now: float) -> Plan:
    resource = observed.resource
    if resource is None or resource.deleting:
        return plan_after_deletion(observed, now)
    step, objects = ServerStep(resource, observed, now), observed.objects
    if observed.failures.lasting:
        step.wait_for("RequestFailed", observed.failures.cause)
    if stale := objects.with_freshness(Freshness.STALE):
        step.do(observed.read_objects(stale))
    elif not (objects.get(step.driver_name) or objects.was_read(step.driver_name)):
        # It may be Kubeflow's, which no watch shows, or newer than the watch.
        step.do(observed.read_object(step.driver_name))
    elif (
        (resource.status.spec_hash or _has_prepared(step)) and _follow_the_user(step) and _has_prepared(step)
    ):
        _advance(step)
        recheck(step, policy_of(resource), *(e.object_name for e in objects.others.values() if is_service(e)))
    return Plan(effects=(observed.read(),)) if must_read_first(step) else server_plan(step)


def _follow_the_user(step: ServerStep) -> bool:
    """Whether the rest can be decided. First comes a check of an edit, or a write that accepts it."""
    if step.resource.suspended:
        if step.status.run:
            step.announce("SparkConnectSuspended", "Stopping the server until spec.suspend is false")
        step.set_condition(conditions.IDLE, False, "Suspended")
        _stop(step)
    if not settle_edit(step, partial(_protects, step)):
        return False
    if step.status.held_edit and (held := step.status.condition(conditions.EDIT_NOT_IN_FORCE)):
        if step.status.run:
            step.wait_for(held.reason, held.message + STAYS)
    elif accept_edit(step):
        if step.status.run:
            step.announce("SparkConnectReplacing", "Replacing the server's pod")
        step.set_condition(conditions.IDLE, False, "Resumed")
        _stop(step)
        return False
    return True


def _stop(step: ServerStep) -> None:
    step.forget_run()
    step.update(consecutive_failures=0)


def _protects(step: ServerStep, can_go_back: bool) -> bool:
    """An edit that cannot run must not cost its users the server that they have (G13), unless it is open."""
    status = step.status
    if _is_stopped(step) or (TOKEN in step.options and not status.token_secret):
        return False
    # One that is lost meanwhile comes back as it was.
    return status.run is not None or bool(status.held_edit and can_go_back and step.resource.edited)


def _is_stopped(step: ServerStep) -> bool:
    return step.resource.suspended or step.status.holds(conditions.IDLE)


def _has_prepared(step: ServerStep) -> bool:
    """Whether the spec in force has been built, or refused. An edited one must first come into force."""
    if step.prepared or step.resource.edited or step.refusal(PREPARE, step.basis):
        return True
    step.attempt(PREPARE, step.basis, _prepare(step))
    return False


def _advance(step: ServerStep) -> None:
    note = STAYS if step.status.run else ""
    if step.refusal(PREPARE, step.basis):
        step.attempt(PREPARE, step.basis, _prepare(step), note)
    adopt_pod(step)
    if step.status.run:
        follow_pod(step)
    if service := step.prepared and keep_service(step, step.prepared.service, note):
        step.update(server=replace(step.status.server, service_name=service.name))
    if step.status.run:
        has_listed_executors(step)
    else:
        _between_pods(step, can_start=bool(service))
    _update_ticket(step)


def _prepare(step: ServerStep) -> Effect[Prepared]:
    basis, resource, builder, policies = (
        step.basis,
        step.resource,
        step.observed.builder,
        step.observed.spark_policies,
    )
    bare = yield from builder.read_inputs(step.policy, resource, resource.identity(0, ""), policies)
    try:
        inputs = bare.under(policies)
        inputs.build()
        builder.check(resource, inputs)
        conf = inputs.sizing.conf
        return Prepared(basis, inputs.sizing, service_of(resource, inputs), grpc_port(conf), ui_port(conf))
    except InvalidApplicationError as error:
        raise invalid(error) from None


def _between_pods(step: ServerStep, can_start: bool) -> None:
    status = step.status
    idle, failure = status.condition(conditions.IDLE), status.last_failure
    if step.resource.suspended:
        step.wait_for("Suspended", "waiting for spec.suspend to be false")
    elif idle and idle.status == "True":
        step.wait_for("Idle", f"{idle.message}; `ray-operator resume` or `connect` starts it again")
    elif failure and (failures := status.consecutive_failures):
        pause = Backoff(_FIRST_PAUSE, step.policy.max_retry_backoff).doubled(failures)
        if not step.due(failure.time.timestamp() + pause, "start the server again"):
            step.wait_for("RetryBackOff", f"failure {failures} in a row: {failure.message}")
            # The log of a failed pod can be read for as long as the pause lasts.
            _tear_down(step, keep_failed=True)
            return
    if _is_stopped(step) or not can_start:
        if _tear_down(step):
            has_listed_executors(step)
    elif clear_way(step) and has_listed_executors(step):
        start(step)


def _tear_down(step: RunStep, keep_failed: bool = False) -> bool:
    pod = step.objects.get(step.driver_name)
    kept = pod if keep_failed and pod and pod.ending else None
    return step.tear_down([each for each in leftovers(step.objects, kept) if not is_service(each)])


def _update_ticket(step: ServerStep) -> None:
    """It keeps its room from one pod to the next, until it is stopped."""
    if not step.status.run and (ticket := step.status.queue):
        if _is_stopped(step) or step.prepared is None:
            step.update(queue=None)
        elif ticket.stage is not Stage.NO_DRIVER or ticket.stop:
            keep_ticket_for_next_run(step)
    tend_ticket(step, step.driver())
