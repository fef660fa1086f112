"""Keeps control characters out of all that a command prints."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

from ray_operator.model.printable import printable


class _Filtered:
    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        return self.stream.write(printable(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


@contextmanager
def printable_output() -> Iterator[None]:
    """Filters all that is printed meanwhile, so that no verb can forget to."""
    out, err = (cast(TextIO, _Filtered(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out), redirect_stderr(err):
        yield


def unfiltered(stream: TextIO) -> TextIO:
    """For moving the cursor ourselves. Others' text must then go through `printable`."""
    return stream.stream if isinstance(stream, _Filtered) else stream
