"""Spark Connect servers by state, and their restarts, from versions of a status."""

from types import SimpleNamespace

import pytest

from ray_operator.engine.metrics import MetricsContext, Samples
from ray_operator.kinds.connect.api import connect_from
from ray_operator.kinds.connect.metrics import SERVER_RESTARTS, SERVERS, ServerMetrics
from tests.kinds.application.test_namespace_metrics import at, series, wire

IDLE = {"type": "Idle", "status": "True", "reason": "IdleTimeout", "message": "", "lastTransitionTime": at(0)}


def entry(server):
    return SimpleNamespace(resource=server, deleted=False)


def with_pod(number, **status):
    return connect_from(wire({"runNumber": number, "run": {"driverUID": "pod"}, **status}))


def test_a_server_that_was_stopped_on_purpose_is_not_counted_as_unready():
    wires = [
        wire({}),
        wire({"state": "Ready"}),
        wire({"state": "NotReady"}),
        wire({"state": "NotReady", "conditions": [IDLE]}),
        wire({"state": "NotReady"}, suspend=True),
        wire({"state": "Failed"}),
    ]
    gauges = Samples()
    ServerMetrics(MetricsContext()).add_gauges([entry(connect_from(each)) for each in wires], gauges, 0.0)
    states = ("New", "Ready", "NotReady", "Idle", "Suspended", "Failed")
    assert series(gauges, SERVERS) == {("etl", state): 1 for state in states}


@pytest.mark.parametrize(
    ("before", "after", "counted"),
    [
        (None, with_pod(7), {}),
        (connect_from(wire({})), with_pod(1), {}),
        (with_pod(2), with_pod(2, state="Ready"), {}),
        (with_pod(1), with_pod(2), {("etl", "Request"): 1}),
        (with_pod(1), with_pod(2, consecutiveFailures=1), {("etl", "Failure"): 1}),
    ],
)
def test_each_pod_after_the_first_is_one_restart(before, after, counted):
    metrics = ServerMetrics(MetricsContext())
    metrics.changed(entry(before), after, 0.0)
    assert series(metrics.totals, SERVER_RESTARTS) == counted
