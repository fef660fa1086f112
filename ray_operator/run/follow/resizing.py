"""Spark sets an executor's memory limit to its request, so we raise the limit of each new one in place."""

from itertools import islice

import msgspec

from ray_operator.engine.effects import Call, Effect, Lane, Outcome, Verb, send, send_all
from ray_operator.engine.messages import Event, Log
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.model.pods.records import Record
from ray_operator.model.run import RunIdentity
from ray_operator.run.create.refusals import refused
from ray_operator.run.facts import Resizes
from ray_operator.run.observed import ObservedRun
from ray_operator.run.step import RunStep

_AT_ONCE = 64
_PAUSE_AFTER_REFUSAL = 600.0


def can_resize(identity: RunIdentity) -> Effect[bool]:
    """Asks to resize a pod that cannot exist. Only a server that would resize it looks for it."""
    name = f"dry-run-resize-{identity.submission_id}"
    call = Call(Verb.RESIZE, Kind.POD, identity.namespace, name, b"{}", {"dryRun": "All"}, Lane.SUBMIT)
    error = (yield from send(call)).error
    if error and error.passing:
        raise refused(error, "cannot check spec.executor.memoryLimit")
    return error is None or (error.code == 404 and name in error.message)


def raise_memory_limits(step: RunStep) -> None:
    if not (undersized := step.objects.undersized):
        return
    last = step.observed.last(Resizes) or Resizes()
    if last.refused_at and step.due(last.refused_at + _PAUSE_AFTER_REFUSAL, "resize again"):
        last = Resizes()
    if pods := list(islice((pod for pod in undersized.values() if pod.uid not in last.asked), _AT_ONCE)):
        step.do(_resize(step.observed, pods, last), "raise the memory limit of executors")


def _resize(observed: ObservedRun, pods: list[Record], last: Resizes) -> Effect[None]:
    results = yield from send_all(tuple(_call(observed.key.namespace, pod) for pod in pods))
    asked = {each.uid for each in observed.objects.undersized.values() if each.uid in last.asked}
    refused_at, unanswered = last.refused_at, None
    for pod, result in zip(pods, results, strict=True):
        if result.outcome in (Outcome.UNKNOWN, Outcome.CONFLICT):
            unanswered = result
            continue
        asked.add(pod.uid)
        if result.outcome is Outcome.REFUSED and not refused_at:
            refused_at = observed.now
            message = f"spec.executor.memoryLimit: cannot raise the limit of pod {pod.name}: {result.error}"
            yield Log("WARNING", message)
            yield Event("SparkExecutorResizeFailed", message, warning=True)
    yield Resizes(frozenset(asked), refused_at)
    if unanswered:
        unanswered.unwrap()


def _call(namespace: str, pod: Record) -> Call:
    container = {"name": labels.EXECUTOR_CONTAINER, "resources": {"limits": {"memory": pod.wanted_memory}}}
    body = msgspec.json.encode({"metadata": {"uid": pod.uid}, "spec": {"containers": [container]}})
    return Call(Verb.RESIZE, Kind.POD, namespace, pod.name, body, lane=Lane.SUBMIT, metadata_only=True)
