"""One application: why it is as it is, and then the evidence."""

from collections.abc import Iterator

from ray_operator.client.application import SparkApplication, stored
from ray_operator.client.evidence import explanation_of
from ray_operator.client.explanation import Explanation
from ray_operator.client.headline import FAILED_STATES
from ray_operator.console.fleet import entry_of
from ray_operator.console.log import TAIL_LINES
from ray_operator.console.markup import Content, Node, h
from ray_operator.console.pages.executors import executors
from ray_operator.console.pages.queues import queue_reader
from ray_operator.console.pages.spec import effective_spec
from ray_operator.console.pages.timeline import timeline
from ray_operator.console.parts import (
    address,
    facts,
    lines,
    outside_link,
    section,
    sentence,
    state_badge,
    title,
    when,
)
from ray_operator.console.visit import View, Visit
from ray_operator.model import conditions
from ray_operator.model.status import State

_NO_LOG_YET = (State.NEW, State.SUBMITTED)


async def page(visit: Visit) -> View:
    key = visit.namespace, visit.name
    visit.follow(lambda each: (each.namespace, each.name) == key)
    application = await visit.application()
    explanation = await explanation_of(visit.session, application, queue_reader(visit))
    content = [
        title("Applications", "", *key, state_badge(application.state), _links(application)),
        _about(application),
        _explanation(visit, application, explanation),
        timeline(application),
        _log(visit, application, explanation),
        executors(application),
        await effective_spec(visit, application, explanation),
    ]
    return View(str(application), content)


def _links(application: SparkApplication) -> Iterator[Node]:
    if url := application.status.history_url:
        yield outside_link("History server", url)
    if application.state is State.RUNNING:
        href = address("spark-ui", application.namespace, application.name)
        yield h("a.button", "Spark UI", href=href, target="_blank", rel="noopener", title="By a port forward")
        if url := application.status.driver_info.web_ui_ingress_address:
            yield outside_link("Its public address", url)


def _about(application: SparkApplication) -> Node:
    inner, owner = stored(application), entry_of(application).schedule
    run_of = owner and h(
        "span", "Run of ", h("a", owner.name, href=address("schedules", owner.namespace, owner.name))
    )
    tags = [h("a.tag", tag, href=address(query={"q": tag})) for tag in map("=".join, inner.labels.items())]
    return h("p.about", h("span", "Created ", when(inner.created_at)), run_of, tags, data_key="about")


def _explanation(visit: Visit, application: SparkApplication, explanation: Explanation) -> Node:
    problem = application.problem
    memory = explanation.memory
    has_failed = explanation.failed_attempt is not None and explanation.state in FAILED_STATES
    headline = problem.cause if problem else explanation.why
    failed = application.status.last_failed
    if problem and failed and failed.shortage and problem.reason == failed.cause:
        headline = f"{'the driver' if failed.shortage.role == 'driver' else 'executors'} ran out of memory"
    # An exception is shown as the program spelt it.
    by_exception = has_failed and explanation.cause != explanation.why
    attempt = f"Attempt {explanation.failed_attempt}, {explanation.reason}"
    return h(
        "section.explanation" + (".trouble" if problem else ""),
        h("h2", explanation.cause if by_exception else sentence(headline)),
        facts(
            ("Why", "" if headline == explanation.why else explanation.why),
            ("Failed", attempt if has_failed else ""),
            ("Edit", explanation.held_edit),
            (
                "Last failed",
                f"{attempt}: {explanation.cause}" if explanation.cause and not has_failed else "",
            ),
            ("Advice", explanation.advice),
            (
                "Stack trace",
                h("pre", explanation.stack_trace, tabindex="0") if explanation.stack_trace else None,
            ),
            ("Blocked by", lines(each for each in explanation.blocked_by if each != explanation.why)),
            ("Queue", lines(explanation.queue)),
            ("Driver", explanation.driver),
            ("Next", lines(explanation.next)),
            ("Memory", [h("p", memory[0]), h("pre", "\n".join(memory[1:]))] if memory else None),
            ("Warnings", lines(explanation.warnings)),
        ),
        _commands(visit, application),
        aria_label="Explanation",
        data_key="explanation",
    )


def _commands(visit: Visit, application: SparkApplication) -> Content:
    if stored(application).control.suspend:
        verbs = ["resume"]
    else:
        is_idle = application.state.final or application.status.holds(conditions.AWAITS_RERUN)
        verbs = ["rerun"] if is_idle else ["suspend"]
    name, namespace = application.name, application.namespace
    return [visit.command(verb.capitalize(), verb, name, namespace=namespace) for verb in verbs]


def _log(visit: Visit, application: SparkApplication, explanation: Explanation) -> Node:
    namespace, name, status = application.namespace, application.name, application.status
    executor = visit.number("executor")
    chosen = [] if executor is None else ["--executor", str(executor)]
    # The browser starts anew when this changes, so it names all that makes it another log.
    log = {
        "executor": "" if executor is None else str(executor),
        "run": status.submission_id,
        "started": str(application.state not in _NO_LOG_YET),
        "archives": str(len(status.archives)),
    }
    back = h("a", "Back to the driver's log", href=address("applications", namespace, name))
    last_words = explanation.log_tail and h(
        "details",
        h("summary", f"The last lines of attempt {explanation.log_attempt}, which failed"),
        h("pre", explanation.log_tail),
        data_key="last words",
    )
    attempt = f"Attempt {status.run_number}, from" if status.run_number else "From"
    caption = f"{attempt} the last {TAIL_LINES:,} lines on. Values that look like secrets are hidden"
    return section(
        "Log" if executor is None else f"Log of executor {executor}",
        h("pod-log", data_source=address("log", namespace, name, query=log), data_key="log"),
        last_words,
        visit.command("The whole log", "logs", name, *chosen, namespace=namespace),
        aside=back if chosen else h("span.quiet", caption),
    )
