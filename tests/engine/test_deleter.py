import asyncio

import pytest

from ray_operator.engine.deleter import CONCURRENT_DELETES, Deleter
from ray_operator.engine.effects import Call
from ray_operator.engine.mailbox import Mailbox
from ray_operator.model.errors import ApiError
from tests.support.records import record
from tests.support.virtual_time import run_virtually

MANY = [record(f"big-{number}") for number in range(2000)]


class SlowApi:
    def __init__(self, code: int = 0) -> None:
        self.deleted: list[str] = []
        self._code = code

    async def call(self, call: Call) -> bytes:
        self.deleted.append(call.name)
        await asyncio.sleep(1)
        if self._code:
            raise ApiError(self._code, "refused")
        return b"{}"


def test_g8_a_huge_teardown_delays_no_small_one() -> None:
    async def main() -> None:
        api, big, small = SlowApi(), Mailbox(), Mailbox()
        deleter = Deleter(api)
        deleter.enqueue("a", MANY, big)
        await asyncio.sleep(0.5)
        assert len(api.deleted) == CONCURRENT_DELETES
        deleter.enqueue("a", [record(f"small-{number}") for number in range(5)], small)
        await asyncio.sleep(2)
        assert small.depth == 5
        await asyncio.sleep(200)
        assert (big.depth, deleter.backlog, len(set(api.deleted))) == (2000, 0, 2005)

    run_virtually(main())


def test_g9_what_a_dead_actor_asked_for_is_dropped() -> None:
    async def main() -> None:
        api, mailbox = SlowApi(), Mailbox()
        deleter = Deleter(api)
        deleter.enqueue("a", MANY, mailbox)
        await asyncio.sleep(0.5)
        deleter.forget("a", mailbox)
        await asyncio.sleep(200)
        assert len(api.deleted) == CONCURRENT_DELETES

    run_virtually(main())


@pytest.mark.parametrize(
    ("code", "gone", "problem"),
    [(0, False, ""), (404, True, ""), (409, True, ""), (403, False, "cannot delete pod exec: refused")],
)
def test_every_delete_is_answered_and_an_accepted_one_does_not_mean_gone(
    code: int, gone: bool, problem: str
) -> None:
    async def main() -> None:
        mailbox = Mailbox()
        Deleter(SlowApi(code)).enqueue("a", [record("exec")], mailbox)
        (outcome,) = (await mailbox.take(60, 0)).messages
        assert (outcome.gone, outcome.problem) == (gone, problem)

    run_virtually(main())


def test_only_the_last_answer_wakes_the_actor():
    async def main():
        mailbox = Mailbox()
        Deleter(SlowApi()).enqueue("a", MANY[: 3 * CONCURRENT_DELETES], mailbox)
        news = await mailbox.take(60, pace=30)
        assert len(news.messages) == 3 * CONCURRENT_DELETES
        assert asyncio.get_running_loop().time() == pytest.approx(3, abs=0.01)

    run_virtually(main())
