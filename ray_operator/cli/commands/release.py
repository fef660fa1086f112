"""ray-operator release"""

import argparse

from ray_operator.cli.commands import run as run_command


def add_arguments(parser: argparse.ArgumentParser) -> None:
    run_command.add_arguments(parser)
    parser.epilog = "Give it the settings that the operator had. It waits until no replica holds the lease."


def run(arguments: argparse.Namespace) -> int:
    import asyncio

    from ray_operator.runtime.finalizers import release_installation

    released = asyncio.run(release_installation(run_command.settings_from(arguments)))
    print(f"Applications released: {released}")
    return 0
