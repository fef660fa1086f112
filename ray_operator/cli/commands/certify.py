"""ray-operator certify"""

import argparse
import shlex
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="where to write ca.crt, tls.crt and tls.key")
    parser.add_argument(
        "hosts", nargs="*", metavar="HOST", help="names that lead to this machine, besides its addresses"
    )
    parser.epilog = "The cluster's token must be in RAY_AUTH_TOKEN. Prints the variables that Ray needs."


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.runtime.tls import certify, cluster_token

    for name, value in certify(arguments.folder, arguments.hosts, cluster_token("a certificate")).items():
        print(f"export {name}={shlex.quote(value)}")
    return 0
