"""ray-operator submit"""

import argparse

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    options.add_connection(parser)
    options.add_output(parser)


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.kinds.sparkconnect import ServerItem
    from ray_operator.cli.output import print_done, print_item, print_warnings
    from ray_operator.cli.targets import connect, for_each
    from ray_operator.client.documents import Document, load_documents
    from ray_operator.client.sources import namespace_for, require_application, require_version
    from ray_operator.client.sync_client import on_objects

    documents = load_documents(arguments.files)
    for document in documents:
        print_warnings(document.warnings)
        (require_version if document.is_server else require_application)(document)
        namespace_for(document, arguments.namespace)

    def submit(document: Document) -> None:
        if not document.is_server:
            print_done(spark.submit(document.manifest), "submitted", arguments.output)
            return
        namespace = namespace_for(document, arguments.namespace)
        server = ServerItem(
            on_objects(spark, lambda objects: objects.create(ServerItem.KIND, namespace, document.manifest))
        )
        if arguments.output:
            print_item(server, arguments.output)
        else:
            print(server, "submitted", flush=True)

    with connect(arguments) as spark:
        return for_each(documents, submit)
