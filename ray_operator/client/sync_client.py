"""The blocking client."""

import builtins
import os
import weakref
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator, Iterator
from contextlib import AbstractAsyncContextManager, AbstractContextManager, closing, contextmanager
from typing import Self, TypeVar, overload

from ray_operator.client.application import Change, SparkApplication
from ray_operator.client.async_client import AsyncClient, Target
from ray_operator.client.connecting import ServerConnection
from ray_operator.client.explanation import Explanation
from ray_operator.client.loop_thread import LoopThread
from ray_operator.client.objects import Objects
from ray_operator.client.sources import Source
from ray_operator.model.status import Reconciliation, State

T = TypeVar("T")


class Client:
    """Finds credentials as kubectl does. `namespace` defaults to the context's. Timeouts are seconds.

    Threads may share it, and it works after a fork and inside a running event loop, such as a notebook's.
    """

    def __init__(
        self,
        namespace: str | None = None,
        *,
        kubeconfig: str | os.PathLike[str] | None = None,
        context: str | None = None,
    ) -> None:
        self._client = AsyncClient(namespace, kubeconfig=kubeconfig, context=context)
        self._thread = LoopThread(self._client.close)
        self._close = weakref.finalize(self, self._thread.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._close()

    def submit(self, source: Source, *, name: str | None = None) -> SparkApplication:
        """Creates an application from a file, a dict or a model. `name` replaces its own."""
        return self._thread.run(lambda: self._client.submit(source, name=name))

    def get(self, name: Target) -> SparkApplication:
        return self._thread.run(lambda: self._client.get(name))

    def list(self, *, selector: str = "", all_namespaces: bool = False) -> builtins.list[SparkApplication]:
        return self._thread.run(lambda: self._client.list(selector=selector, all_namespaces=all_namespaces))

    def watch(
        self,
        name: Target | None = None,
        *,
        selector: str = "",
        all_namespaces: bool = False,
        timeout: float | None = None,
    ) -> Generator[Change]:
        """Yields what exists as ADDED, then each change, until `timeout` is over."""
        changes = self._client.watch(name, selector=selector, all_namespaces=all_namespaces, timeout=timeout)
        yield from self._thread.iterate(changes)

    def wait(
        self, name: Target, *, until: State | str = State.COMPLETED, timeout: float | None = None
    ) -> SparkApplication:
        """Returns when it is in that state or COMPLETED. Raises ApplicationFailedError if it is FAILED."""
        return self._thread.run(lambda: self._client.wait(name, until=until, timeout=timeout))

    def logs(
        self, name: Target, *, follow: bool = False, tail: int | None = None, executor: int | None = None
    ) -> Generator[str]:
        """Yields the lines of the driver's or an executor's log. `follow` first waits for a start."""
        # In batches: a change of thread for each line would cost far more than reading it.
        with closing(
            self._thread.iterate(self._client._log_batches(name, follow, tail, executor))
        ) as batches:
            for lines in batches:
                yield from lines

    @overload
    def reconcile(self, name: Target, *, timeout: float | None = 30) -> Reconciliation: ...

    @overload
    def reconcile(self, *, selector: str, timeout: float | None = 30) -> dict[str, Reconciliation]: ...

    def reconcile(
        self, name: Target | None = None, *, selector: str | None = None, timeout: float | None = 30
    ) -> Reconciliation | dict[str, Reconciliation]:
        """Returns once a pass that began after this call has ended. For a selector: one result a name."""
        return self._thread.run(lambda: self._client._reconcile(name, selector, timeout))

    def suspend(self, name: Target) -> SparkApplication:
        """Asks for the run to be stopped."""
        return self._thread.run(lambda: self._client.suspend(name))

    def resume(self, name: Target) -> SparkApplication:
        """Asks for a suspended application to run anew."""
        return self._thread.run(lambda: self._client.resume(name))

    def rerun(self, name: Target) -> SparkApplication:
        """Asks for one new run of the same object, in place of any that is under way."""
        return self._thread.run(lambda: self._client.rerun(name))

    def run_now(self, name: str, *, timeout: float | None = 30) -> SparkApplication:
        """Makes the schedule of that name start a run, and returns the run."""
        return self._thread.run(lambda: self._client.run_now(name, timeout=timeout))

    def delete(self, name: Target, *, wait: bool = True, timeout: float | None = None) -> None:
        """With `wait`, returns once no finalizer holds the application any more. Its pods go after that."""
        self._thread.run(lambda: self._client.delete(name, wait=wait, timeout=timeout))

    def explain(self, name: Target) -> Explanation:
        """Only reads, and needs no operator."""
        return self._thread.run(lambda: self._client.explain(name))

    @contextmanager
    def connect(
        self, name: str, *, port: int = 0, timeout: float | None = None
    ) -> Iterator[ServerConnection]:
        """Waits for the SparkConnect of that name, waking it if idle, and forwards a local port to it."""
        with self._thread.within(self._client.connect(name, port=port, timeout=timeout)) as server:
            yield server


def on_objects(client: Client, act: Callable[[Objects], Awaitable[T]]) -> T:
    """Lends the client's connection for other kinds than applications. It is not public."""
    return client._thread.run(lambda: act(client._client._objects))


def from_objects(client: Client, begin: Callable[[Objects], AsyncGenerator[T]]) -> Generator[T]:
    """As `on_objects`, for a stream."""
    return client._thread.iterate(begin(client._client._objects))


def within_objects(
    client: Client, enter: Callable[[Objects], AbstractAsyncContextManager[T]]
) -> AbstractContextManager[T]:
    """As `on_objects`, for what lasts as long as a `with` block."""
    return client._thread.within(enter(client._client._objects))
