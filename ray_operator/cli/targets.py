"""Connects, and carries a verb out on each application that the arguments name."""

import argparse
import sys
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

from ray_operator.cli.output import print_done
from ray_operator.client.application import SparkApplication
from ray_operator.client.async_client import Target
from ray_operator.client.errors import (
    ApplicationFailedError,
    ClientError,
    NotFoundError,
    TimedOutError,
    UnavailableError,
)
from ray_operator.client.sync_client import Client
from ray_operator.model.printing import one_line

T = TypeVar("T")

_ERROR, _APPLICATION_FAILED, _TIMED_OUT = 1, 3, 4


def connect(arguments: argparse.Namespace) -> Client:
    return Client(arguments.namespace, kubeconfig=arguments.kubeconfig, context=arguments.context)


def chosen(spark: Client, arguments: argparse.Namespace, must_match: bool = False) -> list[Target]:
    selector = arguments.selector.strip()
    # An empty selector, such as an unset shell variable, must never mean everything.
    if bool(arguments.names) == bool(selector):
        arguments.usage_error("give either names or a selector")
    if arguments.names:
        if arguments.all_namespaces:
            arguments.usage_error("-A goes with a selector, not with names")
        return list(dict.fromkeys(arguments.names))
    found = spark.list(selector=selector, all_namespaces=arguments.all_namespaces)
    if not found and must_match:
        raise NotFoundError(f"no application matches {selector}")
    if not found:
        print("No applications found.", file=sys.stderr)
    return [*found]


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


def change_each(
    arguments: argparse.Namespace, change: Callable[[Client, Target], SparkApplication], done: str
) -> int:
    with connect(arguments) as spark:
        targets = chosen(spark, arguments)
        return for_each(targets, lambda target: print_done(change(spark, target), done, arguments.output))


def countdown(timeout: float | None) -> Callable[[], float | None]:
    """One timeout for all applications together."""
    began = time.monotonic()
    return lambda: None if timeout is None else max(0.0, round(timeout - (time.monotonic() - began), 1))
