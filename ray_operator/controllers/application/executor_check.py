"""Finds out why a running driver has no executor pods. Spark only logs a refusal, and asks again for ever.

A dry run shows the API server's reason. It is made only once executors are overdue, so most runs need none.
A refusal that no wait would mend fails the run.
"""

import msgspec
from msgspec.structs import replace

from ray_operator.controllers.application.admission import room_of
from ray_operator.controllers.application.creation import identity_of
from ray_operator.controllers.application.executor_health import has_executor_pods
from ray_operator.controllers.application.inputs import inputs_of, policies_of_run
from ray_operator.controllers.application.observed import ObservedApplication
from ray_operator.controllers.application.progress import ExecutorCheck
from ray_operator.controllers.application.step import ApplicationStep
from ray_operator.controllers.application.verdicts import fail
from ray_operator.core.creation import EXECUTORS_DUE_AFTER, REFUSAL_HOLDS_FOR
from ray_operator.core.effects import Effect, Lane
from ray_operator.core.messages import Retry
from ray_operator.core.preflight import misfit, try_pods
from ray_operator.core.refusals import RefusedError, Severity
from ray_operator.model.application import Application
from ray_operator.model.reasons import Reason
from ray_operator.model.status import State

# Under dynamic allocation from zero, having no executor is ordinary for a while.
_IDLE_ALLOWANCE = 280.0


def check_executors(step: ApplicationStep) -> None:
    health, last = step.status.executor_health, step.observed.executor_check
    if step.status.state is not State.RUNNING or not (health and health.none_running_since):
        return
    if has_executor_pods(step):
        return
    due_at = health.none_running_since.timestamp() + EXECUTORS_DUE_AFTER
    if step.now >= due_at and _starts_with_none(step.application):
        due_at += _IDLE_ALLOWANCE
    # An earlier one was for another run, or executors have run since.
    if last and last.at >= due_at:
        due_at = last.at + (step.policy.recheck_interval if last.refusal == "" else REFUSAL_HOLDS_FOR)
        if last.final and last.refusal:
            fail(step, Reason.EXECUTORS_REFUSED, last.refusal)
            step.announce("SparkExecutorsRefused", last.refusal, warning=True)
            return
        if last.refusal is not None:
            step.update(executor_health=replace(health, obstacle=last.refusal, refused=bool(last.refusal)))
    if step.due(due_at, "ask whether executors would be admitted"):
        step.do(_check(step.observed, step.application))


def _starts_with_none(application: Application) -> bool:
    match msgspec.json.decode(application.spec):
        case {"executor": {"instances": int(instances)}} if instances:
            return False
        case {"dynamicAllocation": {"enabled": True} as dynamic}:
            return not (dynamic.get("initialExecutors") or dynamic.get("minExecutors"))
    return False


def _check(observed: ObservedApplication, application: Application) -> Effect[ExecutorCheck]:
    try:
        refusal, lasting = yield from _ask(observed, application)
    except RefusedError as error:
        yield Retry(error.reason, error.message)
        return ExecutorCheck(observed.now, None)
    # One refusal may be a webhook's bad moment, which must not cost the run.
    health = application.status.executor_health
    again = health is not None and health.refused
    return ExecutorCheck(observed.now, refusal, lasting and again)


def _ask(observed: ObservedApplication, application: Application) -> Effect[tuple[str, bool]]:
    """What the API server says against an executor, if anything, and whether no wait would mend that."""
    identity = identity_of(application, application.status.run_number, application.status.submission_id)
    # If another operator, other settings or other policies started this run, we cannot tell what it asks for.
    if (policies := policies_of_run(observed, application)) is None:
        return "", False
    try:
        inputs = yield from inputs_of(observed, application, identity, policies)
        answers = yield from try_pods(inputs, ("executor",), Lane.CHECKS)
    except RefusedError as error:
        if error.severity is Severity.INVALID:
            return "", False
        raise
    executor = answers.get("executor")
    if not (executor and executor.refusal):
        return "", False
    never = executor.shortfall and misfit(answers, 1, room_of(observed, application)._replace(policies=()))
    # A quota that is too small even for the driver has been shut, and may open again.
    return executor.refusal.message, executor.rejected or bool(never and never.severity is Severity.REJECTED)
