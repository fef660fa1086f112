"""The client for asyncio. The blocking one runs this on a thread."""

import asyncio
import builtins
import os
from collections.abc import AsyncGenerator
from contextlib import AbstractAsyncContextManager, aclosing
from typing import Self, overload

from ray_operator.client.application import Change, SparkApplication, stored
from ray_operator.client.changes import Follower, list_applications
from ray_operator.client.connecting import ServerConnection, connected
from ray_operator.client.errors import InvalidError, NotFoundError
from ray_operator.client.evidence import explanation_of
from ray_operator.client.explanation import Explanation
from ray_operator.client.logs import check_numbers, in_lines, log_chunks
from ray_operator.client.names import checked_name, checked_namespace
from ray_operator.client.objects import Objects
from ray_operator.client.run_now import run_now
from ray_operator.client.session import Session
from ray_operator.client.sources import Source, document_from, namespace_for
from ray_operator.client.waiting import Waiter
from ray_operator.kube.watch import Query
from ray_operator.model import triggers
from ray_operator.model.kinds import Kind
from ray_operator.model.status import Reconciliation, State
from ray_operator.model.wire import decode_object

# A name in the client's namespace, a namespace/name, or an application that a call returned.
Target = str | SparkApplication

CONCURRENT_TRIGGERS = 16
_DRIVER_HAS_STARTED = {State.RUNNING, State.UNKNOWN, State.SUCCEEDING, State.FAILING, State.FAILED}


class AsyncClient:
    """Finds credentials as kubectl does. `namespace` defaults to the context's. Timeouts are seconds."""

    def __init__(
        self,
        namespace: str | None = None,
        *,
        kubeconfig: str | os.PathLike[str] | None = None,
        context: str | None = None,
    ) -> None:
        self._namespace = None if namespace is None else checked_namespace(namespace)
        self._session = Session(kubeconfig, context)
        self._objects = Objects(self._session, self._namespace)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._session.close()

    async def submit(self, source: Source, *, name: str | None = None) -> SparkApplication:
        """Creates an application from a file, a dict or a model. `name` replaces its own."""
        document = await asyncio.to_thread(
            document_from, source, None if name is None else checked_name(name)
        )
        namespace = namespace_for(document, self._namespace)
        return SparkApplication(await self._objects.create(Kind.APPLICATION, namespace, document.manifest))

    async def get(self, name: Target) -> SparkApplication:
        return SparkApplication(await self._session.request("GET", await self._path(name)))

    async def list(
        self, *, selector: str = "", all_namespaces: bool = False
    ) -> builtins.list[SparkApplication]:
        return (await list_applications(self._session, await self._query(None, selector, all_namespaces)))[0]

    async def watch(
        self,
        name: Target | None = None,
        *,
        selector: str = "",
        all_namespaces: bool = False,
        timeout: float | None = None,
    ) -> AsyncGenerator[Change]:
        """Yields what exists as ADDED, then each change, until `timeout` is over."""
        follower = Follower(self._session, await self._query(name, selector, all_namespaces))
        deadline = None if timeout is None else asyncio.get_running_loop().time() + timeout
        for change in await follower.start():
            yield change
        async with aclosing(follower.changes()) as changes:
            while deadline is None or asyncio.get_running_loop().time() < deadline:
                try:
                    async with asyncio.timeout_at(deadline):
                        change = await anext(changes)
                except TimeoutError:
                    return
                yield change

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

    async def suspend(self, name: Target) -> SparkApplication:
        """Asks for the run to be stopped."""
        return await self._set_suspend(name, True)

    async def resume(self, name: Target) -> SparkApplication:
        """Asks for a suspended application to run anew."""
        return await self._set_suspend(name, False)

    async def rerun(self, name: Target) -> SparkApplication:
        """Asks for one new run of the same object, in place of any that is under way."""
        return await (await self._waiter(name)).trigger(triggers.RERUN)

    async def run_now(self, name: str, *, timeout: float | None = 30) -> SparkApplication:
        """Makes the schedule of that name start a run, and returns the run."""
        return await run_now(self._session, *await self._objects.locate(name), timeout)

    async def delete(self, name: Target, *, wait: bool = True, timeout: float | None = None) -> None:
        """With `wait`, returns once no finalizer holds the application any more. Its pods go after that."""
        options = {"propagationPolicy": "Background"}
        answer = decode_object(await self._session.request("DELETE", await self._path(name), options))
        if wait and answer.metadata.finalizers:
            await (await self._waiter(name)).until_gone(answer.metadata.uid, timeout)

    async def explain(self, name: Target) -> Explanation:
        """Only reads, and needs no operator."""
        return await explanation_of(self._session, await self.get(name))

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

    async def _set_suspend(self, name: Target, suspend: bool) -> SparkApplication:
        patch = {"spec": {"suspend": suspend}}
        return SparkApplication(await self._session.request("PATCH", await self._path(name), patch))

    async def _locate(self, name: Target) -> tuple[str, str]:
        if isinstance(name, SparkApplication):
            return name.namespace, name.name
        return await self._objects.locate(name)

    async def _path(self, name: Target) -> str:
        return Kind.APPLICATION.path(*await self._locate(name))

    async def _waiter(self, name: Target) -> Waiter:
        return Waiter(self._session, *await self._locate(name))

    async def _query(self, name: Target | None, selector: str, all_namespaces: bool) -> Query:
        namespace, only = (await self._objects.home(), "") if name is None else await self._locate(name)
        everywhere = all_namespaces and not (isinstance(name, str) and "/" in name)
        path = Kind.APPLICATION.path(None if everywhere else namespace)
        return Query(path, selector, field_selector=only and f"metadata.name={only}")
