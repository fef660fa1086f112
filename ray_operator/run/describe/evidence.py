"""What a run's description reads besides the resource: its pod, that pod's events, and the queue."""

from typing import NamedTuple

import msgspec

from ray_operator.model.description import Read, Reading, ReadQueue, Waiters
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Kind, Manifest, Resource
from ray_operator.model.pods.records import Record, record_from
from ray_operator.model.status.fields import Run
from ray_operator.model.status.ticket import Stage, Ticket
from ray_operator.model.wire import decode_object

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


class PodEvidence(NamedTuple):
    # How the pod stands, or why there is no record of it.
    words: str
    record: Record | None = None
    warnings: tuple[str, ...] = ()
    # The names of its containers that run.
    running: tuple[str, ...] = ()


def read_pod(namespace: str, name: str, run: Run | None) -> Reading[PodEvidence]:
    if not name:
        return PodEvidence("none")
    body = yield Read(Kind.POD, namespace, name)
    if not body:
        return PodEvidence(f"pod {name}, which you may not read" if body is None else f"pod {name} is gone")
    pod = decode_object(body)
    if run and pod.metadata.uid != run.driver_uid:
        return PodEvidence(f"pod {name} is gone, and another has its name")
    # Only its events tell of a volume that cannot be mounted.
    selector = f"involvedObject.uid={pod.metadata.uid},type=Warning"
    listed = yield Read(Kind.EVENT, namespace, params={"fieldSelector": selector})
    record, status = record_from(Kind.POD, pod), msgspec.json.decode(pod.status)
    warnings = standing_warnings(name, status, msgspec.json.decode(listed)["items"] if listed else [])
    running = (each["name"] for each in _containers(status) if "running" in each.get("state", {}))
    return PodEvidence(_in_words(record), record, tuple(warnings), tuple(running))


def read_place(kind: Resource, key: Key, ticket: Ticket | None) -> Reading[tuple[str, ...]]:
    """The run's place in its queue, or what it has reserved."""
    if not (ticket and ticket.driver):
        return ()
    if ticket.admitted:
        note = reservation_in_words(ticket)
        return f"admitted, with {ticket.executors} executors reserved", *filter(None, [note])
    waiters: Waiters | None = yield ReadQueue(key.namespace)
    if waiters is None:
        return ("its place is not known, since you may not list the namespace's applications",)
    names = list(waiters.titles)
    if (kind, key.name) not in names:
        return ()
    ahead = [waiters.titles[each] for each in names[: names.index((kind, key.name))]]
    behind = f", behind {', '.join(ahead[:_SHOWN_AHEAD])}" if ahead else ""
    more = f" and {len(ahead) - _SHOWN_AHEAD} more" if ahead[_SHOWN_AHEAD:] else ""
    return f"place {len(ahead) + 1} of {len(names)}{behind}{more}", *waiters.missing


def reservation_in_words(ticket: Ticket) -> str:
    """What is unusual about an admitted run's room."""
    if ticket.refused_since:
        pod = "driver" if ticket.stage is Stage.NO_DRIVER else "next executor"
        return "; ".join(filter(None, (f"a quota has no room for its {pod}", ticket.note)))
    if ticket.note:
        return ticket.note
    if ticket.lent_above is not None:
        return "its unused room is lent out"
    if ticket.wanted > ticket.executors:
        return f"it grows to {ticket.wanted} executors as room comes free"
    return "it has no driver yet" if ticket.stage is Stage.NO_DRIVER else ""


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
    waits = {each.get("state", {}).get("waiting", {}).get("reason") for each in _containers(pod_status)}
    if pod_status.get("phase", "Pending") != "Pending":
        return 3
    # The kubelet turns to a container only when the volumes are mounted.
    if "PodReadyToStartContainers" in holding or waits - {"ContainerCreating", "PodInitializing"}:
        return 2
    return int("PodScheduled" in holding)


def _containers(pod_status: Manifest) -> list[Manifest]:
    return [*pod_status.get("containerStatuses", ()), *pod_status.get("initContainerStatuses", ())]


def _in_words(pod: Record) -> str:
    words = f"pod {pod.name} is {pod.phase}"
    if pod.ending and pod.ending.exit_code is not None:
        words += f", Spark exited with {pod.ending.exit_code}"
    return words + (", being deleted" if pod.deletion else "")
