"""Schedules, with their recent runs and the next."""

import time
from collections import defaultdict
from collections.abc import Sequence

import msgspec

from ray_operator.client.application import stored
from ray_operator.client.schedules import SUSPENDED, schedule_problem, schedule_state
from ray_operator.console.fleet import Entry
from ray_operator.console.markup import Content, Node, h
from ray_operator.console.pages.spec import spec_section
from ray_operator.console.parts import (
    address,
    application_link,
    badge,
    empty,
    facts,
    paged,
    row,
    section,
    state_badge,
    table,
    title,
    when,
)
from ray_operator.console.visit import View, Visit
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.model.schedule import FAILED_VALIDATION, SCHEDULED, Schedule, schedule_from
from ray_operator.model.wire import WireObject, decode_object

_RUNS_IN_A_ROW = 8
_TONES = {SCHEDULED: "running", SUSPENDED: "suspended", FAILED_VALIDATION: "failed"}


async def list_page(visit: Visit) -> View:
    listed = await visit.listed(Kind.SCHEDULE)
    runs = _runs(visit)
    shown, pager = paged(listed, "/schedules", visit.query)
    rows = (
        row(
            each.key.uid,
            h("td.name", h("a", each.key.name, href=address("schedules", each.key.namespace, each.key.name))),
            h("td.name.quiet", each.key.namespace),
            _state(each),
            _timetable(each),
            _dots(runs[each.key.uid]),
            when(each.status.last_run),
            _next(each),
            h("td.message", _message(each, wire)),
        )
        for each, wire in zip(map(schedule_from, shown), shown, strict=True)
    )
    columns = ("Name", "Namespace", "State", "Schedule", "Recent runs", "Last run", "Next run", "Message")
    content = (
        h("section", table(columns, rows), pager) if shown else empty(f"There is no schedule {visit.where}.")
    )
    return View("Schedules", [visit.heading("Schedules"), content])


async def page(visit: Visit) -> View:
    namespace, name = visit.namespace, visit.name
    wire = decode_object(await visit.session.request("GET", Kind.SCHEDULE.path(namespace, name)))
    schedule = schedule_from(wire)
    rules = None if isinstance(schedule.rules, str) else schedule.rules
    runs, pager = paged(_runs(visit)[schedule.key.uid], address("schedules", namespace, name), visit.query)
    rows = (
        row(
            each.application.uid,
            h("td.name", application_link(namespace, each.name)),
            state_badge(each.application.state),
            when(each.created_at),
            when(each.application.status.termination_time),
            h("td.message", each.application.headline),
        )
        for each in runs
    )
    about = facts(
        ("Schedule", _timetable(schedule)),
        ("Next run", _next(schedule)),
        ("Last run", when(schedule.status.last_run)),
        ("Concurrency", rules and (rules.concurrency_policy or "Allow")),
        ("Message", _message(schedule, wire)),
    )
    verb = "resume" if schedule.suspended else "suspend"
    commands = [
        visit.command("Run now", "run-now", name, namespace=namespace),
        visit.command(verb.capitalize(), verb, f"schedule/{name}", namespace=namespace),
    ]
    columns = ("Name", "State", "Started", "Ended", "Message")
    content = [
        title("Schedules", "schedules", namespace, name, _state(schedule)),
        section("Timetable", about, commands),
        section("Recent runs", table(columns, rows) if runs else empty("No run of it exists."), pager),
        spec_section(msgspec.json.decode(schedule.template)),
    ]
    return View(f"{namespace}/{name}", content)


def _runs(visit: Visit) -> defaultdict[str, list[Entry]]:
    """By their schedule's UID, the newest first."""
    visit.follow(lambda each: labels.SCHEDULE_NAME in stored(each).labels)
    runs = defaultdict(list)
    for each in sorted(visit.applications(), key=lambda each: -each.created_at):
        if each.schedule:
            runs[each.schedule.uid].append(each)
    return runs


def _state(schedule: Schedule) -> Node:
    state = schedule_state(schedule)
    return badge(state, _TONES.get(state, "waiting"))


def _message(schedule: Schedule, wire: WireObject) -> Content:
    created = wire.metadata.creation_timestamp
    problem = schedule_problem(schedule, created.timestamp() if created else 0.0, time.time())
    return [h("b", problem.reason), " ", problem.message] if problem else schedule.status.reason


def _timetable(schedule: Schedule) -> Content:
    if isinstance(schedule.rules, str):
        return schedule.rules
    return [h("code", schedule.rules.schedule), " ", h("span.quiet", schedule.rules.time_zone)]


def _next(schedule: Schedule) -> Content:
    return (
        when(schedule.status.next_run) if schedule_state(schedule) == SCHEDULED else h("span.quiet", "none")
    )


def _dots(runs: Sequence[Entry]) -> Node:
    dots = (
        h(
            f"a.dot.{each.stage}",
            href=address("applications", each.namespace, each.name),
            title=(words := f"{each.name}: {each.application.state or 'NEW'}"),
            aria_label=words,
        )
        for each in reversed(runs[:_RUNS_IN_A_ROW])
    )
    return h("span.dots", dots)
