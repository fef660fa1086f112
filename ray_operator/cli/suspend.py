"""ray-operator suspend"""

import argparse

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_changed_targets(parser)
    options.add_output(parser)


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.targets import patch_each

    patch = {"spec": {"suspend": True}}
    return patch_each(arguments, "suspend", "suspended", lambda *_: patch)
