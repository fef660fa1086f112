"""ray-operator connect"""

import argparse
import sys

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_name(parser, "sparkconnect", "a SparkConnect")
    options.add_port(parser)
    options.add_timeout(parser)
    parser.epilog = "Standard output gets only the URL, which holds the server's token if it has one."


def run(arguments: argparse.Namespace) -> int:
    import logging
    import signal

    from ray_operator.cli.targets import connect, for_each, only_name

    # The client logs what it waits for, and why a connection failed.
    log, handler = logging.getLogger("ray_operator.client"), logging.StreamHandler(sys.stderr)
    log.setLevel(logging.INFO)

    def forward(name: str) -> None:
        with spark.connect(name, port=arguments.port, timeout=arguments.timeout) as server:
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            try:
                print(server.url, flush=True)
                log.info("Forwarding port %d to %s (Ctrl-C stops it)", server.port, name)
                while True:
                    signal.pause()
            except KeyboardInterrupt:
                return

    _, name = only_name(arguments)
    log.addHandler(handler)
    try:
        with connect(arguments) as spark:
            return for_each([name], forward)
    finally:
        log.removeHandler(handler)
