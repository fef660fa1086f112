"""The client for asyncio. The blocking one runs this on a thread."""

import asyncio
import builtins
import os
from collections.abc import AsyncGenerator
from contextlib import AbstractAsyncContextManager, aclosing
from functools import partial
from typing import Self, cast, overload

from ray_operator.client.application import SparkApplication, stored
from ray_operator.client.errors import InvalidError, NotFoundError
from ray_operator.client.kinds import kind_names, view_named
from ray_operator.client.logs import check_numbers, in_lines, log_chunks
from ray_operator.client.names import checked_namespace
from ray_operator.client.objects import Objects
from ray_operator.client.resource import SparkResource
from ray_operator.client.resources import AsyncResources, Target
from ray_operator.client.run_now import run_now
from ray_operator.client.server_connection import ServerConnection, connected
from ray_operator.client.session import Session
from ray_operator.client.waiting import Waiter
from ray_operator.kinds.application.description import VIEW, Explanation
from ray_operator.model.status.fields import Reconciliation, State

CONCURRENT_TRIGGERS = 16
_DRIVER_HAS_STARTED = {State.RUNNING, State.UNKNOWN, State.SUCCEEDING, State.FAILING, State.FAILED}


class AsyncClient(AsyncResources[SparkApplication]):
    """Finds credentials as kubectl does. `namespace` defaults to the context's. Timeouts are seconds."""

    def __init__(
        self,
        namespace: str | None = None,
        *,
        kubeconfig: str | os.PathLike[str] | None = None,
        context: str | None = None,
    ) -> None:
        namespace = None if namespace is None else checked_namespace(namespace)
        super().__init__(Objects(Session(kubeconfig, context), namespace), VIEW, SparkApplication)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._session.close()

    def resources(self, kind: str) -> AsyncResources[SparkResource]:
        """The calls for another kind, such as "schedule". They use this client's connection."""
        if not (view := view_named(kind)):
            raise InvalidError(f"kind: {kind!r} is none of {', '.join(kind_names())}")
        return self if view is VIEW else AsyncResources(self._objects, view, partial(SparkResource, view))

    async def wait(
        self, name: Target, *, until: State | str = State.COMPLETED, timeout: float | None = None
    ) -> SparkApplication:
        """Returns when it is in that state or COMPLETED. Raises ApplicationFailedError if it is FAILED."""
        if until not in (states := [state for state in State if state]):
            raise InvalidError(f"until: {until!r} is none of {', '.join(states)}")
        return await (await self._waiter(name)).until_state({State(until)}, timeout)

    async def logs(
        self, name: Target, *, follow: bool = False, tail: int | None = None, executor: int | None = None
    ) -> AsyncGenerator[str]:
        """Yields the lines of the driver's or an executor's log. `follow` first waits for a start."""
        async with aclosing(self._log_batches(name, follow, tail, executor)) as batches:
            async for lines in batches:
                for line in lines:
                    yield line

    @overload
    async def reconcile(self, name: Target, *, timeout: float | None = 30) -> Reconciliation: ...

    @overload
    async def reconcile(self, *, selector: str, timeout: float | None = 30) -> dict[str, Reconciliation]: ...

    async def reconcile(
        self, name: Target | None = None, *, selector: str | None = None, timeout: float | None = 30
    ) -> Reconciliation | dict[str, Reconciliation]:
        """Returns once a pass that began after this call has ended. For a selector: one result a name."""
        return await self._reconcile(name, selector, timeout)

    async def run_now(self, name: str, *, timeout: float | None = 30) -> SparkApplication:
        """Makes the schedule of that name start a run, and returns the run."""
        return await run_now(self._session, *await self._objects.locate(name), timeout)

    async def explain(self, name: Target) -> Explanation:
        """Says why it is in its state. It only reads, and needs no operator."""
        return cast(Explanation, await super().explain(name))

    def connect(
        self, name: str, *, port: int = 0, timeout: float | None = None
    ) -> AbstractAsyncContextManager[ServerConnection]:
        """Waits for the SparkConnect of that name, waking it if idle, and forwards a local port to it."""
        return connected(self._objects, name, port, timeout)

    async def _reconcile(
        self, name: Target | None, selector: str | None, timeout: float | None
    ) -> Reconciliation | dict[str, Reconciliation]:
        if name is not None and selector is None:
            return await (await self._waiter(name)).reconcile(timeout)
        if name is not None or selector is None:
            raise InvalidError("reconcile takes either a name or a selector")
        results: dict[str, Reconciliation] = {}
        queue = (each for each in await self.list(selector=selector) if not stored(each).manager)

        async def work() -> None:
            for application in queue:
                try:
                    results[application.name] = await self.reconcile(application, timeout=timeout)
                except NotFoundError:
                    continue

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(CONCURRENT_TRIGGERS):
                    workers.create_task(work())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        return dict(sorted(results.items()))

    async def _log_batches(
        self, name: Target, follow: bool, tail: int | None, executor: int | None
    ) -> AsyncGenerator[builtins.list[str]]:
        check_numbers(tail, executor)
        if follow:
            application = await (await self._waiter(name)).until_state(_DRIVER_HAS_STARTED, None)
        else:
            application = await self.get(name)
        async with aclosing(
            in_lines(log_chunks(self._session, application, executor, follow, tail))
        ) as batches:
            async for lines in batches:
                yield lines

    async def _waiter(self, name: Target) -> Waiter:
        return Waiter(self._session, *await self._locate(name))
