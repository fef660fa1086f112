"""When readings of drivers start, in virtual time."""

import asyncio
from types import SimpleNamespace

import pytest

from ray_operator.engine.effects import Result
from ray_operator.model.pods.web_ui import WebUi
from ray_operator.model.tasks import Page
from ray_operator.run.measure.driver_api import DriverApi
from ray_operator.runtime import page_turns
from ray_operator.runtime.page_turns import PageTurns
from tests.support.virtual_time import run_virtually

PAGE = Page("team", "job-driver", WebUi("10.0.0.1", 4040), "/")


def now():
    return asyncio.get_running_loop().time()


@pytest.fixture(autouse=True)
def virtual_clock(monkeypatch):
    monkeypatch.setattr(page_turns, "time", SimpleNamespace(monotonic=now))


def readings(pages, requests=1, is_direct=True, bursting=()):
    """When each reading's first and last request went out."""

    async def read(turns, page):
        await turns.wait(page, is_direct)
        began = now()
        for _ in range(requests - 1):
            await asyncio.sleep(0.001)
            await turns.wait(page._replace(follows=True), is_direct)
        return began, now()

    async def run():
        turns = PageTurns(lambda namespace: namespace in bursting)
        return await asyncio.gather(*(read(turns, page) for page in pages))

    return run_virtually(run())


@pytest.mark.parametrize(
    ("is_direct", "bursting", "rate"), [(True, (), 200), (False, (), 30), (True, ("team",), 10)]
)
def test_all_requests_count_but_a_reading_that_has_begun_never_waits(is_direct, bursting, rate):
    times = readings([PAGE] * 600, 5, is_direct, bursting)
    assert max(end for _, end in times) == pytest.approx(3000 / rate, rel=0.05)
    assert max(end - began for began, end in times) < 0.01


def test_a_few_young_runs_are_read_at_once():
    assert max(began for began, _ in readings([PAGE._replace(slack=28)] * 5)) < 0.3


def test_many_young_runs_are_put_off_but_only_by_their_slack():
    starts = [began for began, _ in readings([PAGE._replace(slack=28)] * 1000)]
    assert sum(each < 10 for each in starts) == pytest.approx(200, abs=2)
    assert max(starts) < 28 + 1000 / 200


def test_young_runs_do_not_hold_up_a_reading_that_is_due():
    assert readings([*[PAGE._replace(slack=28)] * 1000, PAGE])[-1][0] < 0.05


@pytest.mark.parametrize("slack", [0, 28])
def test_g8_a_crowded_namespace_does_not_hold_up_another(slack):
    page = PAGE._replace(slack=slack)
    assert readings([*[page] * 2000, page._replace(namespace="other")], 5)[-1][0] < 0.5


def test_only_the_first_request_of_a_reading_waits_its_turn():
    api, pages = DriverApi("team", "job-driver", PAGE.ui, "spark-1", slack=28), []
    for path in ("allexecutors", "stages"):
        effect = api.get(path, list)
        pages.append(next(effect).argument)
        with pytest.raises(StopIteration):
            effect.send(Result(b"[]"))
    assert [(each.follows, each.slack) for each in pages] == [(False, 28), (True, 28)]
