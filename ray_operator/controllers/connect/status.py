"""Derives what clients read from a decision, and whether that is worth a write yet."""

from collections import Counter

from msgspec.structs import replace

from ray_operator.controllers.connect.step import ServerStep
from ray_operator.core.diagnosis import describe_obstacle
from ray_operator.core.plan import Plan
from ray_operator.core.refusals import WAITS, Severity
from ray_operator.model import conditions
from ray_operator.model.connect import FAILED, NOT_READY, READY, ConnectStatus
from ray_operator.model.kinds import Kind
from ray_operator.model.status import ExecutorCounts

_COUNTS_INTERVAL = 2.0
_REFUSED = "ExecutorsRefused"


def plan_of(step: ServerStep) -> Plan:
    stored = step.resource.status
    # A pass that only reads has learnt nothing yet, so what status says still stands.
    if step.waiting or step.changes or not step.effects or step.status != stored:
        _derive(step)
    due = step.observed.status_written_at + _COUNTS_INTERVAL + len(step.objects) / 2000
    urgent = _milestones(step.status) != _milestones(stored)
    if step.status == stored or not (urgent or step.due(due, "write status")):
        return Plan(None, (), tuple(step.effects), step.wake_at, step.wake_reason)
    step.update(start_time=stored.start_time or step.timestamp, last_update_time=step.timestamp)
    return Plan(step.status, tuple(step.events), tuple(step.effects), step.wake_at, step.wake_reason)


def _derive(step: ServerStep) -> None:
    pod, refusal, stored = step.server, step.refusal("prepare"), step.resource.status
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
        step.announce("SparkConnectReady", f"Clients can connect to service {server.service_name}")

    reason, message = step.waiting or ("", "")
    waited = stored.condition(conditions.WAITING)
    refusals = {*WAITS, "Invalid", "OverLimit", "Rejected"} - {"Queued"}
    if reason in refusals and not (waited and waited.message == message):
        step.announce("SparkConnectFailed" if state == FAILED else reason, message, warning=True)
    if reason:
        step.set_condition(conditions.WAITING, "True", reason, message)
    elif state == READY or step.changes or not step.effects:
        step.clear_condition(conditions.WAITING, state)
    if pod_ready:
        step.set_condition(conditions.SERVER_POD_READY, "True", "ServerPodReady", "The server's pod is ready")
    else:
        waiting = step.status.condition(conditions.WAITING)
        words = (waiting and waiting.message) or "The server has no ready pod"
        step.set_condition(conditions.SERVER_POD_READY, "False", "ServerPodNotReady", words)
    if problems := "; ".join(step.option_problems[:10]):
        step.set_condition(conditions.INVALID_OPTIONS, "True", "Annotations", problems)
    else:
        step.clear_condition(conditions.INVALID_OPTIONS, "Annotations")
    _count_executors(step)


def _count_executors(step: ServerStep) -> None:
    executors = step.objects.executors.values()
    phases = Counter(each.phase.lower() for each in executors)
    counts = ExecutorCounts(pending=phases["pending"], running=phases["running"])
    step.update(executors=dict(phases), executor_counts=counts if phases else None)
    obstacle = next((each.obstacle for each in executors if each.obstacle), None)
    if obstacle and step.status.run and not counts.running:
        words = f"no executor runs: {describe_obstacle(obstacle)}"
        step.set_condition(conditions.EXECUTOR_TROUBLE, "True", "ExecutorsPending", words)
    elif step.server and not executors and (refusal := _refusal_of_executors(step, step.server.uid)):
        step.set_condition(conditions.EXECUTOR_TROUBLE, "True", _REFUSED, refusal)
    else:
        step.clear_condition(conditions.EXECUTOR_TROUBLE, "NoTrouble")


def _refusal_of_executors(step: ServerStep, pod_uid: str) -> str:
    """What status says stands until a dry run says otherwise."""
    check, stored = step.observed.executor_check, step.status.condition(conditions.EXECUTOR_TROUBLE)
    if check and check.pod_uid == pod_uid and check.refusal is not None:
        return check.refusal
    return stored.message if stored and stored.reason == _REFUSED else ""


def _milestones(status: ConnectStatus) -> ConnectStatus:
    """The part that is written at once. The rest changes often, so its rate is bounded."""
    steady = tuple(each for each in status.conditions if each.type != conditions.EXECUTOR_TROUBLE)
    return replace(status, executors={}, executor_counts=None, conditions=steady)
