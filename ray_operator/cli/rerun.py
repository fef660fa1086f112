"""ray-operator rerun"""

import argparse

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_changed_targets(parser)
    options.add_output(parser)


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.kinds import APPLICATION, SERVER
    from ray_operator.cli.targets import patch_each
    from ray_operator.client.waiting import trigger_patch
    from ray_operator.model.triggers import RERUN

    return patch_each(
        arguments, "rerun", "rerun", lambda *_: trigger_patch(RERUN), (APPLICATION, SERVER), is_trigger=True
    )
