"""Reads what `explain` needs besides the application, and does without what it may not read."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

import msgspec

from ray_operator.client.application import SparkApplication, stored
from ray_operator.client.errors import ForbiddenError, NotFoundError
from ray_operator.client.explanation import Explanation, explain
from ray_operator.client.queues import Queue, queues_in, reservation_in_words
from ray_operator.client.session import Session
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.records import record_from
from ray_operator.model.ticket import Ticket
from ray_operator.model.wire import WireObject, decode_object

# For a namespace. A caller that watches it need not list it.
ReadQueues = Callable[[Session, str], Awaitable[list[Queue]]]

_SHOWN_WARNINGS = 5
_SHOWN_AHEAD = 5
# The warnings of each step in a pod's start, in order. Events outlive their cause by an hour.
_START_WARNINGS = (
    ("FailedScheduling",),
    ("FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox"),
    ("Failed", "BackOff"),
)
# The kubelet often asks for the driver's ConfigMap a moment before it is made. Status tells of a real delay.
_OUR_CONFIG_MAP = 'configmap "spark-drv-'


async def explanation_of(
    session: Session, application: SparkApplication, read_queues: ReadQueues = queues_in
) -> Explanation:
    pod, note = await _driver(session, application)
    driver = record_from(Kind.POD, pod) if pod else None
    # The pod's events are the only place that tells of a volume that cannot be mounted.
    warnings = await _warnings(session, pod) if pod else []
    explained = explain(
        stored(application), driver, note, warnings, time.time(), running_containers(pod) if pod else ()
    )
    if explained.manager:
        return explained
    key, ticket = stored(application).key, application.status.queue
    queue = await place_in_queue(session, key, ticket, Kind.APPLICATION, read_queues)
    return replace(explained, queue=queue)


async def place_in_queue(
    session: Session, key: Key, ticket: Ticket | None, kind: Kind, read_queues: ReadQueues = queues_in
) -> tuple[str, ...]:
    if not (ticket and ticket.driver):
        return ()
    if ticket.admitted:
        note = reservation_in_words(ticket)
        return (f"admitted, with {ticket.executors} executors reserved", *filter(None, [note]))
    try:
        queues = await read_queues(session, key.namespace)
    except ForbiddenError:
        return ("its place is not known, since you may not list the namespace's applications",)
    places = [each for queue in queues for each in queue.waiting]
    names = [(each.kind, each.name) for each in places]
    if (kind, key.name) not in names:
        return ()
    ahead = [each.title for each in places[: names.index((kind, key.name))]]
    behind = f", behind {', '.join(ahead[:_SHOWN_AHEAD])}" if ahead else ""
    more = f" and {len(ahead) - _SHOWN_AHEAD} more" if ahead[_SHOWN_AHEAD:] else ""
    missing = (gap for queue in queues for gap in queue.missing)
    return (f"place {len(ahead) + 1} of {len(names)}{behind}{more}", *missing)


async def _driver(session: Session, application: SparkApplication) -> tuple[WireObject | None, str]:
    status = application.status
    if stored(application).manager:
        return None, "none from this operator"
    if not (name := status.driver_info.pod_name):
        return None, "none"
    try:
        pod = decode_object(await session.request("GET", Kind.POD.path(application.namespace, name)))
    except NotFoundError:
        return None, f"pod {name} is gone"
    except ForbiddenError:
        return None, f"pod {name}, which you may not read"
    if status.run and pod.metadata.uid != status.run.driver_uid:
        return None, f"pod {name} is gone, and another has its name"
    return pod, ""


def running_containers(pod: WireObject) -> list[str]:
    status = msgspec.json.decode(pod.status)
    containers = status.get("containerStatuses", []) + status.get("initContainerStatuses", [])
    return [each["name"] for each in containers if "running" in each.get("state", {})]


async def pod_warnings(session: Session, namespace: str, name: str) -> list[str]:
    with suppress(ForbiddenError, NotFoundError):
        return await _warnings(
            session, decode_object(await session.request("GET", Kind.POD.path(namespace, name)))
        )
    return []


async def _warnings(session: Session, pod: WireObject) -> list[str]:
    path = Kind.EVENT.path(pod.metadata.namespace)
    params = {"fieldSelector": f"involvedObject.uid={pod.metadata.uid},type=Warning"}
    try:
        events = msgspec.json.decode(await session.request("GET", path, None, params))
    except ForbiddenError:
        return []
    return standing_warnings(pod.metadata.name, msgspec.json.decode(pod.status), events["items"])


def standing_warnings(name: str, pod_status: Manifest, events: list[Manifest]) -> list[str]:
    overcome = {reason for step in _START_WARNINGS[: _steps_done(pod_status)] for reason in step}
    lines = (
        f"pod {name}: {each.get('reason', '')}: {each.get('message', '')}"
        for each in sorted(events, key=lambda event: int(event["metadata"]["resourceVersion"]))
        if each.get("reason") not in overcome and _OUR_CONFIG_MAP not in each.get("message", "")
    )
    return list(dict.fromkeys(lines))[-_SHOWN_WARNINGS:]


def _steps_done(pod_status: Manifest) -> int:
    holding = {each["type"] for each in pod_status.get("conditions", ()) if each["status"] == "True"}
    containers = pod_status.get("containerStatuses", []) + pod_status.get("initContainerStatuses", [])
    waits = {each.get("state", {}).get("waiting", {}).get("reason") for each in containers}
    if pod_status.get("phase", "Pending") != "Pending":
        return 3
    # The kubelet turns to a container only when the volumes are mounted.
    if "PodReadyToStartContainers" in holding or waits - {"ContainerCreating", "PodInitializing"}:
        return 2
    return int("PodScheduled" in holding)
