"""ray-operator actors"""

import argparse
import sys
from typing import TYPE_CHECKING

from ray_operator.cli import options

if TYPE_CHECKING:
    from ray_operator.model.status.snapshot import ActorInfo

_COLUMNS = (
    "NAMESPACE",
    "NAME",
    "KIND",
    "PLACEMENT",
    "SHARD",
    "NODE",
    "PID",
    "MEMORY",
    "MAILBOX",
    "NEXT TIMER",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_connection(parser)
    parser.add_argument("-A", "--all-namespaces", action="store_true", help="show those of every namespace")
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--operator-namespace", metavar="NAME", help="where its pods are (default: look in all)"
    )
    where.add_argument("--port", type=int, help="the HTTP port of an operator on this machine")
    options.add_output(parser, "json", "yaml")


def run(arguments: argparse.Namespace) -> int:
    import asyncio

    from ray_operator.cli.output import Table, as_list, print_data
    from ray_operator.model.printable import one_line

    actors, problems = asyncio.run(_ask(arguments))
    if arguments.output:
        print_data(as_list(actors), arguments.output)
    elif actors:
        Table(namespaces=True).print([_COLUMNS, *([*map(one_line, _row(each))] for each in actors)])
    elif not problems:
        print("No actors found.", file=sys.stderr)
    for problem in problems:
        print("error:", one_line(problem), file=sys.stderr)
    return int(bool(problems))


async def _ask(arguments: argparse.Namespace) -> tuple[list["ActorInfo"], list[str]]:

    from ray_operator.client.actors import actors_at, actors_in, find_operators
    from ray_operator.client.session import Session

    namespace, problems = arguments.namespace, list[str]()
    if arguments.port is not None:
        actors = await actors_at(arguments.port, f"port {arguments.port}")
    else:
        session = Session(arguments.kubeconfig, arguments.context)
        try:
            namespace = namespace or (await session.transport()).connection.default_namespace
            actors, problems = await actors_in(
                session, await find_operators(session, arguments.operator_namespace)
            )
        finally:
            await session.close()
    return [
        each for each in actors if arguments.all_namespaces or namespace in (None, each.namespace)
    ], problems


def _row(actor: "ActorInfo") -> tuple[str, ...]:
    return (
        actor.namespace,
        actor.name,
        actor.kind,
        actor.placement,
        str(actor.shard),
        actor.node[:8],
        str(actor.pid),
        "-" if actor.memory_bytes is None else f"{actor.memory_bytes / 2**20:.0f}Mi",
        str(actor.mailbox),
        f"{actor.next_wake_up:%Y-%m-%dT%H:%M:%SZ} {actor.wake_reason}" if actor.next_wake_up else "-",
    )
