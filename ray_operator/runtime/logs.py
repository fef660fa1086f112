"""One format for every process. Actors' lines travel to the supervisor, which alone writes them out."""

import asyncio
import json
import traceback
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC
from typing import TYPE_CHECKING

from loguru import logger

if TYPE_CHECKING:
    from loguru import Message, Record

_MOST_BUFFERED = 20_000
# Each batch costs a Ray call, which is dearer than all the lines in it.
_BATCH_DELAY = 0.25
# Users' text appears in messages, and must not be able to start a line or move a cursor.
_ESCAPES = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(0x7F, 0xA0), 0x2028, 0x2029)}


def configure_logging(level: str, log_format: str, write: Callable[[str], object]) -> None:
    render = _as_json if log_format == "json" else _as_text

    def sink(message: "Message") -> None:
        write(render(message.record))

    logger.remove()
    # diagnose=True would print the values of variables, and some hold credentials.
    logger.add(sink, level=level.upper(), format="", diagnose=False)


def _fields(record: "Record") -> dict[str, object]:
    message = record["message"]
    if record["exception"]:
        message += "\n" + "".join(traceback.format_exception(*record["exception"]))
    return {
        "time": record["time"].astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "level": record["level"].name.lower(),
        "application": record["extra"].get("application"),
        "attempt": record["extra"].get("attempt"),
        "message": message,
    }


def _as_json(record: "Record") -> str:
    return json.dumps(_fields(record)) + "\n"


def _as_text(record: "Record") -> str:
    fields = {name: "-" if value is None else value for name, value in _fields(record).items()}
    line = "{time} {level:<7} application={application} attempt={attempt} {message}".format_map(fields)
    return line.translate(_ESCAPES) + "\n"


class LogBuffer:
    """Lines waiting to be collected. Use it from one event loop only."""

    def __init__(self) -> None:
        self._lines: deque[str] = deque(maxlen=_MOST_BUFFERED)
        self._filled = asyncio.Event()

    def __len__(self) -> int:
        return len(self._lines)

    def write(self, line: str) -> None:
        self._lines.append(line)
        self._filled.set()

    def extend(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def drain(self) -> list[str]:
        lines = list(self._lines)
        self._lines.clear()
        self._filled.clear()
        return lines

    async def collect(self, timeout: float) -> list[str]:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._filled.wait(), timeout)
            await asyncio.sleep(_BATCH_DELAY)
        return self.drain()
