"""ray-operator connect"""

import argparse
import sys

from ray_operator.cli import options
from ray_operator.model.printable import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_name(parser, "sparkconnect", "a SparkConnect")
    options.add_port(parser)
    options.add_timeout(parser)
    parser.epilog = "Standard output gets only the URL, which holds the server's token if it has one."


def run(arguments: argparse.Namespace) -> int:
    import signal

    from ray_operator.cli.targets import connect, for_each, only_name
    from ray_operator.client.server_connection import connected
    from ray_operator.client.sync_client import within_objects

    def say(words: object) -> None:
        print(one_line(str(words)), file=sys.stderr, flush=True)

    def forward(name: str) -> None:
        with within_objects(
            spark, lambda objects: connected(objects, name, arguments.port, arguments.timeout, say, say)
        ) as server:
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            try:
                print(server.url, flush=True)
                say(f"Forwarding port {server.port} to {name} (Ctrl-C stops it)")
                while True:
                    signal.pause()
            except KeyboardInterrupt:
                return

    _, name = only_name(arguments, "connect")
    with connect(arguments) as spark:
        return for_each([name], forward)
