"""ray-operator list"""

import argparse
import sys

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_kind(parser)
    options.add_connection(parser)
    options.add_filters(parser)
    options.add_layout(parser)


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.filters import Filters
    from ray_operator.cli.listing import print_resources
    from ray_operator.cli.targets import connect
    from ray_operator.client.kinds import kind_names, view_named
    from ray_operator.model.description import plural

    if not (view := view_named(arguments.kind)):
        known = ", ".join(map(plural, kind_names()))
        return int(arguments.usage_error(f"{arguments.kind!r} is none of {known}"))
    filters = Filters(view, arguments)
    with connect(arguments) as spark:
        # From the cache, since people look for problems when the cluster may be struggling already.
        found = filters.find(spark, cached=filters.problems)
    print_resources(view, found, arguments, filters.problems, reasons=filters.reasons)
    if not (found or arguments.output):
        print(f"No {'problems' if filters.problems else plural(view.name)} found.", file=sys.stderr)
    return 0
