"""The current run's executors, and how they ended. From status, since their pods are soon gone."""

from ray_operator.client.application import SparkApplication
from ray_operator.console.markup import Node, h
from ray_operator.console.parts import address, badge, empty, facts, row, section, table, when, whole_number
from ray_operator.model.status.fields import ExecutorFailure, ExecutorHealth
from ray_operator.run.describe.sections import how_it_ended

_MOST_SHOWN = 50
# In the order in which they are listed.
_TONES = {"FAILED": "failed", "PENDING": "waiting", "RUNNING": "running", "COMPLETED": "completed"}
_ORDER = {state: index for index, state in enumerate(_TONES)}


def executors(application: SparkApplication) -> Node:
    status = application.status
    counts, health = status.executor_counts, status.executor_health or ExecutorHealth()
    if not (counts or status.executor_state):
        return section("Executors", empty("This run has had no executor."))
    tally = {state: getattr(counts, state.lower(), 0) for state in _TONES}
    totals = [badge(f"{count:,} {state.lower()}", _TONES[state]) for state, count in tally.items() if count]
    failures = {each.name: each for each in status.executor_failures}
    # An earlier release kept only the latest failure, as a sentence.
    latest = "" if failures else health.last_failure
    ends = sorted(status.executor_ends.items(), key=lambda each: -each[1])
    trouble = facts(
        ("Ended", ", ".join(f"{count:,} {cause}" for cause, count in ends)),
        ("Last failure", latest and [latest, ", ", when(health.last_failure_time)]),
    )
    states = dict.fromkeys(failures, "FAILED") | status.executor_state
    ordered = sorted(states.items(), key=lambda each: (_ORDER.get(each[1], 0), -_id(each[0])))
    rows = (_row(application, name, state, failures.get(name)) for name, state in ordered[:_MOST_SHOWN])
    rest = len(ordered) - _MOST_SHOWN
    return section(
        "Executors",
        trouble,
        table(("Executor", "State", "Log", "How it ended"), rows),
        h("p.note", f"And {rest:,} more.") if rest > 0 else None,
        aside=h("span.badges", totals),
    )


def _id(name: str) -> int:
    """Status names an executor by its pod, which ends in its id, or by the id alone."""
    return whole_number(name.rpartition("-")[2]) or 0


def _row(application: SparkApplication, name: str, state: str, failure: ExecutorFailure | None) -> Node:
    href = address(
        "applications", application.namespace, application.name, query={"executor": str(_id(name))}
    )
    log = h("a", "Show", href=href, aria_label=f"Show the log of {name}", data_reveal="pod-log")
    has_log = _id(name) and state in ("RUNNING", "FAILED")
    ending = h(
        "td.prose.quiet",
        [h("b", failure.cause), f" {how_it_ended(failure)}, ", when(failure.time)] if failure else None,
    )
    return row(
        name, h("td.name", name), badge(state, _TONES.get(state, "waiting")), log if has_log else "", ending
    )
