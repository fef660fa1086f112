"""Prints objects of any kind: as a table, sorted, or counted in groups."""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from ray_operator.cli.kinds.item import Item, age
from ray_operator.cli.options import LABEL
from ray_operator.cli.output import Table, as_list, print_data, print_name
from ray_operator.client.problems import Problem
from ray_operator.model.printing import one_line
from ray_operator.model.reasons import CAUSES

_LONGEST_MESSAGE = 100
_SHOWN_NAMESPACES = 3
_NONE = "<none>"


def print_items(
    items: Sequence[Item],
    arguments: argparse.Namespace,
    problems: bool = False,
    names: Sequence[str] = (),
    reasons: Collection[str] = (),
) -> None:
    """Objects that were asked for by name keep their order, and show their address."""
    now = time.time()
    if arguments.group_by:
        if arguments.output == "name":
            arguments.usage_error("--group-by goes with -o json or -o yaml")
        _print_groups(items, arguments.group_by, arguments.output, now, reasons)
        return
    if keys := arguments.sort_by:
        items = sorted(items, key=lambda item: [_value(item, key, now, reasons) for key in keys])
    if arguments.output == "name":
        for item in items:
            print_name(item.KIND, item.metadata.name)
    elif arguments.output:
        manifests = [item.manifest for item in items]
        print_data(manifests[0] if len(names) == 1 else as_list(manifests), arguments.output)
    elif items:
        extra = [LABEL + key for key in arguments.label_columns or ()]
        extra = ["reason"] * problems + extra + ["address"] * any(names and item.address for item in items)
        rows = [row_of(item, now, extra, reasons) for item in items]
        spread = arguments.all_namespaces or any("/" in name for name in names)
        Table(spread).print([heading_of(type(items[0]), extra), *rows])


def heading_of(kind: type[Item], extra: Sequence[str] = ()) -> tuple[str, ...]:
    return "NAMESPACE", "NAME", "STATE", *kind.COLUMNS, "AGE", *map(_title, extra), "MESSAGE"


def row_of(
    item: Item, now: float, extra: Sequence[str] = (), reasons: Collection[str] = ()
) -> tuple[str, ...]:
    problem = _problem(item, now, reasons) if "reason" in extra else None
    return (
        item.metadata.namespace,
        item.metadata.name,
        item.state,
        *map(one_line, item.cells(now)),
        age(now - item.created_at),
        *(one_line(_value(item, key, now, reasons)) or _NONE for key in extra),
        _shortened(one_line(problem.message if problem else item.message)),
    )


def _print_groups(
    items: Sequence[Item], keys: Sequence[str], style: str | None, now: float, reasons: Collection[str]
) -> None:
    grouped: defaultdict[tuple[str, ...], list[Item]] = defaultdict(list)
    for item in items:
        grouped[tuple(_value(item, key, now, reasons) for key in keys)].append(item)
    groups = [
        _group(dict(zip(keys, values, strict=True)), members)
        for values, members in sorted(grouped.items(), key=lambda group: (-len(group[1]), group[0]))
    ]
    if style:
        print_data({"groups": groups}, style)
    elif groups:
        notes = ["namespaces"] * ("namespace" not in keys) + ["cause"] * ("reason" in keys)
        columns = [*keys, "count", *notes]
        rows = [[_cell(group[column]) for column in columns] for group in groups]
        Table(True).print([[*map(_title, columns)], *rows])


def _group(values: dict[str, str], members: list[Item]) -> dict[str, Any]:
    cause = {"cause": CAUSES.get(values["reason"], "")} if "reason" in values else {}
    namespaces = dict(Counter(item.metadata.namespace for item in members).most_common())
    return {**values, **cause, "count": len(members), "namespaces": namespaces, "names": [*map(str, members)]}


def _cell(value: object) -> str:
    if not isinstance(value, dict):
        return str(value) or _NONE
    shown = [f"{namespace} ({count})" for namespace, count in list(value.items())[:_SHOWN_NAMESPACES]]
    return ", ".join(shown) + (f" and {len(value) - len(shown)} more" if len(value) > len(shown) else "")


def _problem(item: Item, now: float, reasons: Collection[str]) -> Problem | None:
    """Of several, the one that --reason asked for."""
    problem = item.problem(now)
    return problem and (problem.among(reasons) or problem)


def _value(item: Item, key: str, now: float, reasons: Collection[str]) -> Any:
    match key:
        case "name" | "namespace":
            return getattr(item.metadata, key)
        case "state" | "address":
            return getattr(item, key)
        case "reason":
            return problem.reason if (problem := _problem(item, now, reasons)) else ""
        # Oldest first, so that the latest ends up next to the prompt.
        case "age":
            return item.created_at
        case "changed":
            return item.changed_at
    return item.metadata.labels.get(key.removeprefix(LABEL), "")


def _title(key: str) -> str:
    return key.removeprefix(LABEL).rpartition("/")[2].upper()


def _shortened(message: str) -> str:
    return message if len(message) <= _LONGEST_MESSAGE else message[: _LONGEST_MESSAGE - 3] + "..."
