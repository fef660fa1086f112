"""What only a driver's events show: a volume that cannot be mounted, and an eviction for its use of disk.

A pod's status looks the same for a missing volume as for a slow image pull. A pod that is over its own limit
of disk gets no DisruptionTarget, and the kubelet drops its reason if the containers then exit with 0.
"""

from datetime import datetime

import msgspec

from ray_operator.engine.backoff import Backoff
from ray_operator.engine.effects import Call, Effect, Lane, Outcome, Result, Verb, send
from ray_operator.model.kinds import Kind
from ray_operator.model.pods.records import Record
from ray_operator.model.pods.state import OUR_CONFIG_MAP, Obstacle
from ray_operator.model.wire import Wire
from ray_operator.run.facts import Finding
from ray_operator.run.step import RunStep

_REASON = "FailedMount"
_FAILURES = (_REASON, "FailedAttachVolume")
# The kubelet turns to images only once all is mounted.
_PAST_MOUNTING = ("Pulling", "Pulled")
_PAUSES = Backoff(5.0, 120.0)
_LONGEST_MESSAGE = 600


class Mounts(Finding, frozen=True):
    read_at: float
    reads: int = 0
    failing: bool = False
    done: bool = False


class Eviction(Finding, frozen=True):
    # Empty if there was none.
    message: str


class _Event(Wire):
    reason: str = ""
    message: str = ""
    last_timestamp: datetime | None = None


class _Events(Wire):
    items: list[_Event] | None = None


def obstacle_of(step: RunStep, driver: Record) -> Obstacle | None:
    start, mounts = driver.details.start, step.observed.finding(Mounts, driver.uid)
    if driver.obstacle or not (start and start.unmounted):
        return driver.obstacle
    # What status says stands until a new actor has looked for itself.
    said = step.stored_wait is not None and step.stored_wait.reason == _REASON
    failing = mounts.failing if mounts else said
    return Obstacle(_REASON, f"check that these exist: {start.unmounted}") if failing else None


def look_at_mounts(step: RunStep, driver: Record) -> None:
    start = driver.details.start
    if driver.obstacle or not (start and start.unmounted and start.scheduled_at):
        return
    mounts = step.observed.finding(Mounts, driver.uid) or Mounts(driver.uid, start.scheduled_at)
    due_at = mounts.read_at + _PAUSES.doubled(mounts.reads + 1)
    if not mounts.done and step.due(due_at, "the driver's volumes should be mounted"):
        step.do(_read_mounts(step, driver, mounts.reads + 1))


def _read_mounts(step: RunStep, driver: Record, reads: int) -> Effect[Mounts]:
    result, events = yield from _list_events(step, driver)
    done = any(each.reason in _PAST_MOUNTING for each in events)
    # The kubelet often fails once on our own ConfigMap, which comes after the pod.
    failed = any(each.reason in _FAILURES and OUR_CONFIG_MAP not in each.message for each in events)
    # With no right to read events, a guess is of more use than silence.
    unreadable = result.error is not None and not result.error.passing
    return Mounts(driver.uid, step.observed.now, reads, (failed and not done) or unreadable, done)


def read_eviction(step: RunStep, driver: Record) -> Effect[Eviction]:
    result, events = yield from _list_events(step, driver)
    if result.outcome is Outcome.UNKNOWN:
        result.unwrap()
    ended_at = driver.ending.at if driver.ending else None
    # Both times are the node's. A later eviction stopped only sidecars.
    evictions = (
        f"Evicted: {each.message.strip()}"[:_LONGEST_MESSAGE]
        for each in events
        if each.reason == "Evicted" and ended_at and each.last_timestamp
        if each.last_timestamp.timestamp() <= ended_at
    )
    return Eviction(driver.uid, next(evictions, ""))


def _list_events(step: RunStep, driver: Record) -> Effect[tuple[Result, list[_Event]]]:
    namespace, params = step.resource.key.namespace, {"fieldSelector": f"involvedObject.uid={driver.uid}"}
    result = yield from send(Call(Verb.LIST, Kind.EVENT, namespace, params=params, lane=Lane.CLEANUP))
    return result, [] if result.error else msgspec.json.decode(result.body, type=_Events).items or []
