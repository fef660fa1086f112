"""A line that has not moved is a problem of the run at its head."""

from msgspec.structs import replace

from ray_operator.engine.metrics import MetricsContext
from ray_operator.kinds.application import metrics as measures
from ray_operator.kinds.application.metrics import ApplicationMetrics
from ray_operator.kinds.application.summary import problem_of
from ray_operator.model.status.ticket import Ticket
from ray_operator.run.describe.problems import PROBLEM_AFTER
from tests.kinds.application.test_namespace_metrics import START, at, scrape, series, waiting


def queued(**ticket):
    application = waiting("Queued", 0)
    stored = Ticket(since=at(0), note="it is next, and is short of requests.cpu 2", **ticket)
    return replace(application, status=replace(application.status, queue=stored))


def test_g11_the_first_in_line_is_a_problem_once_it_has_been_first_for_long():
    status = queued(next_since=at(1000)).status

    assert problem_of(status, START, START + 1000 + PROBLEM_AFTER - 1).reason == "Queued"
    problem = problem_of(status, START, START + 1000 + PROBLEM_AFTER)
    assert (problem.reason, problem.since) == ("QueueStalled", START + 1000)
    assert problem.cause and "short of requests.cpu 2" in problem.message


def test_g11_the_metric_counts_from_when_the_first_became_first():
    fleet = [queued(), queued(next_since=at(60)), queued(next_since=at(0), admitted=True)]

    gauges = scrape(ApplicationMetrics(MetricsContext()), fleet, START + 100)

    assert series(gauges, measures.QUEUE_STALLED) == {("etl",): 40}
