"""Tables for people, and JSON, YAML and names for scripts. There is no colour."""

import json
import sys
import time
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import yaml

from ray_operator.client.application import SparkApplication, stored
from ray_operator.model.kinds import GROUP, Kind
from ray_operator.model.printing import one_line

_LONGEST_MESSAGE = 100
_AGE_UNITS = (("d", 86400), ("h", 3600), ("m", 60))
COLUMNS = ("NAMESPACE", "NAME", "STATE", "ATTEMPTS", "EXECUTORS", "AGE", "MESSAGE")


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Kubernetes reads more plain words as numbers and booleans than PyYAML does, such as 1e3 and y.
        ambiguous = data.lower() in ("y", "n") or data[:1] in tuple("0123456789+-.")
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else "'" * ambiguous)


_Dumper.add_representer(str, _Dumper.represent_str)


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print("warning:", one_line(warning), file=sys.stderr)


def print_data(data: Any, style: str) -> None:
    """Several calls make a valid stream of documents."""
    plain = json.loads(msgspec.json.encode(data))
    if style == "json":
        print(json.dumps(plain, indent=2), flush=True)
    else:
        print(
            yaml.dump(plain, Dumper=_Dumper, sort_keys=False, explicit_start=True, width=2**20),
            end="",
            flush=True,
        )


def as_list(items: Iterable[Any]) -> dict[str, Any]:
    return {"apiVersion": "v1", "kind": "List", "items": list(items)}


def print_done(application: SparkApplication, done: str, style: str | None) -> None:
    if style:
        print_applications([application], style, single=True)
    else:
        print(application, done, flush=True)


def print_applications(
    applications: Sequence[SparkApplication],
    style: str | None,
    single: bool = False,
    namespaces: bool = False,
) -> None:
    if style == "name":
        for each in applications:
            print(f"{Kind.APPLICATION.lower()}.{GROUP}/{each.name}", flush=True)
    elif style:
        manifests = [_without_bookkeeping(each) for each in applications]
        print_data(manifests[0] if single else as_list(manifests), style)
    elif applications:
        Table(namespaces).print([COLUMNS, *map(row_of, applications)])


def row_of(application: SparkApplication) -> tuple[str, ...]:
    status, message = application.status, one_line(application.message)
    return (
        application.namespace,
        application.name,
        application.state or "NEW",
        str(status.execution_attempts),
        str(status.executor_counts.running if status.executor_counts else 0),
        _age(time.time() - stored(application).created_at),
        message if len(message) <= _LONGEST_MESSAGE else message[: _LONGEST_MESSAGE - 3] + "...",
    )


class Table:
    """The first column is the namespace. Columns only ever widen, so that later rows line up."""

    def __init__(self, namespaces: bool) -> None:
        self._first = 0 if namespaces else 1
        self._widths: dict[int, int] = {}

    def print(self, rows: Sequence[Sequence[str]]) -> None:
        for row in rows:
            for index, cell in enumerate(row):
                self._widths[index] = max(self._widths.get(index, 0), len(cell))
        for row in rows:
            cells = [cell.ljust(self._widths[index]) for index, cell in enumerate(row)]
            print("   ".join(cells[self._first :]).rstrip())
        sys.stdout.flush()


def _without_bookkeeping(application: SparkApplication) -> dict[str, Any]:
    manifest = application.manifest
    metadata = {key: value for key, value in manifest["metadata"].items() if key != "managedFields"}
    return manifest | {"metadata": metadata}


def _age(seconds: float) -> str:
    unit, length = next(((u, length) for u, length in _AGE_UNITS if seconds >= 2 * length), ("s", 1))
    return f"{max(0, int(seconds // length))}{unit}"
