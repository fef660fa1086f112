"""Derives what a server's clients read from a decision, and whether that is worth a write yet."""

from collections import Counter

from msgspec.structs import replace

from ray_operator.engine.plan import Plan
from ray_operator.model.kinds import Kind
from ray_operator.model.server import FAILED, NOT_READY, READY, ServerStatus
from ray_operator.model.status import conditions
from ray_operator.run.create.refusals import WAITS, Severity
from ray_operator.run.follow.executor_health import report_executor_trouble
from ray_operator.run.follow.executors import count_executors
from ray_operator.run.plan import next_write_at, plan_of, set_shared_conditions
from ray_operator.run.server.step import PREPARE, ServerStep

# The waits that are worth a warning.
_REFUSALS = {*WAITS, "Invalid", "OverLimit", "ExecutorsRefused"} - {"Queued"}


def server_plan(step: ServerStep) -> Plan:
    stored = step.resource.status
    # A pass that only reads has learnt nothing yet, so what status says still stands.
    if step.waiting or step.changes or not step.effects or step.status != stored:
        _derive(step)
    may_write = step.now >= next_write_at(step) or _milestones(step.status) != _milestones(stored)
    if may_write:
        step.update(executors=dict(Counter(each.phase.lower() for each in step.objects.executors.values())))
        if step.status.run:
            count_executors(step)
    report_executor_trouble(step)
    if changed := step.status != stored:
        step.update(start_time=stored.start_time or step.timestamp, last_update_time=step.timestamp)
    return plan_of(step, changed, may_write)


def _derive(step: ServerStep) -> None:
    pod, refusal, stored = step.driver(), step.refusal(PREPARE, step.basis), step.resource.status
    pod_ready = pod is not None and pod.details.ready and not (pod.ending or pod.deletion)
    service = step.objects.get((Kind.SERVICE, step.status.server.service_name))
    if pod_ready and service and not service.deletion:
        state = READY
    elif refusal and refusal.severity is Severity.INVALID and not step.status.run:
        state = FAILED
    else:
        state = NOT_READY
    server = replace(
        step.status.server, pod_name=pod.name if pod else "", pod_ip=pod.details.pod_ip if pod else ""
    )
    step.update(state=state, server=server)
    if state == READY != stored.state:
        step.tell("Ready", f"Clients can connect to service {server.service_name}")

    reason, message = step.waiting or ("", "")
    is_new = not (step.stored_wait and step.stored_wait.message == message)
    # A held edit has an event of its own.
    if reason in _REFUSALS and is_new and not (step.status.held_edit and step.status.run):
        step.announce(f"{step.resource.kind}Failed" if state == FAILED else reason, message, warning=True)
    if state == READY and not reason and stored.state != READY:
        step.set_condition(conditions.WAITING, False, state)
    set_shared_conditions(step, state)
    if pod_ready:
        step.put_condition(conditions.SERVER_POD_READY, "True", "ServerPodReady", "The server's pod is ready")
    else:
        waiting = step.status.condition(conditions.WAITING)
        words = (waiting and waiting.message) or "The server has no ready pod"
        step.put_condition(conditions.SERVER_POD_READY, "False", "ServerPodNotReady", words)


def _milestones(status: ServerStatus) -> ServerStatus:
    """The part that is written at once. The rest changes often, so its rate is bounded."""
    steady = tuple(each for each in status.conditions if each.type != conditions.EXECUTOR_TROUBLE)
    return replace(status, conditions=steady)
