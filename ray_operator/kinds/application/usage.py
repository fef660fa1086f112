"""Adds up what a run has requested. The sum moves only when the rate does, so it costs no extra write."""

from datetime import UTC, datetime

from msgspec.structs import replace

from ray_operator.kinds.application.step import ApplicationStep
from ray_operator.model.status.fields import Usage
from ray_operator.model.status.usage import requested


def note_usage(step: ApplicationStep) -> None:
    history, rate = step.status.attempt_history, requested(step.resource.status)
    if not history or rate == requested(step.status):
        return
    usage, until = history[-1].usage or Usage(counted_until=step.timestamp), step.timestamp.timestamp()
    driver = step.driver()
    if driver and driver.ending and driver.ending.at:
        # It may have ended long ago, while no operator ran.
        until = min(until, driver.ending.at)
    seconds = max(until - usage.counted_until.timestamp(), 0)
    usage = Usage(
        core_seconds=round(usage.core_seconds + rate.cores * seconds, 3),
        memory_gib_seconds=round(usage.memory_gib_seconds + rate.memory_gib * seconds, 3),
        counted_until=datetime.fromtimestamp(until, UTC),
    )
    step.update(attempt_history=(*history[:-1], replace(history[-1], usage=usage)))
