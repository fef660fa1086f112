"""Prints resources of any kind: as a table, sorted, or counted in groups."""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from ray_operator import SparkResource
from ray_operator.cli.options import LABEL
from ray_operator.cli.output import Table, as_list, manifest_of, print_data, print_name
from ray_operator.model.description import Cell, Problem, Summary, View
from ray_operator.model.printable import one_line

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
        _print_groups(resources, arguments.group_by, arguments.output, reasons)
        return
    if keys := arguments.sort_by:
        resources = sorted(resources, key=lambda each: [_value(each.summary, key, reasons) for key in keys])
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
        rows = [row_of(each.summary, extra, reasons) for each in resources]
        spread = arguments.all_namespaces or any("/" in name for name in names)
        Table(spread).print([heading_of(view, extra), *rows])


def heading_of(view: View, extra: Sequence[str] = ()) -> tuple[str, ...]:
    columns = (column.upper() for column in view.columns)
    return "NAMESPACE", "NAME", "STATE", *columns, "AGE", *map(_title, extra), "MESSAGE"


def row_of(summary: Summary, extra: Sequence[str] = (), reasons: Collection[str] = ()) -> tuple[str, ...]:
    now = time.time()
    problem = _problem(summary, reasons) if "reason" in extra else None
    return (
        summary.metadata.namespace,
        summary.metadata.name,
        one_line(summary.state),
        *(_cell(each, now) for each in summary.cells),
        _age(now - summary.created_at),
        *(one_line(_value(summary, key, reasons)) or _NONE for key in extra),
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


def _print_groups(
    resources: Sequence[SparkResource], keys: Sequence[str], style: str | None, reasons: Collection[str]
) -> None:
    grouped: defaultdict[tuple[str, ...], list[SparkResource]] = defaultdict(list)
    for each in resources:
        grouped[tuple(_value(each.summary, key, reasons) for key in keys)].append(each)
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


def _group(values: dict[str, str], members: list[SparkResource]) -> dict[str, Any]:
    problem = _problem(members[0].summary, [values["reason"]]) if "reason" in values else None
    cause = {"cause": problem.cause if problem else ""} if "reason" in values else {}
    namespaces = dict(Counter(each.namespace for each in members).most_common())
    return {**values, **cause, "count": len(members), "namespaces": namespaces, "names": [*map(str, members)]}


def _group_cell(value: object) -> str:
    if not isinstance(value, dict):
        return str(value) or _NONE
    shown = [f"{namespace} ({count})" for namespace, count in list(value.items())[:_SHOWN_NAMESPACES]]
    return ", ".join(shown) + (f" and {len(value) - len(shown)} more" if len(value) > len(shown) else "")


def _problem(summary: Summary, reasons: Collection[str]) -> Problem | None:
    """Of several, the one that --reason asked for."""
    return summary.problem and (summary.problem.among(reasons) or summary.problem)


def _value(summary: Summary, key: str, reasons: Collection[str]) -> Any:
    match key:
        case "name" | "namespace":
            return getattr(summary.metadata, key)
        case "state" | "address":
            return getattr(summary, key)
        case "reason":
            return problem.reason if (problem := _problem(summary, reasons)) else ""
        # Oldest first, so that the latest ends up next to the prompt.
        case "age":
            return summary.created_at
        case "changed":
            return summary.changed_at
    return summary.metadata.labels.get(key.removeprefix(LABEL), "")


def _title(key: str) -> str:
    return key.removeprefix(LABEL).rpartition("/")[2].upper()


def _shortened(message: str) -> str:
    return message if len(message) <= _LONGEST_MESSAGE else message[: _LONGEST_MESSAGE - 3] + "..."
