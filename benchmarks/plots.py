"""Results as pictures. Needs matplotlib, which the `bench` extra installs."""

import textwrap
from pathlib import Path

from matplotlib.figure import Figure as Picture

from benchmarks.report import number
from benchmarks.results import Figure, Results
from benchmarks.scenarios.peers import by_measure
from benchmarks.scenarios.submissions import RATE

_COLOURS = {"held": "tab:green", "missed": "tab:red", "": "tab:blue"}
_PANELS_IN_A_ROW = 3
_WIDEST_LINEAR_RANGE = 40


def draw(results: Results, folder: Path) -> list[Path]:
    pictures = {"targets": _targets(results), "cpu": _cpu(results), "trends": _trends(results)}
    pictures["peers"] = peers_picture(results)
    drawn = []
    for name, picture in pictures.items():
        path = folder / f"{name}.png"
        path.unlink(missing_ok=True)
        if picture.axes:
            picture.savefig(path, dpi=110)
            drawn.append(path)
    return drawn


def _panels(count: int, height: float) -> tuple[Picture, list[tuple[int, int, int]]]:
    rows = max(1, -(-count // _PANELS_IN_A_ROW))
    picture = Picture(figsize=(15, height * rows), layout="constrained")
    return picture, [(rows, _PANELS_IN_A_ROW, index + 1) for index in range(count)]


def _targets(results: Results) -> Picture:
    figures = [figure for result in results.values() for figure in result.figures if figure.target]
    picture, places = _panels(len(figures), 1.7)
    for figure, place in zip(figures, places, strict=True):
        axes = picture.add_subplot(*place)
        bars = {"measured": figure.value}
        if figure.baseline:
            bars[textwrap.fill(figure.baseline.name, 24)] = figure.baseline.value
        drawn = axes.barh(list(bars), list(bars.values()), color=[_COLOURS[figure.verdict], "silver"])
        axes.bar_label(drawn, [number(value) for value in bars.values()], padding=3, fontsize=8)
        axes.axvline(_limit(figure), color="black", linestyle="--", linewidth=1)
        axes.set_title(textwrap.fill(f"{figure.name}: {figure.verdict}", 60), fontsize=9)
        axes.set_xlabel(figure.unit, fontsize=8)
        axes.tick_params(labelsize=8)
        axes.margins(x=0.15)
        axes.invert_yaxis()
    picture.suptitle("The dashed line is the target")
    return picture


def peers_picture(results: Results) -> Picture:
    panels = by_measure(results["peers"].figures) if "peers" in results else {}
    picture, places = _panels(len(panels), 2.6)
    for (measure, figures), place in zip(panels.items(), places, strict=True):
        axes = picture.add_subplot(*place)
        values, unit = [each.value for each in figures.values()], next(iter(figures.values())).unit
        drawn = axes.barh(list(figures), values, color="tab:blue")
        axes.bar_label(drawn, [number(value) for value in values], padding=3)
        if spread := max(values) > _WIDEST_LINEAR_RANGE * min(values) > 0:
            axes.set_xscale("log")
        better = "more" if unit == RATE else "less"
        axes.set_title(f"{measure[0].upper()}{measure[1:]} ({better} is better)")
        axes.set_xlabel(unit + ", logarithmic" * spread)
        axes.margins(x=0.2)
        axes.invert_yaxis()
    return picture


def _limit(figure: Figure) -> float:
    assert figure.target
    if figure.baseline is None or figure.target.of == "value":
        return figure.target.bound
    if figure.target.of == "excess":
        return figure.baseline.value + figure.target.bound
    return figure.baseline.value * figure.target.bound


def _cpu(results: Results) -> Picture:
    phases = {
        name: phase
        for result in results.values()
        for name, phase in result.phases.items()
        if phase.cpu_seconds
    }
    picture = Picture(figsize=(12, 1.5 + 0.25 * len(phases)), layout="constrained")
    if phases:
        axes = picture.add_subplot()
        left = [0.0] * len(phases)
        for group in next(iter(phases.values())).cpu_seconds:
            widths = [phase.cpu_seconds[group] for phase in phases.values()]
            axes.barh(list(phases), widths, left=left, label=group)
            left = [start + width for start, width in zip(left, widths, strict=True)]
        axes.set_xlabel("CPU seconds")
        axes.invert_yaxis()
        axes.legend()
    return picture


def _trends(results: Results) -> Picture:
    series = {name: points for result in results.values() for name, points in result.series.items() if points}
    picture, places = _panels(len(series), 3.5)
    for (name, points), place in zip(series.items(), places, strict=True):
        axes = picture.add_subplot(*place)
        axes.plot(*zip(*points, strict=True), marker=".")
        vertical, _, horizontal = name.partition(" by ")
        axes.set(xlabel=horizontal, ylabel=vertical)
    return picture
