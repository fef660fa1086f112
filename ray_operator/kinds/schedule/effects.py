"""A schedule's requests about its runs."""

import msgspec
from msgspec.structs import replace

from ray_operator.engine.effects import Call, Effect, Lane, Outcome, Verb, send
from ray_operator.engine.messages import Log
from ray_operator.kinds.application.api import application_from
from ray_operator.kinds.schedule.api import LONGEST_REASON, Hold, Schedule, ScheduledRun, run_from
from ray_operator.kinds.schedule.observed import ObservedSchedule, RunCreated
from ray_operator.model import labels
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.wire import decode_object
from ray_operator.run.check.preflight import check_run
from ray_operator.run.create.refusals import RefusedError, Severity


def read_run(observed: ObservedSchedule, name: str) -> Effect[None]:
    (yield from send(Call(Verb.GET, Kind.APPLICATION, observed.key.namespace, name))).unwrap_if_found()


def create_run(observed: ObservedSchedule, schedule: Schedule, manifest: Manifest) -> Effect[None]:
    name = manifest["metadata"]["name"]
    result = yield from send(_call(observed, Verb.CREATE, name, manifest, Lane.SUBMIT))
    if result.error and result.outcome in (Outcome.REFUSED, Outcome.GONE):
        # Each try has a new name, which must not make a new status.
        message = result.error.message.replace(name, schedule.key.name)
        reason = f"cannot create the run: {message}"[:LONGEST_REASON]
        # A tick stays due, but a caller gets this for an answer.
        status = schedule.status.without_run(schedule.run_now_pending, reason)
        if status != schedule.status:
            yield from observed.store(status)
        raise ApiError(result.error.code, message)
    run = run_from(decode_object(result.unwrap()))
    # To be recorded even if a webhook has dropped its hold or owner, or we would create one after another.
    yield RunCreated(replace(run, hold=run.hold or Hold(schedule.version)))


def obstacle_to(observed: ObservedSchedule, manifest: Manifest) -> Effect[str]:
    """Why this run could not start, if it could not."""
    metadata = manifest["metadata"] | {"uid": observed.key.uid, "resourceVersion": "0"}
    run = application_from(decode_object(msgspec.json.encode(manifest | {"metadata": metadata})))
    try:
        yield from check_run(observed.settings, list(observed.rules.values()), run)
    except RefusedError as error:
        if error.severity is Severity.PASSING:
            raise ApiError(503, error.message) from None
        return error.message.replace(metadata["name"], observed.key.name)
    return ""


def release_run(observed: ObservedSchedule, run: ScheduledRun) -> Effect[None]:
    """Lifts the hold, which lets the run start."""
    patch = {"metadata": {"uid": run.uid, "annotations": {labels.HOLD_ANNOTATION: None}}}
    yield from _change(observed, run, _call(observed, Verb.PATCH, run.name, patch, Lane.STATUS))
    if observed.runs.get(run.uid) == run:
        raise ApiError(422, f"{run.name} kept the annotation {labels.HOLD_ANNOTATION}")


def delete_run(observed: ObservedSchedule, run: ScheduledRun) -> Effect[None]:
    """Only if it is still as we saw it."""
    preconditions = {"uid": run.uid, "resourceVersion": str(run.version)}
    options = {"preconditions": preconditions, "propagationPolicy": "Background"}
    if (yield from _change(observed, run, _call(observed, Verb.DELETE, run.name, options, Lane.CLEANUP))):
        yield Log("INFO", f"Deleted {run.name}")


def _change(observed: ObservedSchedule, run: ScheduledRun, call: Call) -> Effect[bool]:
    """False if the run has changed or gone, which is then known."""
    result = yield from send(call)
    if result.outcome in (Outcome.GONE, Outcome.CONFLICT):
        yield from read_run(observed, run.name)
        if observed.runs.get(run.uid) != run:
            return False
    result.unwrap()
    return True


def _call(observed: ObservedSchedule, verb: Verb, name: str, body: object, lane: Lane) -> Call:
    return Call(verb, Kind.APPLICATION, observed.key.namespace, name, msgspec.json.encode(body), lane=lane)
