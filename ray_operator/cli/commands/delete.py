"""ray-operator delete"""

import argparse

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_changed_targets(parser)
    parser.add_argument("--no-wait", action="store_true", help="do not wait for finalizers")
    options.add_timeout(parser)


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.targets import confirmed, connect, countdown, for_each, read_kind, rehearse

    with connect(arguments) as spark:
        view = read_kind(spark, arguments)
        if arguments.dry_run:
            return rehearse(spark, arguments, view)
        targets = confirmed(spark, arguments, view)
        remaining = countdown(arguments.timeout)

        def delete(target: str) -> None:
            spark.resources(view.name).delete(target, wait=not arguments.no_wait, timeout=remaining())
            print(target, "deleted", flush=True)

        return for_each(targets, delete)
