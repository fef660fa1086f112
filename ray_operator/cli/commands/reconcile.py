"""ray-operator reconcile"""

import argparse

from ray_operator.cli import options
from ray_operator.model.printable import one_line

_THREADS = 16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_changed_targets(parser)
    options.add_timeout(parser, "30s")
    options.add_output(parser, "json", "yaml")
    parser.epilog = "Exits with 4 if no operator answers in time."


def run(arguments: argparse.Namespace) -> int:
    from concurrent.futures import ThreadPoolExecutor

    import msgspec

    from ray_operator.cli.output import print_data
    from ray_operator.cli.targets import confirmed, connect, for_each, read_kind, rehearse
    from ray_operator.model.description import stamp

    # The client closes first, which ends whatever the threads still wait for.
    with ThreadPoolExecutor(_THREADS) as threads, connect(arguments) as spark:
        view = read_kind(spark, arguments, "reconcile")
        if arguments.dry_run:
            return rehearse(spark, arguments, view)
        passes = {
            target: threads.submit(lambda each: spark.reconcile(each, timeout=arguments.timeout), target)
            for target in confirmed(spark, arguments, view)
        }

        def report(target: str) -> None:
            result = passes[target].result()
            if arguments.output:
                print_data({"application": str(target)} | msgspec.to_builtins(result), arguments.output)
                return
            wake_up = f"{stamp(result.next_wake_up)}: {result.wake_reason}" if result.next_wake_up else "none"
            print(f"{target} is {result.state}")
            print("  Actions:     ", one_line("; ".join(result.actions)) or "none")
            print("  Next wake-up:", wake_up)
            print("  Actor:       ", f"{result.placement} in shard {result.shard}", flush=True)

        return for_each(passes, report)
