"""The demo's output: a live table on a terminal, and a line for each change anywhere else."""

import sys
import time
from typing import NamedTuple

from rich import box
from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from ray_operator.cli.demo.progress import Progress
from ray_operator.cli.terminal import unfiltered
from ray_operator.client.kinds import APPLICATION
from ray_operator.model.description import Tone
from ray_operator.model.printable import printable

_COLOURS = {
    Tone.FAILED: "red",
    Tone.WAITING: "yellow",
    Tone.RUNNING: "cyan",
    Tone.SUSPENDED: "magenta",
    Tone.COMPLETED: "green",
}


class _Row(NamedTuple):
    application: str
    state: str
    run: str
    driver: str
    executors: str
    services: str
    message: str


class Display:
    def __init__(self) -> None:
        self._console = Console(file=unfiltered(sys.stdout), highlight=False, markup=False, emoji=False)
        self._live = Live(console=self._console, auto_refresh=False) if self._console.is_interactive else None
        self._began = time.monotonic()
        self._shown: dict[str, _Row] = {}

    def say(self, message: str, style: str = "") -> None:
        elapsed = f"{time.monotonic() - self._began:5.1f}s  "
        self._console.print(Text.assemble((elapsed, "dim"), (printable(message), style)), soft_wrap=True)

    def show(self, everyone: list[Progress]) -> None:
        rows = [_row(progress) for progress in everyone]
        changed = [row for row in rows if self._shown.get(row.application) != row]
        self._shown |= {row.application: row for row in changed}
        if self._live and changed:
            self._live.start()
            self._live.update(_table(rows), refresh=True)
            return
        width = max((len(row.application) for row in rows), default=0)
        for row in changed:
            counts = (
                f"run {row.run}  driver {row.driver:<11}  executors {row.executors}  services {row.services}"
            )
            self.say(f"{row.application:<{width}}  {row.state:<13}  {counts}  {row.message}".rstrip())

    def close_table(self) -> None:
        if self._live:
            self._live.stop()


def _row(progress: Progress) -> _Row:
    driver, state = "-", progress.application.state
    if pod := progress.driver:
        driver = "Terminating" if "deletionTimestamp" in pod["metadata"] else pod["status"]["phase"]
    return _Row(
        progress.title,
        "(deleted)" if progress.deleted and not state.final else state or "NEW",
        str(progress.application.status.run_number),
        driver,
        str(len(progress.executors)),
        str(progress.services),
        progress.error,
    )


def _table(rows: list[_Row]) -> Group:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("Application", overflow="fold")
    table.add_column("State", min_width=13, no_wrap=True)
    table.add_column("Run", justify="right", no_wrap=True)
    table.add_column("Driver", min_width=11, no_wrap=True)
    table.add_column("Executors", justify="right", no_wrap=True)
    table.add_column("Services", justify="right", no_wrap=True)
    for application, state, *rest, _ in rows:
        colour = _COLOURS[APPLICATION.states.get(state, Tone.WAITING)]
        table.add_row(Text(application), Text(state, colour), *map(Text, rest))
    # As a column, messages would leave no room on a narrow terminal.
    return Group(table, *(Text(f" {row.application}: {row.message}", "red") for row in rows if row.message))
