"""ray-operator queue"""

import argparse

from ray_operator.cli import options

_SHOWN = 50
_USES = ("CAP", "RESOURCE", "LIMIT", "RESERVED", "USED", "OTHER PODS", "FREE", "QUOTA SAYS USED")
_ADMITTED = ("ADMITTED", "EXECUTORS", "RESERVED", "USED", "NOTE")
_WAITING = ("PLACE", "NAME", "PRIORITY", "EXECUTORS", "NEEDS", "SINCE", "NOTE")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_connection(parser)
    parser.add_argument("-A", "--all-namespaces", action="store_true", help="look in every namespace")
    options.add_output(parser, "json", "yaml")


def run(arguments: argparse.Namespace) -> int:
    from ray_operator.cli.output import Table, print_data
    from ray_operator.cli.targets import connect
    from ray_operator.client.queues import amounts_in_words
    from ray_operator.model.description import stamp
    from ray_operator.model.printable import one_line

    with connect(arguments) as spark:
        queues = spark.queues(all_namespaces=arguments.all_namespaces)
    if arguments.output:
        print_data(queues, arguments.output)
        return 0
    if not queues:
        print("No queue: there is no quota on pods, and no policy with caps.")
    for index, queue in enumerate(queues):
        counts = f"{len(queue.admitted)} admitted, {len(queue.waiting)} waiting"
        print("\n" * bool(index) + f"{queue.namespace}: {counts}")
        uses = [
            (e.cap, e.resource, e.limit, e.reserved, e.used, e.others, e.free, e.quota_used or "-")
            for e in queue.uses
        ]
        admitted = [
            (e.title, str(e.executors), *map(amounts_in_words, (e.reserved, e.used)), one_line(e.note))
            for e in queue.admitted
        ]
        waiting = [
            (
                *(str(place), e.title, str(e.priority), str(e.executors)),
                *(amounts_in_words(e.needs), stamp(e.since), one_line(e.note)),
            )
            for place, e in enumerate(queue.waiting, 1)
        ]
        for titles, rows in ((_USES, uses), (_ADMITTED, admitted), (_WAITING, waiting)):
            shown = rows if titles is _USES else rows[:_SHOWN]
            if rows:
                print()
                Table(namespaces=True).print([titles, *shown])
            if len(rows) > len(shown):
                print(f"and {len(rows) - len(shown)} more; -o json shows all")
        for gap in queue.missing:
            print(f"\nNote: {one_line(gap)}.")
    return 0
