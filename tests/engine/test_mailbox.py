import asyncio

import pytest
from msgspec.structs import replace

from ray_operator.engine.mailbox import Mailbox
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.model.pods.records import Role
from ray_operator.run.objects import compare_records
from tests.simulation.world import World
from tests.support.records import record
from tests.support.virtual_time import run_virtually


def test_only_the_newest_word_on_each_object_is_kept() -> None:
    mailbox = Mailbox()
    for version in range(1, 10_001):
        mailbox.post_object(record(f"exec-{version % 10}", version), deleted=version == 10_000, urgent=False)
    assert mailbox.depth == 10
    delivery = run_virtually(mailbox.take(0, 0))
    assert delivery.objects["uid-of-exec-0"] == (record("exec-0", 10_000), True)
    assert mailbox.depth == 0


@pytest.mark.parametrize(
    ("role", "posted_at", "taken_at"),
    [(Role.DRIVER, 1, 1), (Role.EXECUTOR, 1, 5), (Role.EXECUTOR, 20, 20), (Role.EXECUTOR, 100, 60)],
)
def test_news_of_the_driver_wakes_at_once_and_other_news_is_paced(
    role: Role, posted_at: int, taken_at: int
) -> None:
    async def main() -> float:
        loop, mailbox = asyncio.get_running_loop(), Mailbox()
        pod = record("pod", role=role)
        loop.call_later(posted_at, mailbox.post_object, pod, False, compare_records(pod, None))
        await mailbox.take(timeout=60, pace=5)
        return loop.time()

    assert run_virtually(main()) == pytest.approx(taken_at, abs=0.01)


def test_g8_ten_thousand_events_cause_a_few_decisions_and_writes(world: World) -> None:
    world.start(executors=1)
    feed, model = world.watch(Kind.POD).feed, world.executors[0].wire

    def report(number: int) -> None:
        tags = model.metadata.labels | {labels.SPARK_EXECUTOR_ID: str(number)}
        metadata = replace(model.metadata, name=f"exec-{number}", uid=f"exec-{number}", labels=tags)
        feed.apply(feed.slim(replace(model, metadata=metadata)), False)

    for number in range(2, 10_002):
        world.loop.call_later(number / 10_000, report, number)
    since, decisions = world.now, world.decisions
    world.run(30)
    assert world.application.status["executorCounts"]["running"] == 10_001
    assert world.decisions - decisions <= 20 and len(world.requests(since=since)) <= 3
