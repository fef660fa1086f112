"""ray-operator list"""

import argparse
import sys

from ray_operator.cli import options
from ray_operator.cli.kinds import APPLICATION, KINDS, item_class, kind_named

_PLURALS = ", ".join(f"{kind}s" for kind in KINDS)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", nargs="?", type=_kind, default=APPLICATION, metavar="KIND", help=_PLURALS)
    options.add_connection(parser)
    options.add_filters(parser)
    options.add_layout(parser)


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.filters import Filters
    from ray_operator.cli.listing import print_items
    from ray_operator.cli.targets import connect

    filters = Filters(item_class(arguments.kind), arguments)
    with connect(arguments) as spark:
        # The search for problems reads everything, and is made when the cluster may be struggling already.
        found = filters.find(spark, cached=filters.problems)
    print_items(found, arguments, filters.problems, reasons=filters.reasons)
    if not (found or arguments.output):
        print(f"No {'problem' if filters.problems else arguments.kind}s found.", file=sys.stderr)
    return 0


def _kind(word: str) -> str:
    if not (kind := kind_named(word)):
        raise argparse.ArgumentTypeError(f"{word!r} is none of {_PLURALS}")
    return kind
