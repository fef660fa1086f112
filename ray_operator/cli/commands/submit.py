"""ray-operator submit"""

import argparse

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    options.add_connection(parser)
    options.add_output(parser)


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.output import print_done, print_warnings
    from ray_operator.cli.targets import connect, for_each
    from ray_operator.client.documents import Document, load_documents, namespace_for, require_kind
    from ray_operator.client.kinds import APPLICATION, view_named

    # All are checked first, so that a mistake in one file creates nothing.
    documents = load_documents(arguments.files)
    for document in documents:
        print_warnings(document.warnings)
        view = view_named(document.manifest["kind"])
        require_kind(document, (view if view and "submit" in view.verbs else APPLICATION).kind)
        namespace_for(document, arguments.namespace)

    def submit(document: Document) -> None:
        created = spark.resources(document.manifest["kind"]).submit(document.manifest)
        print_done(created, "submitted", arguments.output)

    with connect(arguments) as spark:
        return for_each(documents, submit)
