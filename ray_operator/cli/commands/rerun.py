"""ray-operator rerun"""

import argparse

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_changed_targets(parser)
    options.add_output(parser)


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.targets import request_each

    return request_each(arguments, "rerun", "rerun")
