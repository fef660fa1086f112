"""ray-operator submit"""

import argparse
import sys
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from ray_operator.cli import options, scripts
from ray_operator.model.printable import one_line

if TYPE_CHECKING:
    from ray_operator import Client, SparkResource


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scripts.add_arguments(parser)
    parser.add_argument(
        "-f", "--follow", action="store_true", help="print the driver's log, and exit as `wait` does"
    )
    options.add_connection(parser)
    options.add_output(parser)


def run(arguments: argparse.Namespace) -> int:
    from ray_operator import AlreadyExistsError
    from ray_operator.cli.output import print_done
    from ray_operator.cli.targets import checked_documents, connect, for_each
    from ray_operator.client.documents import Document, document_from
    from ray_operator.model.kinds import Kind

    given = scripts.script_or_files(arguments)
    if isinstance(given, list):
        documents = checked_documents(given, arguments.namespace)
    else:
        documents = [document_from(given, arguments.name)]
    if arguments.follow and (
        arguments.output or len(documents) > 1 or not documents[0].is_a(Kind.APPLICATION)
    ):
        arguments.usage_error("--follow takes one application, and no --output")

    def submit(document: Document) -> None:
        try:
            created = spark.resources(document.manifest["kind"]).submit(document)
        except AlreadyExistsError as error:
            raise AlreadyExistsError(f"{error}; `apply` updates it, and `delete` frees the name") from None
        print_done(created, "submitted", arguments.output)
        if arguments.follow:
            _follow(spark, created)

    with connect(arguments) as spark:
        return for_each(documents, submit)


def _follow(spark: "Client", application: "SparkResource") -> None:
    from ray_operator import NotFoundError, State
    from ray_operator.cli.output import print_done, print_log

    said = ""
    with closing(spark.watch(application)) as changes:
        for change in changes:
            if change.type == "DELETED" or change.resource.state not in (State.NEW, State.SUBMITTED):
                break
            if (message := change.resource.message) not in ("", said):
                said = message
                print("waiting:", one_line(message), file=sys.stderr)
    # A run that never had a driver has no log, and `wait` says why.
    with suppress(NotFoundError):
        print_log(spark.logs(application, follow=True), follow=True)
    ended = spark.wait(application)
    print_done(ended, f"is {ended.state}", None)
