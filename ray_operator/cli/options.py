"""The arguments that the client's verbs share. It imports nothing slow, since --help needs it."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path

from ray_operator.cli.commands import completion
from ray_operator.model.durations import parse_duration

LABEL = "label:"
_GROUP_KEYS = ("reason", "state", "namespace")
_SORT_KEYS = ("name", *_GROUP_KEYS, "age", "changed")


def add_connection(parser: argparse.ArgumentParser, namespaces: str = "that of the context") -> None:
    parser.add_argument("-n", "--namespace", help=f"default: {namespaces}")
    parser.add_argument("--context", help="a context of the kubeconfig")
    parser.add_argument("--kubeconfig", metavar="FILE", help="default: KUBECONFIG, then ~/.kube/config")
    parser.set_defaults(usage_error=parser.error)


def add_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="YAML or JSON, a folder of them, or - for standard input",
    )


def add_kind(parser: argparse.ArgumentParser) -> None:
    described = "applications, which is the default, or another of the operator's kinds, such as schedules"
    action = parser.add_argument("kind", nargs="?", default="application", metavar="KIND", help=described)
    _completes(action, completion.kinds)


def add_name(parser: argparse.ArgumentParser, kind: str, what: str) -> None:
    """`kind` is what a bare name means."""
    add_connection(parser)
    _completes(parser.add_argument("name", metavar="NAME", help=f"{what}, or NAMESPACE/NAME"))
    parser.set_defaults(kind=kind)


def add_names(parser: argparse.ArgumentParser, nargs: str, description: str) -> None:
    add_connection(parser)
    _completes(parser.add_argument("names", nargs=nargs, metavar="NAME", help=description))


def add_selection(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-l", "--selector", help="a label selector, such as team=etl")
    parser.add_argument("-A", "--all-namespaces", action="store_true", help="look in every namespace")


def add_filters(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    parser.add_argument("--state", type=_words, action="extend", help="only these, such as FAILED,FAILING")
    parser.add_argument("--since", type=_age, metavar="TIME", help="only what changed in the last 12h, say")
    parser.add_argument(
        "--problems", action="store_true", help="only what failed, waits too long or has executor trouble"
    )
    parser.add_argument("--reason", type=_words, action="extend", help="only such problems, as OutOfMemory")


def add_targets(parser: argparse.ArgumentParser) -> None:
    add_names(parser, "*", "NAME, NAMESPACE/NAME or KIND/NAME; or choose with -l and the filters")
    add_filters(parser)


def add_changed_targets(parser: argparse.ArgumentParser) -> None:
    add_targets(parser)
    parser.add_argument("--dry-run", action="store_true", help="print what would be changed, and stop")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask, even on a terminal")


def add_layout(parser: argparse.ArgumentParser) -> None:
    for flag, keys, verb in (("--sort-by", _SORT_KEYS, "sort"), ("--group-by", _GROUP_KEYS, "count")):
        described = f"{verb} by {', '.join(keys)} or {LABEL}KEY; several with commas"
        parser.add_argument(flag, type=_keys(keys), action="extend", metavar="KEY", help=described)
    parser.add_argument(
        "-L", "--label-columns", type=_words, action="extend", metavar="KEY", help="labels to show as columns"
    )
    add_output(parser)


def add_output(parser: argparse.ArgumentParser, *formats: str) -> None:
    parser.add_argument("-o", "--output", choices=formats or ("json", "yaml", "name"), help="for scripts")


def add_timeout(parser: argparse.ArgumentParser, default: str = "never") -> None:
    parser.add_argument(
        "--timeout",
        type=_seconds,
        default=default,
        metavar="TIME",
        help=f"such as 90s or 1h (default: {default})",
    )


def add_port(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=_port, default=0, metavar="N", help="on 127.0.0.1 (default: any free one)"
    )


def duration(text: str) -> float:
    try:
        return parse_duration(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _completes(action: argparse.Action, completer: Callable[..., list[str]] = completion.names) -> None:
    vars(action)["completer"] = completer


def _words(text: str) -> list[str]:
    if not (words := text.replace(",", " ").split()):
        raise argparse.ArgumentTypeError("must not be empty")
    return words


def _keys(known: tuple[str, ...]) -> Callable[[str], list[str]]:
    def keys(text: str) -> list[str]:
        words = [word if word.startswith(LABEL) else word.lower() for word in _words(text)]
        for word in words:
            if word not in known and not (word.startswith(LABEL) and word != LABEL):
                raise argparse.ArgumentTypeError(f"{word!r} is none of {', '.join(known)} and {LABEL}KEY")
        return words

    return keys


def _age(text: str) -> float:
    if (seconds := _seconds(text)) is None:
        raise argparse.ArgumentTypeError("must be a duration such as 90s, 10m or 24h")
    return seconds


def _seconds(text: str) -> float | None:
    """A bare number is seconds, and `never` is None."""
    seconds = duration(text + "s" if text[-1:].isdigit() else text)
    return None if math.isinf(seconds) else seconds
