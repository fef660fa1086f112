"""Waiting for one application: to reach a state, to acknowledge a trigger, or to go."""

import asyncio
import uuid
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress

from ray_operator.client.application import SparkApplication, stored
from ray_operator.client.errors import ApplicationFailedError, NoOperatorError, NotFoundError, TimedOutError
from ray_operator.client.other_managers import managed_by, refuse_if_managed
from ray_operator.client.session import Session
from ray_operator.client.watching import Follower
from ray_operator.kinds.application.description import is_unseen
from ray_operator.kube.watch import Query
from ray_operator.model import labels, triggers
from ray_operator.model.application import Application
from ray_operator.model.kinds import Kind, Manifest
from ray_operator.model.status.fields import Reconciliation, State
from ray_operator.run.describe.sections import why_held

_REPEAT_PAUSE = 0.2


class Waiter:
    """Stays with the first object that it sees. A new one of the same name is another application."""

    def __init__(self, session: Session, namespace: str, name: str) -> None:
        self._session = session
        self._path = Kind.APPLICATION.path(namespace, name)
        self._title = f"{namespace}/{name}"
        query = Query(Kind.APPLICATION.path(namespace), field_selector=f"metadata.name={name}")
        self._follower = Follower(session, query, SparkApplication)
        self._latest: SparkApplication | None = None

    async def until_state(self, wanted: set[State], timeout: float | None) -> SparkApplication:
        """A final state ends the wait too, since nothing else will follow. A timeout of 0 looks once."""
        async with self._limit(timeout or None), aclosing(self._versions()) as versions:
            while True:
                application = await anext(versions)
                state = application.state
                if (state in wanted or state.final) and _state_stands(stored(application)):
                    if state is State.FAILED and state not in wanted:
                        raise ApplicationFailedError(application)
                    return application
                held = stored(application).status.held_edit
                if held and held.refused and (why := why_held(stored(application))):
                    raise ApplicationFailedError(application, why)
                if timeout == 0:
                    break
        raise self._timed_out("0 s", triggered=False)

    async def until_gone(self, uid: str, timeout: float | None) -> None:
        with suppress(NotFoundError):
            async with self._limit(timeout), aclosing(self._versions()) as versions:
                while (await anext(versions)).uid == uid:
                    pass

    async def reconcile(self, timeout: float | None) -> Reconciliation:
        """Any acknowledgement stored after our token will do, whoever's token it repeats.

        The actor's write is conditional on the version that its pass began with, which was ours or later.
        """
        async with self._limit(timeout, triggered=True):
            earlier = (await self.trigger(triggers.RECONCILE)).status.reconcile
            async with aclosing(self._versions()) as versions:
                written = 0
                while True:
                    current = stored(await anext(versions))
                    if current.status.reconcile and current.status.reconcile != earlier:
                        return current.status.reconcile
                    if not current.reconcile_pending and current.version > written:
                        # Someone, such as a GitOps tool, took the annotation back before the actor saw it.
                        await asyncio.sleep(_REPEAT_PAUSE)
                        written = stored(await self.trigger(triggers.RECONCILE)).version

    async def trigger(self, trigger: str) -> SparkApplication:
        self._latest = SparkApplication(
            await self._session.request("PATCH", self._path, trigger_patch(trigger))
        )
        # Judged by the answer, so that a trigger takes no permission but to patch.
        refuse_if_managed(self._title, stored(self._latest).manager)
        return self._latest

    async def _versions(self) -> AsyncGenerator[SparkApplication]:
        await self._follower.start()
        first = next(iter(self._follower.known.values()), None)
        if first is None or (self._latest and self._latest.uid != first.uid):
            raise NotFoundError(f"application {self._title} not found")
        self._latest = first
        yield first
        async with aclosing(self._follower.changes()) as changes:
            async for change in changes:
                self._latest = change.application
                yield change.application
                if change.type == "DELETED":
                    raise NotFoundError(f"application {self._title} was deleted")

    @asynccontextmanager
    async def _limit(self, timeout: float | None, triggered: bool = False) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(timeout):
                yield
        except TimeoutError:
            raise self._timed_out(f"{timeout:g} s", triggered) from None

    def _timed_out(self, span: str, triggered: bool) -> TimedOutError:
        latest, problem = self._latest, self._follower.problem
        if latest is None or problem:
            return TimedOutError(f"gave up on {self._title} after {span}: {problem}")
        if stored(latest).deleting and not triggered:
            holders = ", ".join(stored(latest).finalizers)
            return TimedOutError(f"{self._title} is still held by finalizer {holders} after {span}")
        if manager := stored(latest).manager:
            state = latest.state or "NEW"
            return TimedOutError(f"{self._title} is still {state} after {span}: {managed_by(manager)}")
        if triggered or is_unseen(stored(latest)):
            return NoOperatorError(
                f"no operator answered for {self._title} in {span}; is one running that serves its namespace?"
            )
        detail = f": {message}" if (message := why_held(stored(latest)) or latest.message) else ""
        return TimedOutError(f"{self._title} is still {latest.state} after {span}{detail}")


def trigger_patch(trigger: str) -> Manifest:
    return {"metadata": {"annotations": {labels.OURS + trigger: uuid.uuid4().hex}}}


def _state_stands(application: Application) -> bool:
    """False while status still describes the time before a rerun, an edit, a suspension or its end."""
    state = application.status.state
    if application.manager:
        # Its status is copied from another object, whose generations and triggers are not this one's.
        return True
    if application.superseded:
        return False
    if state is State.SUSPENDED and not application.control.suspend:
        return False
    return state.final or not is_unseen(application)
