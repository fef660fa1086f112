"""An event loop on a thread of its own, so that blocking calls work whether or not the caller runs one."""

import asyncio
import os
import threading
import weakref
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, AsyncExitStack, contextmanager, suppress
from typing import Any, TypeVar

from ray_operator.client.errors import ClientError
from ray_operator.client.fork_safety import renew_after_fork

T = TypeVar("T")

_THREAD_NAME = "ray-operator-client"
# A worker cannot be cancelled, and one that waits for a pipe or a store must not hold up `close`.
_WORKERS_TIMEOUT = 2.0


class LoopThread:
    """`on_close` is awaited on the loop just before the loop is closed."""

    def __init__(self, on_close: Callable[[], Awaitable[None]]) -> None:
        self._on_close = on_close
        self._closed = False
        self.renew()
        renew_after_fork(self)

    def renew(self) -> None:
        """The thread starts with the first call, since most forked children never make one."""
        self._lock = threading.RLock()
        self._loop_closed = threading.Event()
        self._iterated: weakref.WeakSet[AsyncGenerator[Any]] = weakref.WeakSet()
        self._running: tuple[asyncio.AbstractEventLoop, threading.Thread] | None = None

    def run(self, start: Callable[[], Awaitable[T]]) -> T:
        async def call() -> T:
            return await start()

        with self._lock:
            if self._closed:
                raise ClientError("the client is closed")
            future = asyncio.run_coroutine_threadsafe(call(), self._loop())
        try:
            return future.result()
        except CancelledError:
            raise ClientError("the client is closed") from None
        finally:
            # After Ctrl-C, the work must not go on behind the caller's back.
            future.cancel()

    def iterate(self, items: AsyncGenerator[T]) -> Generator[T]:
        """Takes one item at a time, so a slow reader slows the source."""
        process = os.getpid()
        with self._lock:
            self._iterated.add(items)
        try:
            while os.getpid() == process:
                try:
                    yield self.run(lambda: anext(items))
                except StopAsyncIteration:
                    return
            raise ClientError("this watch or log was begun before a fork; begin it again")
        finally:
            with self._lock:
                if not self._closed and os.getpid() == process:
                    asyncio.run_coroutine_threadsafe(_close(items), self._loop())

    @contextmanager
    def within(self, manager: AbstractAsyncContextManager[T]) -> Iterator[T]:
        stack, process = AsyncExitStack(), os.getpid()
        try:
            yield self.run(lambda: stack.enter_async_context(manager))
        finally:
            if not self._closed and os.getpid() == process:
                self.run(stack.aclose)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            running, self._running = self._running, None
        if running:
            loop, thread = running
            loop.call_soon_threadsafe(loop.stop)
            # The garbage collector may call this on any thread.
            if threading.current_thread() is not thread:
                self._loop_closed.wait()
                thread.join(_WORKERS_TIMEOUT)

    def _loop(self) -> asyncio.AbstractEventLoop:
        if self._running is None:
            loop = asyncio.new_event_loop()
            thread = threading.Thread(target=self._serve, args=[loop], name=_THREAD_NAME, daemon=True)
            thread.start()
            self._running = loop, thread
        return self._running[0]

    def _serve(self, loop: asyncio.AbstractEventLoop) -> None:
        # Closing a loop only asks its workers to end. Leaving this block waits for them.
        with ThreadPoolExecutor(thread_name_prefix=_THREAD_NAME) as workers:
            try:
                loop.set_default_executor(workers)
                loop.run_forever()
                loop.run_until_complete(self._shut_down())
                loop.close()
            finally:
                self._loop_closed.set()

    async def _shut_down(self) -> None:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in filter(None, others):
            task.cancel()
        await asyncio.gather(*filter(None, others), return_exceptions=True)
        with self._lock:
            unfinished = list(self._iterated)
        await asyncio.gather(*map(_close, unfinished), return_exceptions=True)
        await self._on_close()


async def _close(items: AsyncGenerator[Any]) -> None:
    # An interrupted generator is still running, so aclose raises. Its cancellation closes it.
    with suppress(RuntimeError):
        await items.aclose()
