"""ray-operator actors"""

import argparse
import sys
from typing import TYPE_CHECKING

from ray_operator.cli import options

if TYPE_CHECKING:
    from ray_operator.model.status.snapshot import ActorInfo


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
    from ray_operator.cli.output import Table, as_list, print_data, print_errors
    from ray_operator.model.printable import one_line

    actors, problems = _ask(arguments)
    if arguments.output:
        print_data(as_list(actors), arguments.output)
    elif actors:
        rows = [*map(_row, actors)]
        cells = ([one_line(str(cell)) for cell in row.values()] for row in rows)
        Table(namespaces=True).print([list(rows[0]), *cells])
    elif not problems:
        print("No actors found.", file=sys.stderr)
    return print_errors(*problems)


def _ask(arguments: argparse.Namespace) -> tuple[list["ActorInfo"], list[str]]:
    import asyncio

    from ray_operator.cli.targets import connect
    from ray_operator.client.actors import actors_at

    everywhere = arguments.all_namespaces
    if arguments.port is None:
        with connect(arguments) as spark:
            return spark.actors(all_namespaces=everywhere, operator_namespace=arguments.operator_namespace)
    # An operator on this machine is asked without a client, so that no kubeconfig is needed.
    actors = asyncio.run(actors_at(arguments.port, f"port {arguments.port}"))
    return [each for each in actors if everywhere or arguments.namespace in (None, each.namespace)], []


def _row(actor: "ActorInfo") -> dict[str, object]:
    timer = actor.next_wake_up and f"{actor.next_wake_up:%Y-%m-%dT%H:%M:%SZ} {actor.wake_reason}"
    return {
        "NAMESPACE": actor.namespace,
        "NAME": actor.name,
        "KIND": actor.kind,
        "PLACEMENT": actor.placement,
        "SHARD": actor.shard,
        "NODE": actor.node[:8],
        "PID": actor.pid,
        "MEMORY": "-" if actor.memory_bytes is None else f"{actor.memory_bytes / 2**20:.0f}Mi",
        "MAILBOX": actor.mailbox,
        "NEXT TIMER": timer or "-",
    }
