"""Strips control characters, with which the author of a pod's message could drive the terminal."""

import re

_UNUSUAL = re.compile(r"[^\t\n -~]")


def printable(text: str) -> str:
    return _UNUSUAL.sub(lambda found: found[0] if found[0].isprintable() else " ", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())
