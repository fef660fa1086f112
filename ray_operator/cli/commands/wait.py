"""ray-operator wait"""

import argparse

from ray_operator.cli import options

# Every COMPLETED application has been through these, however briefly.
_BEFORE_COMPLETED = ("SUBMITTED", "RUNNING", "SUCCEEDING")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_targets(parser)
    parser.add_argument(
        "--until",
        type=str.upper,
        metavar="STATE",
        help="such as RUNNING (default: COMPLETED, or Ready for a SparkConnect)",
    )
    options.add_timeout(parser)
    options.add_output(parser)
    parser.epilog = "Exits with 3 if one failed, 1 if it completed short of STATE, and 4 if the time ran out."


def run(arguments: argparse.Namespace) -> int:
    from ray_operator import InvalidError
    from ray_operator.cli.output import print_done
    from ray_operator.cli.targets import chosen, connect, countdown, for_each, read_kind

    with connect(arguments) as spark:
        view, until = read_kind(spark, arguments, "wait"), arguments.until
        targets = chosen(spark, arguments, view, must_match=True)
        remaining = countdown(arguments.timeout)

        def wait(target: str) -> None:
            resource = spark.resources(view.name).wait(target, until=until, timeout=remaining())
            if until not in (None, resource.state.upper(), *_BEFORE_COMPLETED):
                raise InvalidError(f"{resource} is {resource.state}, and will not be {until}")
            print_done(resource, f"is {resource.state}", arguments.output)

        return for_each(targets, wait)
