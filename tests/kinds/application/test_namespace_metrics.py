"""Failures, waits, requests and missed ticks by namespace, from versions of a status and a set clock."""

from datetime import UTC, datetime
from itertools import pairwise
from types import SimpleNamespace

import msgspec
import pytest

from ray_operator.engine.metrics import MOST_LABEL_SETS, VALUE, MetricsContext, Samples
from ray_operator.kinds.application import metrics as measures
from ray_operator.kinds.application.api import application_from
from ray_operator.kinds.application.metrics import ApplicationMetrics
from ray_operator.kinds.schedule.api import schedule_from
from ray_operator.kinds.schedule.metrics import MISSED_TICKS, SCHEDULE_OVERDUE, ScheduleMetrics
from ray_operator.model.wire import decode_object

START = 1_800_000_000
REQUESTS = {"driverCores": 1, "driverMemoryMiB": 1024, "executorCores": 2, "executorMemoryMiB": 1024}


def at(seconds):
    return datetime.fromtimestamp(START + seconds, UTC)


def wire(status, namespace="etl", **spec):
    metadata = {"name": "job", "namespace": namespace, "resourceVersion": "1"}
    return decode_object(msgspec.json.encode({"metadata": metadata, "spec": spec, "status": status}))


def application(state, error="", namespace="etl", **status):
    status |= {"applicationState": {"state": state, "errorMessage": error}, "driverInfo": {}}
    return application_from(wire(status, namespace))


def waiting(reason, since, namespace="etl"):
    condition = {"type": "Waiting", "status": "True", "reason": reason, "message": ""}
    return application("SUBMITTED", "", namespace, conditions=[condition | {"lastTransitionTime": at(since)}])


def running(executors, since):
    attempt = {"number": 1, "submissionID": "s", "startTime": at(0), "usage": {"countedUntil": at(since)}}
    run = {"driverUID": "d", "requests": REQUESTS}
    return application("RUNNING", run=run, executorCounts={"running": executors}, attemptHistory=[attempt])


def cached(application):
    return SimpleNamespace(resource=application, state_since=START)


def scrape(metrics, applications, now):
    metrics.add_gauges([*map(cached, applications)], gauges := Samples(), now)
    return gauges


def series(samples, measure):
    found = samples.values.items()
    return {labels: n for (name, labels, slot), n in found if (name, slot) == (measure.name, VALUE) and n}


def test_each_failed_attempt_counts_once_under_its_reason():
    metrics = ApplicationMetrics(MetricsContext())

    def failed(state, number, cause):
        attempt = {"number": number, "submissionID": "s", "startTime": at(0), "outcome": "Failed"}
        return application(state, "any words", runNumber=number, attemptHistory=[attempt | {"cause": cause}])

    versions = [
        application(""),
        failed("SUBMISSION_FAILED", 1, "SubmissionFailed"),
        failed("SUBMISSION_FAILED", 2, "SubmissionFailed"),
        application("RUNNING", runNumber=3),
        failed("FAILING", 3, "OutOfMemory"),
        failed("FAILED", 3, "OutOfMemory"),
    ]
    for before, after in pairwise(versions):
        metrics.changed(cached(before), after, START)

    assert series(metrics.totals, measures.FAILURES) == {
        ("etl", "SubmissionFailed"): 2,
        ("etl", "OutOfMemory"): 1,
    }


def test_waits_and_the_queue():
    metrics = ApplicationMetrics(MetricsContext())
    fleet = [
        waiting("Queued", 0),
        waiting("Queued", 50),
        waiting("ErrImagePull", 90),
        waiting("Suspended", 0),
    ]

    gauges = scrape(metrics, fleet, START + 100)
    metrics.changed(cached(fleet[0]), fleet[0], START + 110)
    metrics.changed(cached(fleet[0]), waiting("DriverPending", 120), START + 120)

    assert series(gauges, measures.WAITING) == {("etl", "Queued"): 2, ("etl", "ImagePullBackOff"): 1}
    assert series(gauges, measures.OLDEST_WAIT) == {("etl", "Queued"): 100, ("etl", "ImagePullBackOff"): 10}
    assert series(gauges, measures.QUEUE_DEPTH) == {("etl",): 2}
    assert series(metrics.totals, measures.QUEUE_WAIT) == {("etl",): 120}


def test_neither_namespaces_nor_reasons_can_multiply_the_series():
    fleet = (waiting(f"R{n}", 0, f"n{n}") for n in range(500))

    gauges = scrape(ApplicationMetrics(MetricsContext()), fleet, START)

    counts = series(gauges, measures.WAITING)
    assert len(counts) == MOST_LABEL_SETS + 1 and sum(counts.values()) == 500


@pytest.mark.parametrize("scrapes", [(), (130, 170)])
def test_requests_count_from_this_process_on_however_often_it_is_scraped(scrapes):
    metrics = ApplicationMetrics(MetricsContext())
    scrape(metrics, [running(0, since=0)], START + 100)
    metrics.changed(cached(running(0, since=0)), running(2, since=110), START + 110)
    for second in scrapes:
        scrape(metrics, [running(2, since=110)], START + second)
    metrics.changed(cached(running(2, since=110)), application("SUCCEEDING"), START + 200)

    assert series(metrics.totals, measures.CORE_SECONDS) == {("etl",): 10 * 1 + 90 * 5}
    assert series(metrics.totals, measures.MEMORY_SECONDS) == {("etl",): (10 * 1 + 90 * 3) * 2**30}


def schedule(next_run, last="a", generation=1, **spec):
    status = {"scheduleState": "Scheduled", "nextRun": at(next_run), "lastRunUID": last}
    return schedule_from(wire(status | {"observedGeneration": generation}, schedule="* * * * *", **spec))


@pytest.mark.parametrize(
    ("after", "missed"),
    [
        (schedule(60, last="b"), {}),
        (schedule(0, last="run now"), {}),
        (schedule(60), {("etl", "Forbid"): 1}),
        (schedule(600, last="b"), {("etl", "Late"): 9}),
        (schedule(10**8, last="b"), {("etl", "Late"): 1000}),
        (schedule(600, last="b", generation=3), {}),
    ],
)
def test_missed_ticks(after, missed):
    metrics = ScheduleMetrics(MetricsContext())

    metrics.changed(SimpleNamespace(resource=schedule(0)), after, START)

    assert series(metrics.totals, MISSED_TICKS) == missed


def test_a_tick_is_overdue_unless_its_schedule_is_suspended():
    gauges, schedules = Samples(), (schedule(0, suspend=True), schedule(60), schedule(600))
    entries = [SimpleNamespace(resource=each, deleted=False) for each in schedules]

    ScheduleMetrics(MetricsContext()).add_gauges(entries, gauges, START + 100)

    assert series(gauges, SCHEDULE_OVERDUE) == {("etl",): 40}
