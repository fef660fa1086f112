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
        default="COMPLETED",
        metavar="STATE",
        help="such as RUNNING (default: COMPLETED)",
    )
    options.add_timeout(parser)
    options.add_output(parser)
    parser.epilog = "Exits with 3 if one failed, 1 if it completed short of STATE, and 4 if the time ran out."


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.kinds import APPLICATION
    from ray_operator.cli.output import print_done
    from ray_operator.cli.targets import chosen, connect, countdown, for_each, read_kind
    from ray_operator.client.errors import InvalidError

    with connect(arguments) as spark:
        read_kind(spark, arguments, [APPLICATION])
        targets = chosen(spark, arguments, must_match=True)
        remaining = countdown(arguments.timeout)

        def wait(target: str) -> None:
            application = spark.wait(target, until=arguments.until, timeout=remaining())
            if application.state != arguments.until and arguments.until not in _BEFORE_COMPLETED:
                raise InvalidError(f"{application} is {application.state}, and will not be {arguments.until}")
            print_done(application, f"is {application.state}", arguments.output)

        return for_each(targets, wait)
