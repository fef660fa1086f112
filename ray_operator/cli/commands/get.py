"""ray-operator get"""

import argparse

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_targets(parser)
    options.add_layout(parser)


def run(arguments: argparse.Namespace) -> int:
    from ray_operator import SparkResource
    from ray_operator.cli.commands import list as listing
    from ray_operator.cli.listing import print_resources
    from ray_operator.cli.targets import chosen, connect, for_each, read_kind

    found: list[SparkResource] = []
    with connect(arguments) as spark:
        view = read_kind(spark, arguments)
        if not arguments.names:
            arguments.kind = view.name
            return listing.run(arguments)
        resources = spark.resources(view.name)
        code = for_each(chosen(spark, arguments, view), lambda name: found.append(resources.get(name)))
    if found:
        print_resources(view, found, arguments, names=arguments.names)
    return code
