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
    from ray_operator.cli.output import print_data
    from ray_operator.cli.targets import connect, for_each, read_kind

    with connect(arguments) as spark:
        view = read_kind(spark, arguments, "reconcile" if arguments.reconcile else "")
        if len(arguments.names) != 1:
            arguments.usage_error("give one name")
        # If no operator answers, an explanation is needed all the more.
        asked = arguments.names if arguments.reconcile else []
        code = for_each(asked, lambda name: spark.reconcile(name, timeout=arguments.timeout))
        description = spark.resources(view.name).explain(arguments.names[0])
    if arguments.output:
        print_data(description, arguments.output)
    else:
        print(description)
    return code
