"""ray-operator watch"""

import argparse

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_names(parser, "*", "NAME, NAMESPACE/NAME, KIND/NAME, or KIND for all of a kind")
    options.add_selection(parser)
    options.add_output(parser, "json", "yaml")
    options.add_timeout(parser)


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.listing import heading_of, row_of
    from ray_operator.cli.output import Table, print_data
    from ray_operator.cli.targets import connect, read_kind

    table = Table(arguments.all_namespaces)
    shown: dict[str, object] = {}
    with connect(arguments) as spark:
        view = read_kind(spark, arguments)
        if len(arguments.names) > 1:
            arguments.usage_error("give one name, or none")
        heading, width = [heading_of(view)], max(map(len, view.states), default=0)
        for change in spark.resources(view.name).watch(
            arguments.names[0] if arguments.names else None,
            selector=arguments.selector or "",
            all_namespaces=arguments.all_namespaces,
            timeout=arguments.timeout,
        ):
            resource, deleted = change.resource, change.type == "DELETED"
            if arguments.output:
                print_data({"type": change.type, "object": resource.manifest}, arguments.output)
                continue
            namespace, name, state, *cells, message = row_of(resource.summary)
            state = "(deleted)" if deleted else state
            # Not the cells as they are printed, where an age would make every change look like news.
            news = (state, resource.summary.cells, message)
            if shown.pop(resource.uid, None) != news:
                table.print([*heading, (namespace, name, state.ljust(width), *cells, message)])
                heading = []
            if not deleted:
                shown[resource.uid] = news
    return 0
