"""ray-operator actors"""

import argparse
import os
import sys
from typing import TYPE_CHECKING

from ray_operator.cli import options

if TYPE_CHECKING:
    from ray_operator.model.snapshot import ActorInfo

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
    parser.add_argument(
        "--port",
        type=int,
        default=os.environ.get("RAY_OPERATOR_HTTP_PORT") or "8080",
        help="the operator's HTTP port on this machine (default: RAY_OPERATOR_HTTP_PORT, then 8080)",
    )
    parser.add_argument("-n", "--namespace", help="default: all")
    options.add_output(parser, "json", "yaml")
    parser.epilog = "Run it in the leading operator's pod with kubectl exec, or through kubectl port-forward."


def run(arguments: argparse.Namespace) -> int:
    import asyncio

    from ray_operator.cli.output import Table, as_list, one_line, print_data
    from ray_operator.client.actors import fetch_actors

    actors = [
        each
        for each in asyncio.run(fetch_actors(arguments.port))
        if arguments.namespace in (None, each.namespace)
    ]
    if arguments.output:
        print_data(as_list(actors), arguments.output)
    elif actors:
        Table(namespaces=True).print([_COLUMNS, *([*map(one_line, _row(each))] for each in actors)])
    else:
        print("No actors found. A standby replica has none.", file=sys.stderr)
    return 0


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
