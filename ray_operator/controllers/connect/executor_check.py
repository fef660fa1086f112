"""Finds out, by a dry run, why a running server has no executor pods. Spark only logs a refusal."""

from dataclasses import replace

from ray_operator.controllers.connect.creation import identity_of
from ray_operator.controllers.connect.observed import ExecutorCheck, ObservedServer
from ray_operator.controllers.connect.step import ServerStep
from ray_operator.core.creation import EXECUTORS_DUE_AFTER, REFUSAL_HOLDS_FOR, refusal_of_executors
from ray_operator.core.effects import Effect
from ray_operator.core.messages import Retry
from ray_operator.core.refusals import RefusedError
from ray_operator.model.records import Record
from ray_operator.spark.inputs import RunInputs


def check_executors(step: ServerStep, pod: Record) -> None:
    observed, last = step.observed, step.observed.executor_check
    # We cannot tell what Kubeflow's pod asks for, or one of an earlier spec.
    prepared = (
        step.prepared if pod.details.spec_hash and step.status.spec_hash == step.resource.spec_hash else None
    )
    began = step.status.last_submission_attempt_time
    if not (prepared and began) or pod.phase != "Running" or step.objects.executors:
        return
    due_at = began.timestamp() + EXECUTORS_DUE_AFTER
    if last and last.pod_uid == pod.uid:
        due_at = last.at + (step.policy.recheck_interval if last.refusal == "" else REFUSAL_HOLDS_FOR)
    if step.due(due_at, "ask whether executors would be admitted"):
        identity = identity_of(step.resource, pod.run_number, pod.submission_id)
        step.do(_check(observed, pod, replace(prepared.inputs, identity=identity)))


def _check(observed: ObservedServer, pod: Record, inputs: RunInputs) -> Effect[None]:
    refusal = None
    try:
        refusal = yield from refusal_of_executors(inputs)
    except RefusedError as error:
        observed.report(Retry(error.reason, error.message))
    observed.executor_check = ExecutorCheck(pod.uid, observed.now, refusal)
