"""Reads what `explain` needs besides the application, and does without what it may not read."""

import time

import msgspec

from ray_operator.client.application import SparkApplication, stored
from ray_operator.client.errors import ForbiddenError, NotFoundError
from ray_operator.client.explanation import Explanation, explain
from ray_operator.client.session import Session
from ray_operator.model.kinds import Kind
from ray_operator.model.records import Record, record_from
from ray_operator.model.wire import decode_object

_SHOWN_WARNINGS = 5


async def explanation_of(session: Session, application: SparkApplication) -> Explanation:
    driver, note = await _driver(session, application)
    # The pod's events are the only place that tells of a volume that cannot be mounted.
    warnings = await _warnings(session, application.namespace, driver) if driver else []
    return explain(stored(application), driver, note, warnings, time.time())


async def _driver(session: Session, application: SparkApplication) -> tuple[Record | None, str]:
    status = application.status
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
    return record_from(Kind.POD, pod), ""


async def _warnings(session: Session, namespace: str, driver: Record) -> list[str]:
    # The kubelet often reports one failed mount while it waits for the driver's ConfigMap.
    overcome = "" if driver.phase == "Pending" else ",reason!=FailedMount"
    params = {"fieldSelector": f"involvedObject.uid={driver.uid},type=Warning{overcome}"}
    try:
        events = msgspec.json.decode(await session.request("GET", Kind.EVENT.path(namespace), None, params))
    except ForbiddenError:
        return []
    ordered = sorted(events["items"], key=lambda event: int(event["metadata"]["resourceVersion"]))
    lines = (f"pod {driver.name}: {each.get('reason', '')}: {each.get('message', '')}" for each in ordered)
    return list(dict.fromkeys(lines))[-_SHOWN_WARNINGS:]
