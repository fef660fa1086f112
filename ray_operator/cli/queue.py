"""ray-operator queue"""

import argparse

from ray_operator.cli import options

_SHOWN = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_connection(parser)
    parser.add_argument("-A", "--all-namespaces", action="store_true", help="look in every namespace")
    options.add_output(parser, "json", "yaml")


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.output import Table, print_data
    from ray_operator.cli.targets import connect
    from ray_operator.client.explanation import stamp
    from ray_operator.client.queues import queues_in
    from ray_operator.client.sync_client import on_objects
    from ray_operator.model.printing import one_line

    with connect(arguments) as spark:
        namespace = None if arguments.all_namespaces else on_objects(spark, lambda objects: objects.home())
        queues = on_objects(spark, lambda objects: queues_in(objects.session, namespace))
    if arguments.output:
        print_data(queues, arguments.output)
        return 0
    if not queues:
        print("No queue: there is no quota on pods, and no policy with caps.")
    for index, queue in enumerate(queues):
        print(
            "\n" * bool(index)
            + f"{queue.namespace}: {len(queue.admitted)} admitted, {len(queue.waiting)} waiting"
        )
        uses = [(e.cap, e.resource, e.limit, e.held, e.others, e.free) for e in queue.uses]
        waiting = [
            (str(place), e.title, str(e.priority), str(e.executors), stamp(e.since), one_line(e.note))
            for place, e in enumerate(queue.waiting[:_SHOWN], 1)
        ]
        for titles, rows in (
            (("CAP", "RESOURCE", "LIMIT", "HELD", "OTHER PODS", "FREE"), uses),
            (("PLACE", "NAME", "PRIORITY", "EXECUTORS", "SINCE", "NOTE"), waiting),
        ):
            if rows:
                print()
                Table(namespaces=True).print([titles, *rows])
        if queue.waiting[_SHOWN:]:
            print(f"and {len(queue.waiting) - _SHOWN} more; -o json shows all")
    return 0
