"""/metrics of a real operator."""

import itertools
import os
import signal

import psutil
import pytest

from tests.support.metrics import Scrape
from tests.support.operators import shard_pids


def scrape(scene):
    status, text = scene.operator.get("/metrics")
    assert status == 200
    return Scrape(text)


def settled(scene):
    """Once the applications of earlier tests are gone."""

    def empty():
        value = scrape(scene)
        return value("ray_operator_applications") == 0 and value

    return scene.wait(empty, "the operator to have no applications")


def test_the_usual_process_series_are_those_of_the_main_process(scene):
    value, process = scrape(scene), psutil.Process(scene.operator.pid)

    assert value("process_start_time_seconds") == pytest.approx(process.create_time(), abs=2)
    assert 0 < value("process_cpu_seconds_total") <= sum(process.cpu_times()[:2]) + 0.01
    assert value("process_resident_memory_bytes") > 0 and value("process_open_fds") > 0


def test_a_run_is_counted_in_either_placement(placed, placement):
    before = settled(placed)
    placed.start()
    placed.wait(lambda: scrape(placed)("spark_executor_running_count") == 2, "two executors in the gauge")
    running = scrape(placed)
    placed.end()
    placed.cleaned()

    def grown(name):
        return scrape(placed)(name) - before(name)

    placed.wait(lambda: grown("ray_operator_cleanup_duration_seconds_count") == 1, "the cleanup to count")
    assert running("spark_application_running_count") == 1
    assert running("ray_operator_actors", placement="dedicated") == (1 if placement else 0)
    for name in ("count", "submit_count", "success_count", "start_latency_seconds_count"):
        assert grown(f"spark_application_{name}") == 1
    assert grown("spark_executor_success_count") == 2
    assert grown("ray_operator_watch_events_total") > 0
    assert running("ray_operator_api_requests_total", verb="create", resource="pods", code="200") >= 1


@pytest.mark.xdist_group("packed")
def test_a_frozen_and_then_killed_shard_neither_hangs_a_scrape_nor_changes_a_count(scene_with):
    scene = scene_with(on_ray=True)
    settled(scene)
    scene.start()
    scene.wait(lambda: scrape(scene)("spark_executor_running_count") == 2, "two executors in the gauge")
    before = scrape(scene)
    pids = shard_pids(scene.operator)
    pid = next(pid for shard, pid in pids.items() if before("ray_operator_actors", shard=str(shard)))

    os.kill(pid, signal.SIGSTOP)
    try:
        frozen = scrape(scene)
    finally:
        os.kill(pid, signal.SIGKILL)
    scene.wait(lambda: scrape(scene)("ray_operator_shard_up") == 2, "the shard to be back")
    after = scrape(scene)

    assert frozen("ray_operator_shard_up") < 2
    assert after("ray_operator_shard_restarts_total") == before("ray_operator_shard_restarts_total") + 1
    for name in ("spark_application_count", "spark_application_submit_count", "spark_executor_running_count"):
        assert frozen(name) == after(name) == before(name) > 0


def test_a_stalled_watch_shows_as_lag(scene):
    def lag():
        return scrape(scene)("ray_operator_watch_lag_seconds", resource="pods")

    def lags_after_a_write():
        # A watch may be renewed at any moment, and the new one is not silent.
        scene.proxy.silence_watches(resource="pods")
        name = next(names)
        scene.submit(name, executors=1, run_time="forever")
        scene.wait(lambda: scene.status(name)["run"], "the run to be recorded")
        return lag() > 0

    names = (f"job{number}" for number in itertools.count())
    scene.wait(lags_after_a_write, "the lag to show")
    scene.proxy.cut_watches(resource="pods")
    scene.wait(lambda: lag() == 0, "the watch to catch up")
