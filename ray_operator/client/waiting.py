"""The one way in which the clients wait for a resource."""

import asyncio
import uuid
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from itertools import count
from typing import Generic, TypeVar

from ray_operator.client.errors import NotFoundError, TimedOutError, UnavailableError, refuse_if_managed
from ray_operator.client.resource import SparkResource
from ray_operator.client.session import Session
from ray_operator.client.watching import Follower
from ray_operator.engine.backoff import Backoff
from ray_operator.kube.watch import Query
from ray_operator.model import labels
from ray_operator.model.description import View
from ray_operator.model.kinds import Kind, Manifest

R = TypeVar("R", bound=SparkResource)
# Given the last version that was seen, and how long was waited, such as "30 s": the error to raise.
Late = Callable[[R, str], TimedOutError]

_POLLING = Backoff(0.05, 1.0)


def _still_there(resource: SparkResource, span: str) -> TimedOutError:
    return TimedOutError(f"{resource} is still {resource.summary.state} after {span}")


def still_held(resource: SparkResource, span: str) -> TimedOutError:
    holders = ", ".join(resource.manifest["metadata"].get("finalizers", ()))
    return TimedOutError(f"{resource} is still held by finalizer {holders} after {span}")


class Waiter(Generic[R]):
    """Follows one resource. A new object of the same name is another resource, and ends the wait.

    Applications are watched, since a program may wait for thousands. Other kinds are polled, so that
    waiting for one takes no permission but `get`.
    """

    def __init__(
        self, session: Session, view: View, read: Callable[[bytes], R], namespace: str, name: str
    ) -> None:
        self.session = session
        self.title = f"{view.name} {namespace}/{name}"
        self._read = read
        self._path = view.kind.path(namespace, name)
        query = Query(view.kind.path(namespace), field_selector=f"metadata.name={name}")
        self._follower = Follower(session, query, read) if view.kind is Kind.APPLICATION else None
        self._latest: R | None = None
        self._poll_error = ""

    @property
    def outage(self) -> str:
        """Why there is no news at the moment, if the API server is the cause."""
        return self._follower.problem if self._follower else self._poll_error

    async def until(
        self,
        reached: Callable[[R], Awaitable[bool]],
        timeout: float | None = None,
        late: Late[R] = _still_there,
    ) -> R:
        """Returns the first version for which `reached` is true. A timeout of 0 looks once."""
        source = self._watched(self._follower) if self._follower else self._polled()
        async with self.limit(timeout or None, late), aclosing(source) as versions:
            async for latest in versions:
                if await reached(latest):
                    return latest
                if timeout == 0:
                    break
        raise late(latest, "0 s")

    @asynccontextmanager
    async def limit(self, timeout: float | None, late: Late[R]) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(timeout):
                yield
        except TimeoutError:
            if self._latest and not self.outage:
                raise late(self._latest, f"{timeout:g} s") from None
            why = self.outage or "the API server has not answered"
            raise TimedOutError(f"gave up on {self.title} after {timeout:g} s: {why}") from None

    async def until_gone(self, deleted: bytes, timeout: float | None) -> None:
        """`deleted` is the API server's answer to the deletion."""

        async def never(_: object) -> bool:
            return False

        self._saw(self._read(deleted))
        with suppress(NotFoundError):
            await self.until(never, timeout, still_held)

    async def patch(self, patch: Manifest) -> R:
        return self._saw(self._read(await self.session.request("PATCH", self._path, patch)))

    async def trigger(self, trigger: str) -> R:
        """Sets the trigger's annotation to a new token."""
        asked = await self.patch({"metadata": {"annotations": {labels.OURS + trigger: uuid.uuid4().hex}}})
        # Judged by the answer, so that a trigger takes no permission but to patch.
        refuse_if_managed(self.title, asked.summary.manager)
        return asked

    async def _watched(self, follower: Follower[R]) -> AsyncGenerator[R]:
        await follower.start()
        if not follower.known:
            raise NotFoundError(f"{self.title} not found")
        yield self._saw(*follower.known.values())
        async with aclosing(follower.updates()) as changes:
            async for change in changes:
                # The last version counts too: a short time to live can delete it as soon as it ends.
                yield self._saw(change.resource)
                if change.type == "DELETED":
                    raise NotFoundError(f"{self.title} was deleted")

    async def _polled(self) -> AsyncGenerator[R]:
        for polls in count(1):
            try:
                latest = self._saw(self._read(await self.session.request("GET", self._path)))
                self._poll_error = ""
            except UnavailableError as error:
                if not self._latest:
                    raise
                latest, self._poll_error = self._latest, str(error)
            yield latest
            await asyncio.sleep(_POLLING.doubled(polls))

    def _saw(self, resource: R) -> R:
        if self._latest and self._latest.uid != resource.uid:
            raise NotFoundError(f"{self.title} was deleted")
        self._latest = resource
        return resource
