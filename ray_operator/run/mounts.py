"""A pod's status looks the same for a missing volume as for a slow image pull. Its events differ."""

import msgspec

from ray_operator.core.backoff import Backoff
from ray_operator.core.effects import Call, Effect, Lane, Verb, send
from ray_operator.model.kinds import Kind
from ray_operator.model.pod_state import OUR_CONFIG_MAP, Obstacle
from ray_operator.model.records import Record
from ray_operator.run.facts import Mounts
from ray_operator.run.observed import ObservedRun
from ray_operator.run.step import RunStep

_REASON = "FailedMount"
_FAILURES = (_REASON, "FailedAttachVolume")
# The kubelet turns to images only once all is mounted.
_PAST_MOUNTING = ("Pulling", "Pulled")
_PAUSES = Backoff(5.0, 120.0)


def obstacle_of(step: RunStep, driver: Record) -> Obstacle | None:
    start, mounts = driver.details.start, step.observed.mounts
    if driver.obstacle or not (start and start.unmounted):
        return driver.obstacle
    # What status says stands until a new actor has looked for itself.
    said = step.stored_wait is not None and step.stored_wait.reason == _REASON
    failing = mounts.failing if mounts.driver_uid == driver.uid else said
    return Obstacle(_REASON, f"check that these exist: {start.unmounted}") if failing else None


def look_at_mounts(step: RunStep, driver: Record) -> None:
    start, mounts = driver.details.start, step.observed.mounts
    if driver.obstacle or not (start and start.unmounted and start.scheduled_at):
        return
    if mounts.driver_uid != driver.uid:
        mounts = Mounts(driver.uid, read_at=start.scheduled_at)
    due_at = mounts.read_at + _PAUSES.doubled(mounts.reads + 1)
    if not mounts.done and step.due(due_at, "the driver's volumes should be mounted"):
        step.do(_read_events(step.observed, driver, mounts.reads + 1))


def _read_events(observed: ObservedRun, driver: Record, reads: int) -> Effect[Mounts]:
    params = {"fieldSelector": f"involvedObject.uid={driver.uid}"}
    result = yield from send(
        Call(Verb.LIST, Kind.EVENT, observed.key.namespace, params=params, lane=Lane.CLEANUP)
    )
    events = [] if result.error else msgspec.json.decode(result.body)["items"] or []
    done = any(each.get("reason") in _PAST_MOUNTING for each in events)
    # The kubelet often fails once on our own ConfigMap, which comes after the pod.
    failed = any(
        each.get("reason") in _FAILURES and OUR_CONFIG_MAP not in each.get("message", "") for each in events
    )
    # With no right to read events, a guess is of more use than silence.
    unreadable = result.error is not None and not result.error.passing
    return Mounts(driver.uid, observed.now, reads, (failed and not done) or unreadable, done)
