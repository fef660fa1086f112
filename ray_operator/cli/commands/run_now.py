"""ray-operator run-now"""

import argparse

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_name(parser, "schedule", "a schedule")
    options.add_timeout(parser, "30s")
    options.add_output(parser)


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.output import print_done
    from ray_operator.cli.targets import connect, for_each, only_name

    def start(name: str) -> None:
        print_done(spark.run_now(name, timeout=arguments.timeout), "started", arguments.output)

    _, name = only_name(arguments)
    with connect(arguments) as spark:
        return for_each([name], start)
