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
    from ray_operator.client.documents import load_documents
    from ray_operator.client.sources import namespace_for, require_application

    documents = load_documents(arguments.files)
    for document in documents:
        print_warnings(document.warnings)
        require_application(document)
        namespace_for(document, arguments.namespace)
    with connect(arguments) as spark:
        return for_each(
            documents, lambda each: print_done(spark.submit(each.manifest), "submitted", arguments.output)
        )
