"""Whether a server has had work lately, by the REST API of its own web UI."""

from datetime import datetime
from urllib.parse import quote

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ray_operator.engine.effects import Call, Effect, Lane, Verb, require
from ray_operator.engine.messages import Retry
from ray_operator.model.durations import NEVER
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import Kind
from ray_operator.model.pods.records import Record
from ray_operator.model.status import conditions
from ray_operator.run.facts import Finding
from ray_operator.run.observed import ObservedRun
from ray_operator.run.server.step import ServerStep
from ray_operator.spark.pods.driver import ui_port

_SHORTEST_INTERVAL, _RETRY_INTERVAL = 5.0, 60.0
_UI_PORT = 4040
_ALL_QUERIES = {"details": "false", "planDescription": "false", "length": "1000000"}


class Activity(Finding, frozen=True):
    read_at: float
    last_work: float
    problem: str = ""


class _Application(Struct):
    id: str


class _Work(Struct, rename="camel"):
    """A job or a query. A query that needs no executor has no job."""

    status: str
    submission_time: str = ""
    completion_time: str = ""
    # Milliseconds.
    duration: int = 0


def is_idle(step: ServerStep, pod: Record) -> bool:
    """For a server that is ready. It takes a reading from after the timeout ran out."""
    timeout, ready = step.settings.idle_timeout, step.status.condition(conditions.SERVER_POD_READY)
    if timeout == NEVER or not (ready and ready.status == "True"):
        step.set_condition(conditions.IDLE, False, "NoTimeout")
        return False
    last = step.observed.finding(Activity, pod.uid)
    # Stored times are cut to the second.
    due = max(ready.last_transition_time.timestamp() + 1, last.last_work if last else 0.0) + timeout
    if last and last.problem:
        step.put_condition(conditions.IDLE, "Unknown", "Unreadable", f"it stays up: {last.problem}")
        due = last.read_at + min(max(timeout, _SHORTEST_INTERVAL), _RETRY_INTERVAL)
    elif last:
        step.set_condition(conditions.IDLE, False, "InUse")
        if last.last_work < last.read_at and due <= last.read_at > step.now - _RETRY_INTERVAL:
            return True
        due = max(due, last.read_at + _SHORTEST_INTERVAL)
    if step.due(due, "see whether it is idle"):
        step.do(_read(step.observed, pod, ui_port(step.prepared.sizing.conf) if step.prepared else _UI_PORT))
    return False


def _read(observed: ObservedRun, pod: Record, port: int) -> Effect[Activity]:
    def page(path: str, params: dict[str, str]) -> Effect[bytes]:
        # This lane takes no refusal for the API server's own, and the answer is the user's to choose.
        call = Call(Verb.PROXY, Kind.POD, observed.key.namespace, f"{pod.name}:{port}", lane=Lane.EVENTS)
        return require(replace(call, params=params, page=f"/api/v1/applications{path}"))

    began, work = observed.now, []
    try:
        (application,) = msgspec.json.decode((yield from page("", {})), type=list[_Application])
        for path, params in (("jobs", {}), ("sql", _ALL_QUERIES)):
            body = yield from page(f"/{quote(application.id, safe='')}/{path}", params)
            work += msgspec.json.decode(body, type=list[_Work])
        last_work = max(map(_ended_at, work), default=0.0)
    except (ApiError, msgspec.MsgspecError, RecursionError, ValueError, OverflowError) as error:
        problem = f"cannot read the web UI of pod {pod.name}: {str(error)[:300]}"
        yield Retry("IdlenessUnreadable", problem)
        return Activity(pod.uid, observed.now, 0.0, problem)
    return Activity(pod.uid, began, min(last_work, began))


def _ended_at(work: _Work) -> float:
    if work.status == "RUNNING":
        return NEVER
    time = (work.completion_time or work.submission_time).replace("GMT", "Z")
    return datetime.fromisoformat(time).timestamp() + work.duration / 1000 if time else 0.0
