"""What a caller waits for of an application: a state, a reconcile, or its start by a schedule."""

import asyncio
from collections.abc import Collection

from ray_operator.client.application import SparkApplication, stored
from ray_operator.client.errors import (
    ApplicationFailedError,
    InvalidError,
    NoOperatorError,
    TimedOutError,
    managed_by,
)
from ray_operator.client.resource import SparkResource
from ray_operator.client.waiting import Waiter, still_held
from ray_operator.kinds.application.api import Application
from ray_operator.kinds.application.description import is_unseen
from ray_operator.model import triggers
from ray_operator.model.kinds import Manifest
from ray_operator.model.status.fields import Reconciliation, State
from ray_operator.run.describe.sections import why_held

_REPEAT_PAUSE = 0.2


async def until_state(
    waiter: Waiter[SparkApplication], wanted: Collection[State], timeout: float | None
) -> SparkApplication:
    """A final state ends the wait too, since nothing else will follow."""

    async def reached(application: SparkApplication) -> bool:
        state, held = application.state, application.status.held_edit
        if (state in wanted or state.final) and _state_is_current(stored(application)):
            if state is State.FAILED and state not in wanted:
                raise ApplicationFailedError(application)
            return True
        if held and held.refused and (why := why_held(stored(application))):
            raise ApplicationFailedError(application, why)
        return False

    return await waiter.until(reached, timeout, _not_reached)


async def reconcile(waiter: Waiter[SparkApplication], timeout: float | None) -> Reconciliation:
    """Any acknowledgement stored after our token will do, whoever's token it repeats.

    The actor's write is conditional on the version that its pass began with, which was ours or later.
    """
    written = 0

    async def answered(application: SparkApplication) -> bool:
        nonlocal written
        current = stored(application)
        if current.status.reconcile not in (None, earlier):
            return True
        if not current.reconcile_pending and current.version > written:
            # Someone, such as a GitOps tool, removed the annotation before the actor saw it.
            await asyncio.sleep(_REPEAT_PAUSE)
            written = stored(await waiter.trigger(triggers.RECONCILE)).version
        return False

    async with waiter.limit(timeout, _no_operator):
        earlier = (await waiter.trigger(triggers.RECONCILE)).status.reconcile
        answer = (await waiter.until(answered)).status.reconcile
    assert answer
    return answer


async def start_run(waiter: Waiter[SparkResource], timeout: float | None) -> str:
    """Asks a schedule for a run, and returns it as namespace/name."""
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


def _state_is_current(application: Application) -> bool:
    """False while status still describes the time before a rerun, an edit, a suspension or a resumption."""
    state = application.status.state
    if application.manager:
        # Its status is copied from another object, whose generations and triggers are not this one's.
        return True
    if application.superseded:
        return False
    if state is State.SUSPENDED and not application.control.suspend:
        return False
    return state.final or not is_unseen(application)


def _not_reached(application: SparkApplication, span: str) -> TimedOutError:
    current = stored(application)
    if current.deleting:
        return still_held(application, span)
    if current.manager:
        why = managed_by(current.manager)
    elif is_unseen(current):
        return _no_operator(application, span)
    else:
        why = why_held(current) or application.message
    state = application.state or "NEW"
    return TimedOutError(f"{application} is still {state} after {span}" + (why and f": {why}"))


def _no_operator(application: SparkApplication, span: str) -> TimedOutError:
    return NoOperatorError(
        f"no operator answered for {application} in {span}; is one running that serves its namespace?"
    )
