"""ray-operator crds"""

import argparse
import json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Install or upgrade with: ray-operator crds | kubectl apply --server-side --force-conflicts -f -"
    )


def run(_: argparse.Namespace) -> int:
    import yaml

    from ray_operator.kinds.registry import custom_resource_definitions

    # Through JSON, so that shared parts are written out rather than as YAML aliases.
    plain = json.loads(json.dumps(custom_resource_definitions()))
    print(yaml.dump_all(plain, Dumper=yaml.CSafeDumper, sort_keys=False), end="")
    return 0
