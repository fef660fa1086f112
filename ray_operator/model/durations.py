"""Durations as users write them: 90s, 10m, 1h30m, never."""

import math
import re
from datetime import UTC, datetime

NEVER = math.inf

_YEAR_9999 = 253_370_764_800
_UNITS = {"d": 86400.0, "h": 3600.0, "m": 60.0, "s": 1.0, "ms": 0.001}
_PART = re.compile(r"(\d{1,9}(?:\.\d+)?)(ms|[dhms])", re.ASCII)


def parse_duration(text: str) -> float:
    text = text.strip().lower()
    if text == "never":
        return NEVER
    if text == "0":
        return 0.0
    if not text or _PART.sub("", text):
        raise ValueError("must be a duration such as 90s, 10m or 24h, or never")
    return sum(float(amount) * _UNITS[unit] for amount, unit in _PART.findall(text))


def moment(seconds: float) -> datetime | None:
    """A Unix time as a datetime, rounded up to the second. None from the year 9999 on."""
    return datetime.fromtimestamp(math.ceil(max(seconds, 0)), UTC) if seconds < _YEAR_9999 else None


def format_duration(seconds: float) -> str:
    if seconds == NEVER:
        return "never"
    left, parts = round(seconds), []
    for unit in "hms":
        amount, left = divmod(left, int(_UNITS[unit]))
        if amount:
            parts.append(f"{amount}{unit}")
    return "".join(parts) or "0s"
