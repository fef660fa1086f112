"""ray-operator delete"""

import argparse

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_changed_targets(parser)
    parser.add_argument("--no-wait", action="store_true", help="do not wait for finalizers")
    options.add_timeout(parser)


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.kinds import APPLICATION, SERVER
    from ray_operator.cli.targets import confirmed, connect, countdown, for_each, read_kind, rehearse
    from ray_operator.client.sync_client import on_objects
    from ray_operator.model.kinds import Kind

    with connect(arguments) as spark:
        kind = read_kind(spark, arguments, [APPLICATION, SERVER])
        targets = confirmed(spark, arguments, "delete", kind)
        if arguments.dry_run:
            return rehearse(spark, arguments, targets, "deleted", kind)
        remaining = countdown(arguments.timeout)

        def delete(target: str) -> None:
            if kind == SERVER:
                on_objects(spark, lambda objects: objects.delete(Kind.CONNECT, target))
            else:
                spark.delete(target, wait=not arguments.no_wait, timeout=remaining())
            print(target, "deleted", flush=True)

        return for_each(targets, delete)
