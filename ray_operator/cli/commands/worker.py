"""ray-operator worker"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("address", metavar="HOST:PORT", help="the operator's --ray-listen address")
    parser.epilog = "The head's token must be in RAY_AUTH_TOKEN. A worker needs no Kubernetes credentials."


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.runtime.worker import run_worker
    from ray_operator.settings import load_settings

    return run_worker(load_settings({"ray_address": arguments.address}).ray_address)
