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
    from ray_operator.cli.output import print_done
    from ray_operator.cli.targets import chosen, connect, countdown, for_each, read_kind
    from ray_operator.client.errors import InvalidError
    from ray_operator.client.server_connection import ServerWaiter
    from ray_operator.client.sync_client import on_objects
    from ray_operator.model.kinds import Kind

    with connect(arguments) as spark:
        view = read_kind(spark, arguments, "wait")
        if arguments.until is None:
            arguments.until = "READY" if view.kind is Kind.CONNECT else "COMPLETED"
        if view.kind is Kind.CONNECT and arguments.until != "READY":
            arguments.usage_error("--until: a SparkConnect can only be waited for until it is Ready")
        targets = chosen(spark, arguments, view, must_match=True)
        remaining = countdown(arguments.timeout)

        def wait(target: str) -> None:
            application = spark.wait(target, until=arguments.until, timeout=remaining())
            if application.state != arguments.until and arguments.until not in _BEFORE_COMPLETED:
                raise InvalidError(f"{application} is {application.state}, and will not be {arguments.until}")
            print_done(application, f"is {application.state}", arguments.output)

        def wait_for_server(target: str) -> None:
            server = on_objects(
                spark, lambda objects: ServerWaiter(objects, target).until_ready(remaining(), wake=False)
            )
            if arguments.output:
                print_done(spark.resources(view.name).get(target), "", arguments.output)
            else:
                print(server.key, "is Ready", flush=True)

        return for_each(targets, wait_for_server if view.kind is Kind.CONNECT else wait)
