"""Text that is fit to show: short, and without control characters, which could drive the terminal."""

import re
from collections.abc import Sequence

_UNUSUAL = re.compile(r"[^\t\n -~]")


def printable(text: str) -> str:
    return _UNUSUAL.sub(lambda found: found[0] if found[0].isprintable() else " ", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def first_few(words: Sequence[str], most: int) -> str:
    return ", ".join(words[:most]) + (f" and {len(words) - most} more" if len(words) > most else "")
