"""ray-operator suspend, resume and rerun. Each makes its request by the client's call of the same name."""

import argparse

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_changed_targets(parser)
    options.add_output(parser)


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.output import print_done
    from ray_operator.cli.targets import confirmed, connect, for_each, read_kind, rehearse

    verb = arguments.verb
    with connect(arguments) as spark:
        view = read_kind(spark, arguments, verb)
        if arguments.dry_run:
            return rehearse(spark, arguments, view)
        request, targets = getattr(spark.resources(view.name), verb), confirmed(spark, arguments, view)
        return for_each(targets, lambda each: print_done(request(each), f"asked to {verb}", arguments.output))
