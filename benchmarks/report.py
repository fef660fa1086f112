"""Results as a table, for the terminal."""

from rich import box
from rich.table import Table
from rich.text import Text

from benchmarks.results import Figure, Phase, Results

_COLUMNS = ("Scenario", "Figure", "Measured", "Baseline", "Target", "Verdict")
_CPU_GROUPS = ("operator", "simulator", "control plane", "harness")
_STYLES = {"held": "green", "missed": "bold red", "failed": "bold red"}


def number(value: float) -> str:
    """Three significant digits, and never an exponent for a large one."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def relative(figure: Figure) -> str:
    """How a figure that has a baseline compares with it."""
    if figure.target and figure.target.of == "excess":
        return f"{figure.judged:+.2g}"
    return f"{number(figure.ratio)} times"


def figures_table(results: Results) -> Table:
    table = Table(*_COLUMNS, box=box.SIMPLE_HEAD)
    for *cells, verdict in _rows(results):
        table.add_row(*map(Text, cells), Text(verdict, _STYLES.get(verdict, "")))
    return table


def phases_table(results: Results) -> Table:
    table = Table(
        "Phase", "Seconds", *(f"CPU: {group}" for group in _CPU_GROUPS), "Requests", box=box.SIMPLE_HEAD
    )
    for result in results.values():
        for name, phase in result.phases.items():
            cpu = (number(phase.cpu_seconds.get(group, 0)) for group in _CPU_GROUPS)
            table.add_row(name, number(phase.seconds), *cpu, _requests(phase))
    return table


def _rows(results: Results) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for name, result in results.items():
        own = [_cells(figure) for figure in result.figures]
        if result.error:
            own.append((" ".join(result.error.split()), "", "", "", "failed"))
        rows += [("" if index else name, *cells) for index, cells in enumerate(own)]
    return rows


def _cells(figure: Figure) -> tuple[str, str, str, str, str]:
    measured = f"{number(figure.value)} {figure.unit}".strip()
    baseline = target = ""
    if figure.baseline:
        baseline = f"{number(figure.baseline.value)}: {figure.baseline.name}"
        measured += f" ({relative(figure)})"
    if figure.target:
        suffix = {"ratio": "times", "excess": "more", "value": figure.unit}[figure.target.of]
        target = f"{figure.target.comparison} {figure.target.bound:,g} {suffix}".strip()
    return figure.name, measured, baseline, target, figure.verdict


def _requests(phase: Phase) -> str:
    return ", ".join(f"{user} {sum(counts.values()):,}" for user, counts in sorted(phase.requests.items()))
