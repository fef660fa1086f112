"""Asks a schedule for a run, and waits for the answer."""

import asyncio
from contextlib import suppress

import msgspec

from ray_operator.client.application import SparkApplication
from ray_operator.client.errors import InvalidError, NoOperatorError, NotFoundError, UnavailableError
from ray_operator.client.other_managers import refuse_if_managed
from ray_operator.client.session import Session
from ray_operator.client.waiting import trigger_patch
from ray_operator.kinds.schedule.api import schedule_from
from ray_operator.model import triggers
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.wire import WireObject, decode_object

_LONGEST_PAUSE = 1.0


async def run_now(session: Session, namespace: str, name: str, timeout: float | None) -> SparkApplication:
    path, title = Kind.SCHEDULE.path(namespace, name), f"schedule {namespace}/{name}"
    asked = latest = decode_object(await session.request("PATCH", path, trigger_patch(triggers.RUN_NOW)))
    refuse_if_managed(title, schedule_from(asked).manager)
    pause = 0.05
    try:
        async with asyncio.timeout(timeout):
            # Any answer stored after our token will do: a token that overwrote ours speaks for both.
            while (answer := _answer(latest)) == _answer(asked):
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
                with suppress(UnavailableError):
                    latest = decode_object(await session.request("GET", path))
                if latest.metadata.uid != asked.metadata.uid:
                    raise NotFoundError(f"{title} was deleted")
    except TimeoutError:
        raise NoOperatorError(
            f"no operator answered for {title} in {timeout:g} s; the request stands until one does"
        ) from None
    if not answer.get("runName"):
        raise InvalidError(f"{title}: {answer.get('message')}")
    try:
        return SparkApplication(
            await session.request("GET", Kind.APPLICATION.path(namespace, answer["runName"]))
        )
    except NotFoundError:
        raise NotFoundError(f"{title} started {answer['runName']}, which is already gone") from None


def _answer(schedule: WireObject) -> Manifest:
    return msgspec.json.decode(schedule.status).get("runNow") or {}
