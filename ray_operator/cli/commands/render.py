"""ray-operator render"""

import argparse
import sys
from pathlib import Path

from ray_operator.cli import options
from ray_operator.model.printable import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    parser.add_argument("-n", "--namespace", help="for manifests that name none (default: default)")
    parser.add_argument(
        "--policy", type=Path, action="append", metavar="FILE", help="SparkPolicies to apply; may be repeated"
    )
    options.add_output(parser, "yaml", "json")
    parser.epilog = (
        "The operator's settings are read from its RAY_OPERATOR_ variables. No cluster is contacted."
    )


def run(arguments: argparse.Namespace) -> int:
    from ray_operator import InvalidError
    from ray_operator.cli.output import as_list, print_data, print_errors, print_warnings
    from ray_operator.client.documents import load_documents
    from ray_operator.client.rendering import checked_policy, render
    from ray_operator.model.kinds import GROUP, Kind
    from ray_operator.settings import load_settings

    settings = load_settings({})
    policies = [checked_policy(each) for each in load_documents(arguments.policy)] if arguments.policy else []
    objects, faults = [], []
    for document in load_documents(arguments.files):
        print_warnings(document.warnings)
        manifest = document.manifest
        if manifest["kind"] != Kind.APPLICATION and not manifest["apiVersion"].startswith(GROUP):
            print("skipped:", one_line(str(document)), file=sys.stderr)
            continue
        try:
            rendered = render(document, arguments.namespace, settings, policies)
        except InvalidError as error:
            faults.append(str(error))
            continue
        objects += rendered.objects
        print_warnings(f"{document}: {each}" for each in rendered.warnings)
        for field, origin in rendered.origins.items():
            print(one_line(f"{document}: {field}: {origin}"), file=sys.stderr)
    if faults:
        return print_errors(*faults)
    if not objects:
        raise InvalidError("found no application, schedule or server to render")
    for each in [as_list(objects)] if arguments.output == "json" else objects:
        print_data(each, arguments.output or "yaml")
    return 0
