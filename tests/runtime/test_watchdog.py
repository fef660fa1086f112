"""Real processes, with the checks called in a row instead of every few seconds."""

import subprocess
import sys

import psutil
import pytest

from ray_operator.runtime.watchdog import Watchdog
from tests.support.waiting import wait_for


@pytest.fixture
def process():
    with subprocess.Popen([sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE) as child:
        yield psutil.Process(child.pid)
        child.kill()


def complaints(watchdog, waiting):
    return [watchdog.check(waiting) for _ in range(5)]


def test_an_actor_may_wait_in_its_shard_for_ever(process):
    watchdog = Watchdog(process)
    assert not any(complaints(watchdog, waiting=True) + complaints(watchdog, waiting=True))


def test_one_that_never_comes_back_to_its_shard_has_run_away(process):
    assert complaints(Watchdog(process), waiting=False) == ["", "", "", "", "did not answer for 15 s"]


def test_one_that_is_busy_but_keeps_coming_back_has_not(process):
    watchdog = Watchdog(process)
    for _ in range(20):
        watchdog.heard()
        assert watchdog.check(waiting=False) == ""


def test_a_stopped_one_is_noticed_even_in_its_sleep(process):
    process.suspend()
    wait_for(lambda: process.status() == psutil.STATUS_STOPPED, "the signal")
    assert complaints(Watchdog(process), waiting=True)[-1] == "was frozen for 15 s"


def test_one_that_takes_too_much_memory_is_noticed_at_once(process):
    watchdog = Watchdog(process, most_memory=1 << 20)
    assert wait_for(lambda: watchdog.check(waiting=True), "Python to load") == "took more than 1 MiB"
    assert watchdog.suspicious
