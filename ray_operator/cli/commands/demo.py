"""`ray-operator demo`: applications run by the real operator on a local control plane."""

import argparse
import signal
import sys
from pathlib import Path

_INTERRUPTED = 130
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="YAML or JSON manifests, or folders of them, to run instead of the examples",
    )
    parser.add_argument(
        "--timeout",
        type=_positive_seconds,
        default=120.0,
        metavar="SECONDS",
        help="give up when no application has reached a new state for this long (default: 120)",
    )
    parser.add_argument(
        "--keep",
        action="store_true",
        help="leave the sandbox and a console up until Ctrl-C, with a lively fleet unless you give files",
    )


def run(arguments: argparse.Namespace) -> int:
    previous = {number: signal.signal(number, _interrupt) for number in _STOP_SIGNALS}
    try:
        # Imported late, so that --help is quick and an early Ctrl-C is handled.
        from ray_operator.cli.demo.session import run_demo

        return run_demo(arguments.files, arguments.timeout, arguments.keep)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return _INTERRUPTED
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _interrupt(*_: object) -> None:
    # A second Ctrl-C must not cut the cleanup short.
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt


def _positive_seconds(text: str) -> float:
    try:
        if (seconds := float(text.removesuffix("s"))) > 0:
            return seconds
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a positive number of seconds")
