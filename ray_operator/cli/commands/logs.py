"""ray-operator logs"""

import argparse
import sys
from collections.abc import Iterable
from itertools import chain

from ray_operator.cli import options
from ray_operator.model.printable import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_name(parser, "application", "an application, sparkconnect/NAME")
    parser.add_argument(
        "-f", "--follow", action="store_true", help="wait for the run to start, and stay until it ends"
    )
    parser.add_argument("--tail", type=int, default=-1, metavar="LINES", help="start this far from the end")
    parser.add_argument("--executor", type=int, metavar="ID", help="an executor in place of the driver")


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.targets import connect, only_name
    from ray_operator.client.logs import in_lines
    from ray_operator.client.server_logs import server_log
    from ray_operator.client.sync_client import from_objects
    from ray_operator.model.kinds import Kind

    tail = None if arguments.tail == -1 else arguments.tail
    # A file or a pipe gets the log as it is.
    shown = printable if sys.stdout.isatty() else str
    with connect(arguments) as spark:
        (view, name), follow, executor = only_name(arguments, "logs"), arguments.follow, arguments.executor
        lines: Iterable[str]
        if view.kind is Kind.CONNECT:
            lines = chain.from_iterable(
                from_objects(
                    spark, lambda objects: in_lines(server_log(objects, name, executor, follow, tail))
                )
            )
        else:
            lines = spark.logs(name, follow=follow, tail=tail, executor=executor)
        for line in lines:
            # As bytes, so that the terminal's encoding cannot refuse any of it.
            sys.stdout.buffer.write(shown(line).encode())
            if arguments.follow:
                sys.stdout.buffer.flush()
    sys.stdout.buffer.flush()
    return 0
