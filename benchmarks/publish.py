"""Rewrites the figures in the docs. A scenario that the files lack keeps its last figures.

Targets and verdicts are for those who work on the operator, so only `make bench` shows them.
"""

import argparse
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from benchmarks.report import number, relative
from benchmarks.results import BenchmarkError, Figure, Results, load_merged, save
from benchmarks.runner import SCENARIOS

PAGES = tuple(Path(__file__).parents[1] / "docs" / name for name in ("performance.md", "benchmarks.md"))
PUBLISHED = Path(__file__).with_name("published.json")
# A block names its scenarios, or "others" for those that no block names, or "runs" for the commands.
_BLOCK = re.compile(r"(<!-- benchmarks\.publish: ([\w -]+) -->\n).*?(<!-- end -->\n)", re.DOTALL)
_COLUMNS = ("Scenario", "Figure", "Measured", "Compared with")


def publish(files: Sequence[Path], pages: Sequence[Path] = PAGES, published: Path = PUBLISHED) -> None:
    merged = load_merged([*([published] if published.exists() else []), *files])
    results = {name: replace(merged[name], phases={}, series={}) for name in SCENARIOS if name in merged}
    texts = {page: page.read_text() for page in pages}
    named = {name for text in texts.values() for block in _BLOCK.finditer(text) for name in block[2].split()}
    if missing := {"others", "runs"} - named:
        raise BenchmarkError(f"no page has the block <!-- benchmarks.publish: {min(missing)} -->")

    def filled(block: re.Match[str]) -> str:
        names = [name for name in results if name not in named] if block[2] == "others" else block[2].split()
        lines = _runs(results) if block[2] == "runs" else _table(results, names)
        return "\n".join([block[1], *lines, "", block[3]])

    save(results, published)
    for page, text in texts.items():
        page.write_text(_BLOCK.sub(filled, text))


def _table(results: Results, names: Iterable[str]) -> list[str]:
    rows: list[tuple[str, ...]] = [_COLUMNS, ("---",) * len(_COLUMNS)]
    for name in filter(results.__contains__, names):
        own = [_cells(figure) for figure in results[name].figures]
        if error := results[name].error:
            own.append((" ".join(error.split()), "failed", ""))
        rows += [("" if index else f"`{name}`", *cells) for index, cells in enumerate(own)]
    return ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]


def _cells(figure: Figure) -> tuple[str, str, str]:
    def amount(value: float) -> str:
        return f"{number(value)} {figure.unit}".strip()

    if figure.baseline is None:
        return figure.name, amount(figure.value), ""
    baseline = f"{figure.baseline.name}: {amount(figure.baseline.value)}"
    return figure.name, f"{amount(figure.value)} ({relative(figure)})", baseline


def _runs(results: Results) -> list[str]:
    runs = defaultdict(list)
    for name, result in results.items():
        runs[result.command, result.machine].append(f"`{name}`")
    return [f"- {', '.join(names)}: `{command}` on {machine}." for (command, machine), names in runs.items()]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.publish", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="RESULTS.json", help="a later file wins")
    try:
        publish(parser.parse_args().files)
    except BenchmarkError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
