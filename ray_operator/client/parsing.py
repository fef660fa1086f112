"""From a file's bytes to its values, as kubectl reads them.

kubectl's YAML parser is a port of libyaml, so libyaml reads the syntax. What the words mean differs from
PyYAML's idea in many small ways, so values are built here from the parser's events.
"""

import base64
import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import yaml

from ray_operator.client.errors import InvalidError

MOST_BYTES = 16 * 2**20
MOST_VALUES = 1_000_000
MOST_LEVELS = 100
_MOST_WARNINGS = 20
_TOO_MUCH = f"holds more than {MOST_VALUES:,} values or {MOST_BYTES >> 20} MiB, with its aliases written out"
_TOO_DEEP = f"is nested more than {MOST_LEVELS} levels deep"
_REPEATED = "is given twice; the last value counts, as with kubectl"

_TAG = "tag:yaml.org,2002:"
_TYPED = {_TAG + name for name in ("null", "bool", "int", "float")}
_WORDS = {
    spelling: meaning
    for meaning, words in ((True, "y yes on true"), (False, "n no off false"), (None, "null ~"))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
} | {"": None}
_INTEGER = re.compile(r"[-+]?(0x[0-9a-f]{1,16}|0o[0-7]{1,22}|0b[01]{1,64}|(0[0-7]{0,22})|[1-9][0-9]{0,18})")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)(e[-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
# Go's parser takes \' for an escape, and a colon for the last letter of [C:]. libyaml refuses both, so it is
# shown two code points that Unicode reserves for a program's own use.
_BACKSLASH, _COLON = "\ufdd0", "\ufdd1"
_SPACE = re.compile(r"\s*")
_PASTED_FAULTS = {
    r"^\t": "indent with spaces, not tabs",
    r"\A\s*/[/*]": "remove the comment, which JSON does not allow",
    r"^```": "remove the Markdown fence",
    r"^[ \w./-]*:?\xa0": "replace the non-breaking space with a plain one",
}


@dataclass(frozen=True, slots=True)
class Unquoted:
    """Only the field that it stands in tells whether the text or the value is meant."""

    text: str
    value: bool | float


def parse(source: str, content: bytes) -> tuple[list[Any], tuple[str, ...]]:
    """The documents that are not empty, and warnings."""
    if len(content) > MOST_BYTES:
        raise InvalidError(f"{source}: is larger than {MOST_BYTES >> 20} MiB")
    text = content.decode(json.detect_encoding(content), errors="replace")
    # Files joined with `cat` have a byte order mark at the start of each part.
    text = re.sub(r"(?m)^\ufeff", "", text)
    reader = _Reader(source)
    try:
        values = [value for value in reader.documents(text) if value is not None]
    except RecursionError:
        raise InvalidError(f"{source}: {_TOO_DEEP}") from None
    check_size(source, *values)
    if (garbled := text.find("\ufffd")) >= 0:
        reader.warnings.append(
            f"{source}, line {_line(text, garbled)}: a character is lost; save the file as UTF-8"
        )
    return values, tuple(reader.warnings)


def check_size(source: str, *values: Any) -> None:
    """Measures a shared part once, so that it takes no longer than reading did."""
    known: dict[int, tuple[int, int, int]] = {}
    seen = 0

    def measure(value: Any, level: int) -> tuple[int, int, int]:
        nonlocal seen
        if not isinstance(value, Mapping | list | tuple):
            text = value.text if isinstance(value, Unquoted) else value
            return 1, len(text) if isinstance(text, str) else 0, 0
        if id(value) not in known and level <= MOST_LEVELS:
            parts = [*value, *value.values()] if isinstance(value, Mapping) else value
            if (seen := seen + len(parts)) > MOST_VALUES:
                raise InvalidError(f"{source}: {_TOO_MUCH}")
            counts, sizes, heights = zip(
                (1, 0, 0), *(measure(each, level + 1) for each in parts), strict=True
            )
            known[id(value)] = sum(counts), sum(sizes), max(heights) + 1
        if level > MOST_LEVELS or level + known[id(value)][2] > MOST_LEVELS + 1:
            raise InvalidError(f"{source}: {_TOO_DEEP}")
        return known[id(value)]

    count, size, _ = measure(values, 0)
    if count > MOST_VALUES or size > MOST_BYTES:
        raise InvalidError(f"{source}: {_TOO_MUCH}")


class _Reader:
    def __init__(self, source: str) -> None:
        self.warnings: list[str] = []
        self._source = source
        self._events: Iterator[yaml.Event] = iter(())
        self._anchors: dict[str, Any] = {}
        self._count = 0

    def documents(self, text: str) -> list[Any]:
        """kubectl's rule: what starts like JSON is a stream of it, or else YAML after all."""
        not_json = ""
        if text.lstrip().startswith(("{", "[")):
            try:
                return list(self._json(text))
            except json.JSONDecodeError as error:
                not_json = f"{self._source}, line {error.lineno}: {error.msg}"
                self._count, self.warnings = 0, []
        try:
            return list(self._yaml(text))
        except yaml.YAMLError as error:
            raise InvalidError(not_json or self._fault(text, error)) from None

    def _json(self, text: str) -> Iterator[Any]:
        def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            result: dict[str, Any] = {}
            for key, value in pairs:
                if key in result:
                    self._warn(f"{self._source}: {key} {_REPEATED}")
                result[key] = value
            return result

        def number(digits: str) -> Any:
            self._spend(1)
            return _meaning(digits)

        decoder = json.JSONDecoder(object_pairs_hook=mapping, parse_int=number, parse_float=number)
        position = 0
        while (gap := _SPACE.match(text, position)) and gap.end() < len(text):
            value, position = decoder.raw_decode(text, gap.end())
            self._spend(1)
            yield value

    def _yaml(self, text: str) -> Iterator[Any]:
        # kubectl cuts a file into lines and documents before its parser sees them.
        text = re.sub(r"(?m)^---#", "--- #", text).removesuffix("\n") + "\n"
        text = re.sub(r"(\\\\)|\\(?=')", lambda found: found[1] or _BACKSLASH, text)
        text = re.sub(r":(?=[,\[\]{}?])(?<![\"'\s]:)", _COLON, text)
        self._events = yaml.parse(text, yaml.CBaseLoader)
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                self._anchors = {}
                yield self._value(next(self._events))

    def _value(self, event: Any) -> Any:
        self._spend(1)
        value: Any
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise InvalidError(
                    f"{self._at(event)}: *{event.anchor} names no anchor that has ended before"
                )
            return self._anchors[event.anchor]
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(each) for each in self._children()]
        else:
            value = self._mapping()
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _scalar(self, event: yaml.ScalarEvent) -> Any:
        event.value = event.value.replace(_COLON, ":").replace(_BACKSLASH, "" if event.style == '"' else "\\")
        if event.tag in _TYPED or not (event.tag or event.style):
            return _meaning(event.value)
        if event.tag != _TAG + "binary":
            return event.value
        try:
            return base64.b64decode(event.value).decode(errors="replace")
        except ValueError:
            raise InvalidError(f"{self._at(event)}: is not base64") from None

    def _mapping(self) -> dict[str, Any]:
        result: dict[str, Any] = {}
        given: set[str] = set()
        for event in self._children():
            key, value = self._value(event), self._value(next(self._events))
            # Kubernetes has no keys but text.
            key = getattr(event, "value", key.text if isinstance(key, Unquoted) else key)
            if not isinstance(key, str):
                raise InvalidError(f"{self._at(event)}: a key must be text; is this an unfilled template?")
            merges = key == "<<" and not getattr(event, "style", True)
            # Against YAML's rules, kubectl lets a merge replace the keys above it.
            entries = self._merged(value, event) if merges else {key: value}
            for name in filter(given.__contains__, entries):
                self._warn(f"{self._at(event)}: {name} {_REPEATED}")
            if not merges:
                given.add(key)
            result |= entries
        return result

    def _merged(self, value: Any, event: Any) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        for each in reversed(value) if isinstance(value, list) else [value]:
            if not isinstance(each, dict):
                raise InvalidError(f"{self._at(event)}: << takes a mapping or a list of mappings")
            self._spend(len(each) + 1)
            merged |= each
        return merged

    def _fault(self, text: str, error: yaml.YAMLError) -> str:
        if "maximum nesting depth" in str(error):
            return f"{self._source}: {_TOO_DEEP}"
        # The parser blames these on something else, often on another line.
        for pattern, advice in _PASTED_FAULTS.items():
            if match := re.search(pattern, text, re.MULTILINE):
                return f"{self._source}, line {_line(text, match.start())}: {advice}"
        if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
            return f"{self._source}, line {error.problem_mark.line + 1}: {error.problem}"
        return f"{self._source}: {str(error).splitlines()[0]}"

    def _at(self, event: Any) -> str:
        return f"{self._source}, line {event.start_mark.line + 1}"

    def _spend(self, values: int) -> None:
        self._count += values
        if self._count > MOST_VALUES:
            raise InvalidError(f"{self._source}: {_TOO_MUCH}")

    def _warn(self, warning: str) -> None:
        if len(self.warnings) < _MOST_WARNINGS:
            self.warnings.append(warning)


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _meaning(text: str) -> Any:
    """Of a scalar without quotes, by the rules of Go's YAML."""
    if text in _WORDS:
        return None if (meaning := _WORDS[text]) is None else Unquoted(text, meaning)
    if text[0] not in "+-.0123456789" or text.startswith("._"):
        return text
    digits = text.replace("_", "").lower()
    if match := _INTEGER.fullmatch(digits):
        return Unquoted(text, int(digits, 8 if match[2] else 0))
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        # Go writes 2.0 as 2, which a field for an integer takes.
        return Unquoted(text, int(number) if number.is_integer() and abs(number) < 2**63 else number)
    return Unquoted(text, math.nan) if _NOT_FINITE.fullmatch(text) else text
