"""Spark properties that remember which field of the spec set them, so that errors can name it."""

import re
from collections.abc import Mapping

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.quantities import is_quantity
from ray_operator.model.spec.parse import field_path

K8S = "spark.kubernetes."

Origin = tuple[str | int, ...]

_INTEGER = re.compile(r"\+?[0-9]{1,10}")
_DECIMAL = re.compile(r"([0-9]{1,6}(\.[0-9]*)?|\.[0-9]+)([eE]-[0-9]{1,2})?")
_SIZE = re.compile(r"([0-9]{1,18})(?:(b)|([kmgtp])i?b?)?")
_UNIT_SHIFTS = {"b": 0, "k": 10, "m": 20, "g": 30, "t": 40, "p": 50}


def under(values: Mapping[str, str], prefix: str) -> dict[str, str]:
    start = len(prefix)
    return {key[start:]: value for key, value in values.items() if key.startswith(prefix)}


class Conf:
    def __init__(self) -> None:
        self.values: dict[str, str] = {}
        self._origins: dict[str, Origin] = {}

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def get(self, key: str, default: str = "") -> str:
        return self.values.get(key, default)

    def set(self, key: str, value: str | int, *origin: str | int) -> None:
        self.values[key] = str(value).lower() if isinstance(value, bool) else str(value)
        self._origins[key] = origin

    def set_if_given(self, key: str, value: str | int | None, *origin: str | int) -> None:
        if value is not None and value != "":
            self.set(key, value, *origin)

    def set_default(self, key: str, value: str | int) -> None:
        if key not in self.values:
            self.set(key, value)

    def set_all(self, prefix: str, values: Mapping[str, str], *origin: str | int) -> None:
        for key, value in values.items():
            self.set(prefix + key, value, *origin, key)

    def replace(self, key: str, value: str) -> None:
        """Changes the value and keeps its origin."""
        self.values[key] = value

    def remove(self, key: str) -> None:
        self.values.pop(key, None)

    def under(self, prefix: str) -> dict[str, str]:
        """Reads every key, so it must not be called for each entry of a list."""
        return under(self.values, prefix)

    def was_given(self, key: str) -> bool:
        return bool(self._origins.get(key))

    def origin(self, key: str) -> Origin:
        return self._origins.get(key) or ("sparkConf", key)

    def field(self, key: str) -> str:
        return field_path(*self.origin(key))

    def error(self, key: str, cause: str) -> InvalidApplicationError:
        return InvalidApplicationError(self.field(key), cause)

    def flag(self, key: str) -> bool:
        value = self.get(key, "false").strip().lower()
        if value not in ("true", "false"):
            raise self.error(key, "should be true or false")
        return value == "true"

    def integer(self, key: str, default: int, lowest: int, highest: int = 2**31 - 1) -> int:
        if key not in self.values:
            return default
        text = self.values[key].strip()
        if not _INTEGER.fullmatch(text) or not lowest <= int(text) <= highest:
            raise self.error(key, f"should be a whole number from {lowest} to {highest}")
        return int(text)

    def port(self, key: str, default: int) -> int:
        return self.integer(key, default, 1, 65535)

    def factor(self, key: str, default: float) -> float:
        if key not in self.values:
            return default
        text = self.values[key].strip()
        if not _DECIMAL.fullmatch(text):
            raise self.error(key, "should be a number that is not negative, such as 0.2")
        return float(text)

    def quantity(self, key: str) -> str:
        """A Kubernetes quantity, or nothing if the key is unset."""
        text = self.get(key).strip()
        if key in self.values and not is_quantity(text):
            raise self.error(key, "should be a Kubernetes quantity, such as 2, 500m or 1Gi")
        return text

    def mebibytes(self, key: str, default: int, bare_unit: str = "m") -> int:
        """Also respells the value with a unit that every Spark and the JVM's -Xmx understand."""
        if key not in self.values:
            return default
        match = _SIZE.fullmatch(self.values[key].strip().lower())
        if match is None:
            raise self.error(key, "should be a whole number and a unit, such as 512m or 4g")
        amount, unit = int(match[1]), match[2] or match[3] or bare_unit
        size = amount << _UNIT_SHIFTS[unit] >> 20
        if size >= 2**31:
            raise self.error(key, "is too large")
        self.values[key] = f"{amount}{unit}" if unit in "kmgt" + bare_unit else f"{size}m"
        return size

    def items(self, key: str) -> list[str]:
        """A comma-separated list."""
        return [item for part in self.get(key).split(",") if (item := part.strip())]
