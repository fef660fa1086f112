"""Asks a schedule for a run, and waits for the answer."""

from ray_operator.client.errors import InvalidError, NoOperatorError
from ray_operator.client.resource import SparkResource
from ray_operator.client.waiting import Waiter
from ray_operator.model import triggers
from ray_operator.model.kinds import Manifest


async def start_run(waiter: Waiter[SparkResource], timeout: float | None) -> str:
    """Returns the run as namespace/name."""
    asked = await waiter.trigger(triggers.RUN_NOW)

    async def answered(schedule: SparkResource) -> bool:
        # Any answer stored after our token will do: a token that overwrote ours speaks for both.
        return _answer(schedule) != _answer(asked)

    def late(_: SparkResource, span: str) -> NoOperatorError:
        return NoOperatorError(
            f"no operator answered for {waiter.title} in {span}; the request stands until one does"
        )

    answer = _answer(await waiter.until(answered, timeout, late))
    if not answer.get("runName"):
        raise InvalidError(f"{waiter.title}: {answer.get('message')}")
    return f"{asked.namespace}/{answer['runName']}"


def _answer(schedule: SparkResource) -> Manifest:
    return schedule.manifest.get("status", {}).get("runNow") or {}
