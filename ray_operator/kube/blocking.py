"""For a call that may never return, such as a login in a browser or a question to a dead Ray head."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


async def in_daemon_thread(call: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, except that Python exits without waiting for a call that was given up."""
    result: Future[T] = Future()

    def run() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(call())
            except Exception as error:
                result.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        return await asyncio.wrap_future(result)
    finally:
        if result.done():
            thread.join()
