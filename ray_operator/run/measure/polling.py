"""Reads a driver again and again, in the background, and ever less often while it does not answer."""

from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace

from ray_operator.engine.effects import Clock, Effect
from ray_operator.model.pods.records import Record
from ray_operator.model.status import conditions
from ray_operator.run.facts import Finding
from ray_operator.run.measure.driver_api import DriverApi, UnreadableError
from ray_operator.run.step import RunStep

# No JVM has its UI up sooner, and a run that is over by then costs nothing.
_FIRST_AFTER = 5.0
# A silent driver is left alone for this share of its silence so far, up to the longest pause.
_SHARE_OF_SILENCE, _LONGEST_PAUSE = 0.25, 300.0
# Large replies are asked for less often.
_BYTES_A_SECOND = 256 << 10


class Reading(Finding, frozen=True):
    """The latest of a series, whose basis is the driver's UID. A subclass adds fields that have defaults."""

    # When the last try ended, and the last that worked. A try that fails keeps the subclass's fields.
    read_at: float = 0.0
    answered_at: float = 0.0
    # The tries in a row that have failed, and why the last one did.
    failures: int = 0
    problem: str = ""
    application_id: str = ""
    bytes_read: int = 0


R = TypeVar("R", bound=Reading)


def running_since(step: RunStep) -> float | None:
    status = step.resource.status
    running = status.condition(conditions.RUNNING) or status.condition(conditions.SERVER_POD_READY)
    return running.last_transition_time.timestamp() if running and running.status == "True" else None


def poll(
    step: RunStep,
    driver: Record,
    series: type[R],
    interval: float,
    read: Callable[[DriverApi, R], Effect[R]],
    longest: float = 0.0,
) -> R | None:
    """Returns the latest reading. Call it in every decision for as long as readings are wanted.

    `read` is given the last reading, or an empty one, and returns the next. While many drivers are read, the
    interval may stretch to `longest`.
    """
    latest, since = step.observed.finding(series, driver.uid), running_since(step)
    if since is None or (ui := driver.details.ui) is None:
        return latest
    last = latest or series(driver.uid)
    silence = last.read_at - max(last.answered_at, since) if last.failures else 0.0
    pause = max(interval, min(silence * _SHARE_OF_SILENCE, _LONGEST_PAUSE), last.bytes_read / _BYTES_A_SECOND)
    if step.due(last.read_at + pause if latest else since + _FIRST_AFTER, "read the driver"):
        slack = max(longest - pause, 0.0)
        api = DriverApi(step.resource.key.namespace, driver.name, ui, last.application_id, slack)
        step.background[f"{series.__name__} of {driver.uid}"] = _try(api, driver, last, read)
    return latest


def _try(api: DriverApi, driver: Record, last: R, read: Callable[[DriverApi, R], Effect[R]]) -> Effect[R]:
    try:
        if not api.application_id:
            yield from api.identify(driver.spark_application_id)
        reading = yield from read(api, last)
    except UnreadableError as error:
        now = yield Clock()
        # The job may have started another SparkContext, so its id is asked for again.
        reading = replace(last, failures=last.failures + 1, problem=str(error), application_id="")
    else:
        now = yield Clock()
        reading = replace(reading, answered_at=now, failures=0, problem="", application_id=api.application_id)
    return replace(reading, read_at=now, bytes_read=api.bytes_read)
