"""ray-operator watch"""

import argparse
import time

from ray_operator.cli import options

_STATE_WIDTH = len("SUBMISSION_FAILED")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_name(parser, nargs="?")
    options.add_selection(parser)
    options.add_output(parser, "json", "yaml")
    options.add_timeout(parser)


def run(arguments: argparse.Namespace) -> int:
    import msgspec

    from ray_operator.cli.kinds.application import ApplicationItem
    from ray_operator.cli.listing import heading_of, row_of
    from ray_operator.cli.output import Table, print_data
    from ray_operator.cli.targets import connect, only_name

    table = Table(arguments.all_namespaces)
    heading: list[tuple[str, ...]] = [heading_of(ApplicationItem)]
    shown: dict[str, tuple[str, ...]] = {}
    with connect(arguments) as spark:
        for change in spark.watch(
            None if arguments.name is None else only_name(arguments),
            selector=arguments.selector or "",
            all_namespaces=arguments.all_namespaces,
            timeout=arguments.timeout,
        ):
            application = change.application
            if arguments.output:
                print_data({"type": change.type, "object": application.manifest}, arguments.output)
                continue
            item = ApplicationItem(msgspec.json.encode(application.manifest))
            namespace, name, state, attempts, executors, age, message = row_of(item, time.time())
            state = "(deleted)" if change.type == "DELETED" else state
            news = (state, attempts, executors, message)
            if shown.pop(application.uid, None) != news:
                table.print(
                    [
                        *heading,
                        (namespace, name, state.ljust(_STATE_WIDTH), attempts, executors, age, message),
                    ]
                )
                heading = []
            if change.type != "DELETED":
                shown[application.uid] = news
    return 0
