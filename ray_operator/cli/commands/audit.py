"""ray-operator audit"""

import argparse

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_connection(parser)
    options.add_selection(parser)
    options.add_output(parser, "json", "yaml")
    parser.add_argument(
        "--delete", action="store_true", help="delete the leftovers; without it nothing changes"
    )
    for ending, default in (("succeeded", "10m"), ("failed", "24h")):
        parser.add_argument(
            f"--keep-{ending}-driver",
            type=options.duration,
            metavar="TIME",
            help=f"how long a {ending} driver stays (default: {default}, but ray-operator's are left to it)",
        )


def run(arguments: argparse.Namespace) -> int:
    import asyncio

    from ray_operator.cli.audit_report import audit

    return asyncio.run(audit(arguments))
