"""ray-operator logs"""

import argparse
import sys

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

    view, name = only_name(arguments)
    tail = None if arguments.tail == -1 else arguments.tail
    # A file or a pipe gets the log as it is.
    shown = printable if sys.stdout.isatty() else str
    with connect(arguments) as spark:
        resources = spark.resources(view.name)
        for line in resources.logs(name, follow=arguments.follow, tail=tail, executor=arguments.executor):
            # As bytes, so that the terminal's encoding cannot refuse any of it.
            sys.stdout.buffer.write(shown(line).encode())
            if arguments.follow:
                sys.stdout.buffer.flush()
    sys.stdout.buffer.flush()
    return 0
