"""The current run's executors, and how they ended. From status, since their pods are soon gone."""

from ray_operator.client.application import SparkApplication
from ray_operator.console.markup import Node, h
from ray_operator.console.parts import address, badge, empty, facts, row, section, table, when, whole_number
from ray_operator.model.status import ExecutorHealth

_MOST_SHOWN = 50
# In the order in which they are listed.
_STAGES = {"FAILED": "failed", "PENDING": "waiting", "RUNNING": "running", "COMPLETED": "completed"}
_ORDER = {state: index for index, state in enumerate(_STAGES)}


def executors(application: SparkApplication) -> Node:
    status = application.status
    counts, health = status.executor_counts, status.executor_health or ExecutorHealth()
    if not (counts or status.executor_state):
        return section("Executors", empty("This run has had no executor."))
    tally = {state: getattr(counts, state.lower(), 0) for state in _STAGES}
    totals = [badge(f"{count:,} {state.lower()}", _STAGES[state]) for state, count in tally.items() if count]
    trouble = facts(
        ("Cannot start", health.obstacle),
        ("Last failure", health.last_failure and [health.last_failure, ", ", when(health.last_failure_time)]),
    )
    ordered = sorted(status.executor_state.items(), key=lambda each: (_ORDER.get(each[1], 0), -_id(each[0])))
    rows = (_row(application, name, state) for name, state in ordered[:_MOST_SHOWN])
    rest = len(ordered) - _MOST_SHOWN
    return section(
        "Executors",
        trouble,
        table(("Executor", "State", "Log"), rows),
        h("p.note", f"And {rest:,} more.") if rest > 0 else None,
        aside=h("span.badges", totals),
    )


def _id(name: str) -> int:
    """Status names an executor by its pod, which ends in its id, or by the id alone."""
    return whole_number(name.rpartition("-")[2]) or 0


def _row(application: SparkApplication, name: str, state: str) -> Node:
    href = address(
        "applications", application.namespace, application.name, query={"executor": str(_id(name))}
    )
    log = h("a", "Show", href=href, aria_label=f"Show the log of {name}", data_reveal="pod-log")
    has_log = _id(name) and state in ("RUNNING", "FAILED")
    return row(name, h("td.name", name), badge(state, _STAGES.get(state, "waiting")), log if has_log else "")
