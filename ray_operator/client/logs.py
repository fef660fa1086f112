"""Finds a run's pod and streams its log."""

import codecs
from collections.abc import AsyncGenerator
from contextlib import aclosing

import msgspec

from ray_operator.archive.reader import archived_log
from ray_operator.client.application import SparkApplication
from ray_operator.client.errors import InvalidError, NotFoundError, UnavailableError
from ray_operator.client.session import Session
from ray_operator.model import labels
from ray_operator.model.errors import OperatorError
from ray_operator.model.kinds import Kind, Manifest

_LONGEST_LINE = 1 << 20
_SPARK_CONTAINERS = (labels.DRIVER_CONTAINER, labels.EXECUTOR_CONTAINER)
_PATIENCE = 60.0


async def log_chunks(
    session: Session, application: SparkApplication, executor: int | None, follow: bool, tail: int | None
) -> AsyncGenerator[bytes]:
    pod = await _find_pod(session, application, executor)
    source = pod_log(session, pod, follow, tail) if pod else _archived(application, executor, tail)
    async with aclosing(source) as chunks:
        async for chunk in chunks:
            yield chunk


def check_numbers(tail: int | None, executor: int | None) -> None:
    for what, number in (("tail", tail), ("executor", executor)):
        if number is not None and not (isinstance(number, int) and number >= 0):
            raise InvalidError(f"{what}: {number!r} is not a whole number from 0")


async def pod_log(session: Session, pod: Manifest, follow: bool, tail: int | None) -> AsyncGenerator[bytes]:
    containers = [each["name"] for each in pod["spec"]["containers"]]
    params = {
        "container": next((name for name in containers if name in _SPARK_CONTAINERS), containers[0]),
        "follow": str(follow).lower(),
    }
    if tail is not None:
        params["tailLines"] = str(tail)
    path = Kind.POD.path(pod["metadata"]["namespace"], pod["metadata"]["name"]) + "/log"
    async with session.using() as transport:
        stream = transport.stream(path, params, accept="*/*", idle_timeout=None if follow else _PATIENCE)
        async with aclosing(stream):
            async for chunk in stream:
                yield chunk


async def in_lines(chunks: AsyncGenerator[bytes]) -> AsyncGenerator[list[str]]:
    """The lines that each chunk completes. One that never ends comes in pieces, which bounds the memory."""
    decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
    rest = ""
    async with aclosing(chunks):
        async for chunk in chunks:
            *whole, rest = (rest + decoder.decode(chunk)).split("\n")
            lines = [line + "\n" for line in whole]
            if len(rest) >= _LONGEST_LINE:
                lines.append(rest)
                rest = ""
            yield lines
    if rest := rest + decoder.decode(b"", final=True):
        yield [rest]


async def _archived(
    application: SparkApplication, executor: int | None, tail: int | None
) -> AsyncGenerator[bytes]:
    status = application.status
    url = next((each.log for each in status.archives if each.run_number == status.run_number), "")
    if executor is not None or not url:
        raise NotFoundError(_absence(application, executor))
    try:
        async with aclosing(archived_log(url, tail)) as chunks:
            async for chunk in chunks:
                yield chunk
    except OperatorError as error:
        raise UnavailableError(str(error)) from None


async def _find_pod(session: Session, application: SparkApplication, executor: int | None) -> Manifest | None:
    """Only the recorded run's: a name is no proof of that."""
    status = application.status
    if not status.driver_info.pod_name:
        return None
    if executor is not None:
        selector = f"{labels.SUBMISSION_ID}={status.submission_id},{labels.SPARK_EXECUTOR_ID}={executor}"
        page = await session.request(
            "GET", Kind.POD.path(application.namespace), None, {"labelSelector": selector}
        )
        return next(iter(msgspec.json.decode(page)["items"]), None)
    try:
        body = await session.request("GET", Kind.POD.path(application.namespace, status.driver_info.pod_name))
    except NotFoundError:
        return None
    pod = msgspec.json.decode(body, type=Manifest)
    return pod if status.run is None or pod["metadata"]["uid"] == status.run.driver_uid else None


def _absence(application: SparkApplication, executor: int | None) -> str:
    if not (driver := application.status.driver_info.pod_name):
        state = ": ".join(filter(None, (application.state or "not submitted yet", application.message)))
        return f"{application} has no driver: it is {state}"
    if executor is not None:
        return f"{application} has no pod for executor {executor}"
    return f"the driver pod {driver} of {application} is gone, and its log with it"
