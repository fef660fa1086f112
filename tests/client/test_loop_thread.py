"""What is left after a blocking client closes."""

import asyncio
import threading

from ray_operator.client.loop_thread import LoopThread


async def nothing():
    pass


def start_call(loop, call):
    """Returns once the call runs on a worker, with nobody waiting for it, as after Ctrl-C."""
    started, workers = threading.Event(), []

    def work():
        workers.append(threading.current_thread())
        started.set()
        call()

    async def begin():
        asyncio.get_running_loop().run_in_executor(None, work)

    loop.run(begin)
    assert started.wait(30)
    return workers[0]


def test_close_waits_for_a_worker_that_is_about_to_end():
    closing = threading.Event()

    async def on_close():
        closing.set()

    def busy():
        closing.wait(30)
        # Far longer than the loop takes to close.
        threading.Event().wait(0.1)

    loop = LoopThread(on_close)
    worker = start_call(loop, busy)

    loop.close()

    assert not worker.is_alive()


def test_close_returns_while_a_worker_waits_for_a_pipe():
    written, closed = threading.Event(), threading.Event()

    async def on_close():
        closed.set()

    loop = LoopThread(on_close)
    worker = start_call(loop, lambda: written.wait(60))

    loop.close()

    assert closed.is_set() and worker.is_alive()
    written.set()
    worker.join()


def test_the_garbage_collector_may_close_it_on_a_worker():
    loop, returned = LoopThread(nothing), threading.Event()
    now = threading.Event()
    worker = start_call(loop, lambda: (now.wait(30), loop.close(), returned.set()))

    now.set()

    assert returned.wait(30)
    worker.join()


def test_close_ends_what_was_left_half_read_before_the_connections_go():
    ended = []

    async def lines():
        try:
            yield "first"
        finally:
            ended.append("log")

    async def on_close():
        ended.append("connections")

    loop = LoopThread(on_close)
    unfinished = loop.iterate(lines())
    next(unfinished)

    loop.close()

    assert ended == ["log", "connections"]
