"""ray-operator render"""

import argparse
import sys
from pathlib import Path
from typing import Any

from ray_operator.cli import options, scripts
from ray_operator.model.printable import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scripts.add_arguments(parser)
    parser.add_argument("-n", "--namespace", help="for manifests that name none (default: default)")
    parser.add_argument(
        "--policy", type=Path, action="append", metavar="FILE", help="SparkPolicies to apply; may be repeated"
    )
    options.add_output(parser, "yaml", "json")
    parser.epilog = (
        "For a script, it prints the manifest that `submit` would send. No cluster is contacted, and "
        "the operator's settings are read from its RAY_OPERATOR_ variables."
    )


def run(arguments: argparse.Namespace) -> int:
    from ray_operator import InvalidError
    from ray_operator.cli.option_checks import option_warnings
    from ray_operator.cli.output import print_errors, print_warnings
    from ray_operator.client.documents import documents_in, load_documents, with_files
    from ray_operator.client.rendering import checked_policy, render
    from ray_operator.model.kinds import GROUP, Kind
    from ray_operator.settings import load_settings

    settings = load_settings({})
    policies = [checked_policy(each) for each in load_documents(arguments.policy)] if arguments.policy else []
    objects, faults = [], []
    if isinstance(given := scripts.script_or_files(arguments), list):
        documents = with_files(load_documents(given))
    else:
        documents = list(documents_in(str(given.file), given.manifests(arguments.name)))
        render(documents[-1], arguments.namespace, settings, policies)
        for document in documents if arguments.namespace else ():
            document.manifest["metadata"]["namespace"] = arguments.namespace
        return _print([each.manifest for each in documents], arguments.output)
    for document in documents:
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
        print_warnings(option_warnings(document))
        print_warnings(f"{document}: {each}" for each in rendered.warnings)
        for field, origin in rendered.origins.items():
            print(one_line(f"{document}: {field}: {origin}"), file=sys.stderr)
    if faults:
        return print_errors(*faults)
    if not objects:
        raise InvalidError("found no application, schedule or server to render")
    return _print(objects, arguments.output)


def _print(objects: list[dict[str, Any]], style: str | None) -> int:
    from ray_operator.cli.output import as_list, print_data

    for each in [as_list(objects)] if style == "json" else objects:
        print_data(each, style or "yaml")
    return 0
