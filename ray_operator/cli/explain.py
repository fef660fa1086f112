"""ray-operator explain"""

import argparse

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_names(parser, "+", "NAME, NAMESPACE/NAME, or KIND/NAME such as schedule/nightly")
    parser.add_argument(
        "--reconcile",
        action="store_true",
        help="first ask the actor for its place and timer, which takes a write",
    )
    options.add_timeout(parser, "30s")
    options.add_output(parser, "json", "yaml")


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.kinds import APPLICATION, KINDS
    from ray_operator.cli.output import print_data
    from ray_operator.cli.targets import connect, fetch, for_each, read_kind
    from ray_operator.client.sync_client import on_objects

    with connect(arguments) as spark:
        kind = read_kind(spark, arguments, [APPLICATION] if arguments.reconcile else KINDS)
        if len(arguments.names) != 1:
            arguments.usage_error("give one name")
        # If no operator answers, an explanation is needed all the more.
        asked = arguments.names if arguments.reconcile else []
        code = for_each(asked, lambda name: spark.reconcile(name, timeout=arguments.timeout))
        explained = on_objects(spark, fetch(spark, kind, arguments.names[0]).explain)
    if arguments.output:
        print_data(explained.data, arguments.output)
    else:
        print(explained.text)
    return code
