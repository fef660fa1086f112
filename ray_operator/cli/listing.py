"""Prints resources of any kind: as a table, sorted, or counted in groups."""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from ray_operator import SparkResource
from ray_operator.cli.options import LABEL
from ray_operator.cli.output import Table, as_list, manifest_of, print_data, print_name
from ray_operator.model.description import Cell, Summary, View
from ray_operator.model.printable import first_few, one_line

_LONGEST_MESSAGE = 100
_SHOWN_NAMESPACES = 3
_NONE = "<none>"
_AGE_UNITS = (("d", 86400), ("h", 3600), ("m", 60))


def print_resources(
    view: View,
    resources: Sequence[SparkResource],
    arguments: argparse.Namespace,
    problems: bool = False,
    names: Sequence[str] = (),
    reasons: Collection[str] = (),
) -> None:
    """Those that were asked for by name keep their order, and show their address."""
    if arguments.group_by:
        if arguments.output == "name":
            arguments.usage_error("--group-by goes with -o json or -o yaml")
        summaries = (_about(each.summary, reasons) for each in resources)
        _print_groups(summaries, arguments.group_by, arguments.output)
        return
    if keys := arguments.sort_by:
        resources = sorted(resources, key=lambda each: _values(_about(each.summary, reasons), keys))
    if arguments.output == "name":
        for each in resources:
            print_name(each)
    elif arguments.output:
        manifests = [*map(manifest_of, resources)]
        print_data(manifests[0] if len(names) == 1 else as_list(manifests), arguments.output)
    elif resources:
        extra = ["reason"] * problems + [LABEL + key for key in arguments.label_columns or ()]
        if names and any(each.summary.address for each in resources):
            extra.append("address")
        rows = [row_of(_about(each.summary, reasons), extra) for each in resources]
        spread = arguments.all_namespaces or any("/" in name for name in names)
        Table(spread).print([heading_of(view, extra), *rows])


def heading_of(view: View, extra: Sequence[str] = ()) -> tuple[str, ...]:
    columns = (column.upper() for column in view.columns)
    return "NAMESPACE", "NAME", "STATE", *columns, "AGE", *map(_title, extra), "MESSAGE"


def row_of(summary: Summary, extra: Sequence[str] = ()) -> tuple[str, ...]:
    now = time.time()
    problem = summary.problem if "reason" in extra else None
    return (
        summary.metadata.namespace,
        summary.metadata.name,
        one_line(summary.state),
        *(_cell(each, now) for each in summary.cells),
        _age(now - summary.created_at),
        *(one_line(value) or _NONE for value in _values(summary, extra)),
        _shortened(one_line(problem.message if problem else summary.message)),
    )


def _cell(cell: Cell, now: float) -> str:
    if isinstance(cell, datetime):
        ahead = cell.timestamp() - now
        return f"in {_age(ahead)}" if ahead > 0 else f"{_age(-ahead)} ago"
    return "-" if cell is None else one_line(str(cell))


def _age(seconds: float) -> str:
    unit, length = next(((u, length) for u, length in _AGE_UNITS if seconds >= 2 * length), ("s", 1))
    return f"{max(0, int(seconds // length))}{unit}"


def _print_groups(summaries: Iterable[Summary], keys: Sequence[str], style: str | None) -> None:
    grouped: defaultdict[tuple[str, ...], list[Summary]] = defaultdict(list)
    for each in summaries:
        grouped[_values(each, keys)].append(each)
    groups = [
        _group(dict(zip(keys, values, strict=True)), members)
        for values, members in sorted(grouped.items(), key=lambda group: (-len(group[1]), group[0]))
    ]
    if style:
        print_data({"groups": groups}, style)
    elif groups:
        notes = ["namespaces"] * ("namespace" not in keys) + ["cause"] * ("reason" in keys)
        columns = [*keys, "count", *notes]
        rows = [[_group_cell(group[column]) for column in columns] for group in groups]
        Table(True).print([[*map(_title, columns)], *rows])


def _group(values: dict[str, str], members: list[Summary]) -> dict[str, Any]:
    problem = members[0].problem
    cause = {"cause": problem.cause if problem else ""} if "reason" in values else {}
    namespaces = dict(Counter(each.metadata.namespace for each in members).most_common())
    names = [f"{each.metadata.namespace}/{each.metadata.name}" for each in members]
    return {**values, **cause, "count": len(members), "namespaces": namespaces, "names": names}


def _group_cell(value: object) -> str:
    if isinstance(value, dict):
        return first_few([f"{namespace} ({count})" for namespace, count in value.items()], _SHOWN_NAMESPACES)
    return str(value) or _NONE


def _about(summary: Summary, reasons: Collection[str]) -> Summary:
    """Of several problems, the one that --reason asked for leads."""
    asked = summary.problem and summary.problem.among(reasons)
    return replace(summary, problem=asked) if asked else summary


def _values(summary: Summary, keys: Sequence[str]) -> tuple[Any, ...]:
    known = {
        "name": summary.metadata.name,
        "namespace": summary.metadata.namespace,
        "state": summary.state,
        "address": summary.address,
        "reason": summary.problem.reason if summary.problem else "",
        # Oldest first, so that the latest ends up next to the prompt.
        "age": summary.created_at,
        "changed": summary.changed_at,
    }
    return tuple(known.get(key, summary.metadata.labels.get(key.removeprefix(LABEL), "")) for key in keys)


def _title(key: str) -> str:
    return key.removeprefix(LABEL).rpartition("/")[2].upper()


def _shortened(message: str) -> str:
    return message if len(message) <= _LONGEST_MESSAGE else message[: _LONGEST_MESSAGE - 3] + "..."
