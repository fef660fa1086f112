"""ray-operator get"""

import argparse

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_targets(parser)
    options.add_layout(parser)


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli import list as listing
    from ray_operator.cli.kinds.item import Item
    from ray_operator.cli.listing import print_items
    from ray_operator.cli.targets import chosen, connect, fetch, for_each, read_kind

    found: list[Item] = []
    with connect(arguments) as spark:
        arguments.kind = kind = read_kind(spark, arguments)
        if not arguments.names:
            return listing.run(arguments)
        code = for_each(chosen(spark, arguments, kind), lambda name: found.append(fetch(spark, kind, name)))
    if found:
        print_items(found, arguments, names=arguments.names)
    return code
