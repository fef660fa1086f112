"""ray-operator resume"""

import argparse
from collections.abc import Callable

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_changed_targets(parser)
    options.add_output(parser)


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.kinds import SERVER
    from ray_operator.cli.kinds.item import Item
    from ray_operator.cli.targets import patch_each
    from ray_operator.client.servers import wake_patch
    from ray_operator.model.connect import connect_from
    from ray_operator.model.kinds import Manifest

    def patch(kind: str, read: Callable[[], Item]) -> Manifest:
        waking = wake_patch(connect_from(read().wire)) if kind == SERVER else {}
        return {"spec": {"suspend": False}} | waking

    return patch_each(arguments, "resume", "resumed", patch)
