"""Connects, finds the objects that the arguments name, and carries a verb out on each."""

import argparse
import sys
import time
from collections.abc import Callable, Collection, Iterable
from typing import TypeVar

from ray_operator.cli.filters import Filters
from ray_operator.cli.kinds import APPLICATION, KINDS, item_class, kind_named
from ray_operator.cli.kinds.item import Item
from ray_operator.cli.output import print_item
from ray_operator.client.errors import (
    ApplicationFailedError,
    ClientError,
    ForbiddenError,
    NotFoundError,
    TimedOutError,
    UnavailableError,
)
from ray_operator.client.other_managers import refuse_if_managed
from ray_operator.client.sync_client import Client, on_objects
from ray_operator.model.application import application_from
from ray_operator.model.errors import OperatorError
from ray_operator.model.kinds import Manifest
from ray_operator.model.printing import one_line

T = TypeVar("T")

_ERROR, _APPLICATION_FAILED, _TIMED_OUT = 1, 3, 4
_NAMES_IN_QUESTION = 5


def connect(arguments: argparse.Namespace) -> Client:
    return Client(arguments.namespace, kubeconfig=arguments.kubeconfig, context=arguments.context)


def read_kind(spark: Client, arguments: argparse.Namespace, allowed: Collection[str] = KINDS) -> str:
    """Takes the kind out of `arguments.names`, where it stands as `KIND NAME...` or as `KIND/NAME`."""
    names: list[str] = arguments.names
    leading = kind_named(names[0]) if names and "/" not in names[0] else None
    if leading in allowed and not _is_an_application(spark, names[0]):
        names = names[1:]
    else:
        leading = None
    split = [split_kind(name) for name in names]
    kinds = {kind or leading or APPLICATION for kind, _ in split} or {leading or APPLICATION}
    if len(kinds) > 1:
        arguments.usage_error("name one kind at a time")
    if (kind := kinds.pop()) not in allowed:
        arguments.usage_error(f"this does not apply to a {kind}; for a namespace of that name, use -n")
    arguments.names = list(dict.fromkeys(name for _, name in split))
    return kind


def split_kind(text: str) -> tuple[str | None, str]:
    word, slash, name = text.partition("/")
    kind = kind_named(word) if slash else None
    return kind, name if kind else text


def only_name(arguments: argparse.Namespace, kind: str = APPLICATION) -> str:
    """For a verb that takes one object, of one kind."""
    given, name = split_kind(arguments.name)
    if given not in (None, kind):
        arguments.usage_error(f"this does not apply to a {given}; for a namespace of that name, use -n")
    return name


def fetch(spark: Client, kind: str, name: str) -> Item:
    item = item_class(kind)
    return item(on_objects(spark, lambda objects: objects.get(item.KIND, name)))


def chosen(
    spark: Client, arguments: argparse.Namespace, kind: str = APPLICATION, must_match: bool = False
) -> list[str]:
    """Names, as the client takes them. Call `read_kind` first."""
    filters = Filters(item_class(kind), arguments)
    # An empty selector, such as an unset shell variable, must never mean everything.
    blank = arguments.selector is not None and not arguments.selector.strip()
    if bool(arguments.names) == bool(filters) or (blank and filters):
        arguments.usage_error(
            "give either names or a selector that is not empty, or a filter such as --state"
        )
    if arguments.names:
        if arguments.all_namespaces and not all("/" in name for name in arguments.names):
            arguments.usage_error("-A goes with a selector or a filter; with a name, write NAMESPACE/NAME")
        return list(arguments.names)
    found = filters.find(spark)
    if not found and must_match:
        raise NotFoundError(f"no {kind} matches {filters}")
    if not found:
        print(f"No {kind}s found.", file=sys.stderr)
    return [*map(str, found)]


def confirmed(spark: Client, arguments: argparse.Namespace, verb: str, kind: str = APPLICATION) -> list[str]:
    """What `verb` is to change. Someone at a terminal is asked first, unless they typed the names."""
    targets = chosen(spark, arguments, kind)
    at_terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    if arguments.names or arguments.yes or arguments.dry_run or not (targets and at_terminal):
        return targets
    more = len(targets) - _NAMES_IN_QUESTION
    print(
        ", ".join(targets[:_NAMES_IN_QUESTION]) + (f" and {more} more" if more > 0 else ""), file=sys.stderr
    )
    print(f"{verb.capitalize()} {_counted(len(targets), kind)}? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise OperatorError("not confirmed; nothing was changed")
    # The answer may have taken long, and someone else may have dealt with some of them.
    still = set(chosen(spark, arguments, kind))
    return [target for target in targets if target in still]


def rehearse(
    spark: Client,
    arguments: argparse.Namespace,
    targets: list[str],
    done: str,
    kind: str,
    is_trigger: bool = False,
) -> int:
    """For --dry-run. A name that was typed is looked up, so that a wrong one fails as it would in earnest."""
    style = getattr(arguments, "output", None)
    found = []

    def show(target: str) -> None:
        item = fetch(spark, kind, target) if arguments.names or style or is_trigger else None
        if item and is_trigger:
            _require_ours(item, kind)
        found.append(target)
        if item and style:
            print_item(item, style)
        else:
            print(f"{item or target} would be {done}")

    code = for_each(targets, show)
    print(f"Dry run: {_counted(len(found), kind)} would be {done}.", file=sys.stderr)
    return code


def patch_each(
    arguments: argparse.Namespace,
    verb: str,
    done: str,
    patch: Callable[[str, Callable[[], Item]], Manifest],
    kinds: Collection[str] = KINDS,
    is_trigger: bool = False,
) -> int:
    """`patch` gets the kind, and a way to read the object if it depends on that."""
    with connect(arguments) as spark:
        kind = read_kind(spark, arguments, kinds)
        targets, item = confirmed(spark, arguments, verb, kind), item_class(kind)
        if arguments.dry_run:
            return rehearse(spark, arguments, targets, done, kind, is_trigger)

        def change(target: str) -> None:
            body = patch(kind, lambda: fetch(spark, kind, target))
            changed = item(on_objects(spark, lambda objects: objects.patch(item.KIND, target, body)))
            if is_trigger:
                _require_ours(changed, kind)
            if arguments.output:
                print_item(changed, arguments.output)
            else:
                print(f"{changed} asked to {verb}", flush=True)

        return for_each(targets, change)


def for_each(items: Iterable[T], act: Callable[[T], object]) -> int:
    """Goes on after an error, as kubectl does, and returns the exit code of the first."""
    code = 0
    for item in items:
        try:
            act(item)
        except ClientError as error:
            print("error:", one_line(str(error)), file=sys.stderr)
            code = code or exit_code(error)
            if isinstance(error, UnavailableError) or type(error) is ClientError:
                break
    return code


def exit_code(error: ClientError) -> int:
    if isinstance(error, ApplicationFailedError):
        return _APPLICATION_FAILED
    return _TIMED_OUT if isinstance(error, TimedOutError) else _ERROR


def countdown(timeout: float | None) -> Callable[[], float | None]:
    """One timeout for all applications together."""
    began = time.monotonic()
    return lambda: None if timeout is None else max(0.0, round(timeout - (time.monotonic() - began), 1))


def _require_ours(item: Item, kind: str) -> None:
    if kind == APPLICATION:
        refuse_if_managed(item, application_from(item.wire).manager)


def _is_an_application(spark: Client, name: str) -> bool:
    """An application may well be called `schedule`, and that name must go on meaning it."""
    try:
        spark.get(name.lower())
    except (NotFoundError, ForbiddenError):
        return False
    return name.islower()


def _counted(count: int, kind: str) -> str:
    return f"{count} {kind}{'' if count == 1 else 's'}"
