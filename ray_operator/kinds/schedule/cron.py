"""From `schedule` and `timeZone` to instants. Expressions mean what they mean to Kubeflow."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, lru_cache
from importlib import resources
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from ray_operator.model.durations import parse_duration
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.spec import limits

_FIELD = "spec.schedule"
_LONGEST = 1024
_NAMES = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}
_FIELDS = ("minute", "hour", "day-of-month", "month", "day-of-week")
_TERM = re.compile(r"(\*|(\d+|[a-z]{3})(-(\d+|[a-z]{3}))?)(/\d+)?", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Every:
    seconds: int

    def after(self, now: float, last_tick: float | None = None) -> float:
        """Counts from the last tick, so that a late start does not shift the later ones."""
        origin = math.floor(now) if last_tick is None else last_tick
        return origin + ((now - origin) // self.seconds + 1) * self.seconds


@dataclass(frozen=True, slots=True)
class Cron:
    expression: str
    zone: ZoneInfo

    def after(self, now: float, last_tick: float | None = None) -> float:
        ticks = CronSim(self.expression, datetime.fromtimestamp(math.floor(now), self.zone))
        # In an hour that happens twice, the library may answer with a time from its first pass.
        return next(at for tick in ticks if (at := tick.timestamp()) > now)


Timetable = Every | Cron


@lru_cache(maxsize=1024)
def parse_timetable(schedule: str, time_zone: str, local_zone: str = "UTC") -> Timetable:
    if len(schedule) > _LONGEST:
        raise InvalidApplicationError(_FIELD, f"is longer than {_LONGEST} characters")
    words = schedule.split()
    zone_field, zone_name = "spec.timeZone", time_zone or "Local"
    if words and words[0].startswith(("CRON_TZ=", "TZ=")):
        if zone_name != "Local":
            _zone(zone_field, zone_name)
        zone_field, zone_name = _FIELD, words.pop(0).partition("=")[2] or "UTC"
    if zone_name == "Local":
        zone_field, zone_name = "spec.timeZone (by default the operator's TZ)", local_zone
    zone = _zone(zone_field, zone_name)
    if words[:1] == ["@every"]:
        return _every(" ".join(words[1:]))
    if words and words[0].startswith("@"):
        if (named := _NAMES.get(" ".join(words))) is None:
            raise InvalidApplicationError(_FIELD, f"must be one of {', '.join(_NAMES)}, or @every DURATION")
        return Cron(named, zone)
    return Cron(_expression(words), zone)


def _every(duration: str) -> Every:
    try:
        seconds = parse_duration(duration)
    except ValueError:
        seconds = 0
    if not 0 < seconds <= limits.SECONDS:
        raise InvalidApplicationError(_FIELD, "@every needs a duration such as 90s or 1h30m, up to a century")
    return Every(max(1, int(seconds)))


def _expression(words: list[str]) -> str:
    if len(words) != len(_FIELDS):
        raise InvalidApplicationError(_FIELD, f"needs 5 fields ({', '.join(_FIELDS)}), not {len(words)}")
    minute, hour, day, month, weekday = fields = [word.replace("?", "*").split(",") for word in words]
    for name, terms in zip(_FIELDS, fields, strict=True):
        if not all(map(_TERM.fullmatch, terms)):
            raise InvalidApplicationError(_FIELD, f"bad {name}")
    expression = " ".join(map(",".join, (minute, hour, _days(day, 1, 31), month, _days(weekday, 0, 6))))
    try:
        CronSim(expression, datetime.fromtimestamp(0, UTC))
    except CronSimError as error:
        raise InvalidApplicationError(_FIELD, str(error).lower()) from None
    return expression


def _days(terms: list[str], first: int, last: int) -> list[str]:
    """Spells steps out as ranges.

    To Kubeflow `*/2` restricts the days, so that either day field may match, and `1/2` ends on Saturday.
    To the library both fields must then match, and the week ends on Sunday.
    """
    if "*" in terms or "*/1" in terms:
        return ["*"]
    return [re.sub(r"^(\w+)/", rf"\1-{last}/", term).replace("*", f"{first}-{last}") for term in terms]


def _zone(field: str, name: str) -> ZoneInfo:
    if name not in _zone_names():
        raise InvalidApplicationError(field, f"{name[:64]!r} is not a time zone such as Europe/Berlin")
    return _load_zone(name)


@cache
def _zone_names() -> frozenset[str]:
    return frozenset(resources.files("tzdata").joinpath("zones").read_text().split())


@cache
def _load_zone(name: str) -> ZoneInfo:
    """From the package and never the host, so that all replicas agree."""
    with resources.files("tzdata").joinpath(f"zoneinfo/{name}").open("rb") as file:
        return ZoneInfo.from_file(file, name)
