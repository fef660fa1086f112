"""ray-operator ui"""

import argparse

from ray_operator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_connection(parser, namespaces="all that you may read")
    options.add_port(parser)
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "--operator-port",
        type=int,
        metavar="N",
        help="the HTTP port of an operator on this machine, for its actors",
    )


def run(arguments: argparse.Namespace) -> int:
    import asyncio
    from contextlib import suppress

    import uvloop

    with suppress(KeyboardInterrupt, asyncio.CancelledError):
        uvloop.run(_serve(arguments))
    return 0


async def _serve(arguments: argparse.Namespace) -> None:
    import asyncio
    import signal
    import threading
    import webbrowser

    from ray_operator.console.server import serving

    stopped = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopped.set)
    async with serving(
        kubeconfig=arguments.kubeconfig,
        context=arguments.context,
        namespace=arguments.namespace,
        port=arguments.port,
        operator_port=arguments.operator_port,
    ) as addresses:
        print(f"The console is at {addresses.to_print} (Ctrl-C stops it)", flush=True)
        if not arguments.no_browser:
            # With some browsers, the call lasts as long as their window.
            threading.Thread(target=webbrowser.open, args=(addresses.to_launch,), daemon=True).start()
        await stopped.wait()
