"""ray-operator suspend, resume and rerun. Each makes its request by the client's call of the same name."""

import argparse

from ray_operator.cli import options

_DONE = {"suspend": "suspended", "resume": "resumed", "rerun": "rerun"}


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
            return rehearse(spark, arguments, verb, _DONE[verb], view)
        request = getattr(spark.resources(view.name), verb)
        return for_each(
            confirmed(spark, arguments, verb, view),
            lambda target: print_done(request(target), f"asked to {verb}", arguments.output),
        )
