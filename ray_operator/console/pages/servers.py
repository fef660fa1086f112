"""Spark Connect servers: whether each takes clients, and how to reach it."""

import time

import msgspec

from ray_operator.client.evidence import place_in_queue
from ray_operator.client.servers import server_message, server_problem, what_comes_next, why_in_state
from ray_operator.console.markup import Content, Node, h
from ray_operator.console.pages.queues import queue_reader
from ray_operator.console.pages.spec import spec_section
from ray_operator.console.parts import (
    address,
    badge,
    empty,
    facts,
    lines,
    number,
    paged,
    row,
    section,
    sentence,
    table,
    title,
    when,
)
from ray_operator.console.visit import View, Visit
from ray_operator.model.connect import FAILED, IDLE, PORT, READY, SUSPENDED, Connect, connect_from
from ray_operator.model.kinds import Kind
from ray_operator.model.wire import decode_object

_TONES = {READY: "running", FAILED: "failed", IDLE: "suspended", SUSPENDED: "suspended"}


async def list_page(visit: Visit) -> View:
    shown, pager = paged(await visit.listed(Kind.CONNECT), "/servers", visit.query)
    columns = ("Name", "Namespace", "State", "Starts#", "Executors#", "Created", "Message")
    listing = h("section", table(columns, (_row(connect_from(each)) for each in shown)), pager)
    content = listing if shown else empty(f"There is no Connect server {visit.where}.")
    return View("Connect servers", [visit.heading("Connect servers"), content])


async def page(visit: Visit) -> View:
    namespace, name = visit.namespace, visit.name
    server = connect_from(
        decode_object(await visit.session.request("GET", Kind.CONNECT.path(namespace, name)))
    )
    content = [
        title("Connect servers", "servers", namespace, name, _state(server)),
        await _explanation(visit, server),
        _last_loss(server),
        spec_section(
            msgspec.json.decode(server.spec), facts(("Policies", ", ".join(server.status.policy_names)))
        ),
    ]
    return View(str(server.key), content)


def _state(server: Connect) -> Node:
    return badge(server.state, _TONES.get(server.state, "waiting"))


def _row(server: Connect) -> Node:
    key, problem = server.key, server_problem(server, time.time())
    message: Content = [h("b", problem.reason), " ", problem.message] if problem else server_message(server)
    return row(
        key.uid,
        h("td.name", h("a", key.name, href=address("servers", key.namespace, key.name))),
        h("td.name.quiet", key.namespace),
        _state(server),
        number(server.status.run_number),
        number(server.status.executors.get("running", 0)),
        h("td.quiet", when(server.created_at)),
        h("td.message", message),
    )


async def _explanation(visit: Visit, server: Connect) -> Node:
    key, status, problem = server.key, server.status, server_problem(server, time.time())
    queue = await place_in_queue(visit.session, key, status.queue, Kind.CONNECT, queue_reader(visit))
    service, target = status.server.service_name, f"sparkconnect/{key.name}"
    commands = {"Resume": ("resume", target)} if server.suspended else {"Connect": ("connect", key.name)}
    return h(
        "section.explanation" + (".trouble" if problem else ""),
        h("h2", sentence(problem.cause if problem else why_in_state(server))),
        facts(
            ("Why", problem.message if problem else ""),
            ("In the cluster", service and h("code", f"sc://{service}.{key.namespace}.svc:{PORT}")),
            ("Token", status.token_secret and f"from Secret {status.token_secret}"),
            ("Pod", status.server.pod_name),
            ("Executors", ", ".join(f"{count:,} {phase}" for phase, count in status.executors.items())),
            ("Queue", lines(queue)),
            ("Next", what_comes_next(server)),
        ),
        (
            visit.command(label, *words, namespace=key.namespace)
            for label, words in (commands | {"Its log": ("logs", target)}).items()
        ),
        aria_label="Explanation",
        data_key="explanation",
    )


def _last_loss(server: Connect) -> Node | None:
    if (failure := server.status.last_failure) is None:
        return None
    log = failure.log_tail and h("pre", failure.log_tail, tabindex="0")
    return section("Last loss", facts(("When", when(failure.time)), ("Why", failure.message)), log)
