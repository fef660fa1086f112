"""ray-operator explain"""

import argparse

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_name(parser)
    parser.add_argument(
        "--reconcile",
        action="store_true",
        help="first ask the actor for its place and timer, which takes a write",
    )
    options.add_timeout(parser, "30s")
    options.add_output(parser, "json", "yaml")


def run(arguments: argparse.Namespace) -> int:
    import msgspec

    from ray_operator.cli.output import print_data
    from ray_operator.cli.targets import connect, for_each

    with connect(arguments) as spark:
        # If no operator answers, an explanation is needed all the more.
        asked = [arguments.name] if arguments.reconcile else []
        code = for_each(asked, lambda name: spark.reconcile(name, timeout=arguments.timeout))
        explanation = spark.explain(arguments.name)
    if arguments.output:
        fields = msgspec.to_builtins(explanation)
        renamed = {"blocked_by": "blockedBy", "last_reconcile": "lastReconcile"}
        print_data({renamed.get(name, name): value for name, value in fields.items()}, arguments.output)
    else:
        print(explanation)
    return code
