"""ray-operator render"""

import argparse
import sys

from ray_operator.cli import options
from ray_operator.model.printing import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    parser.add_argument("-n", "--namespace", help="for manifests that name none (default: default)")
    options.add_output(parser, "yaml", "json")
    parser.epilog = (
        "The operator's settings are read from its RAY_OPERATOR_ variables. No cluster is contacted."
    )


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.output import as_list, print_data, print_warnings
    from ray_operator.client.documents import load_documents
    from ray_operator.client.errors import InvalidError
    from ray_operator.client.rendering import render
    from ray_operator.model.kinds import GROUP, Kind
    from ray_operator.settings import load_settings
    from ray_operator.spark.manifests import BuildOptions

    policy = load_settings({}).policy(BuildOptions().api_server)
    objects, faults = [], []
    for document in load_documents(arguments.files):
        print_warnings(document.warnings)
        manifest = document.manifest
        if manifest["kind"] != Kind.APPLICATION and not manifest["apiVersion"].startswith(GROUP):
            print("skipped:", one_line(str(document)), file=sys.stderr)
            continue
        try:
            objects += render(document, arguments.namespace, policy)
        except InvalidError as error:
            faults.append(str(error))
    for fault in faults:
        print("error:", one_line(fault), file=sys.stderr)
    if faults:
        return 1
    if not objects:
        raise InvalidError("found no SparkApplication to render")
    for each in [as_list(objects)] if arguments.output == "json" else objects:
        print_data(each, arguments.output or "yaml")
    return 0
