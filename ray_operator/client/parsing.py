"""From a file's bytes to its values, as kubectl reads them.

kubectl's YAML parser is a port of libyaml, so the syntax is the same. The loader here gives unquoted words,
keys and merges the meaning that they have in Go.
"""

import base64
import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import yaml
from yaml.composer import Composer

from ray_operator.client.errors import InvalidError

MOST_BYTES = 16 * 2**20
MOST_VALUES = 1_000_000
MOST_LEVELS = 100
_MOST_WARNINGS = 20
_TOO_MUCH = f"holds more than {MOST_VALUES:,} values or {MOST_BYTES >> 20} MiB, with its aliases written out"
_TOO_DEEP = f"is nested more than {MOST_LEVELS} levels deep"

_TAG, _PLAIN = "tag:yaml.org,2002:", "plain"
_TYPED = {_PLAIN, *(_TAG + name for name in ("null", "bool", "int", "float"))}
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
_NOT_SPACE = re.compile(r"\S")
# The parser blames these on something else, often on another line.
_COMMON_MISTAKES = {
    r"^\t": "indent with spaces, not tabs",
    r"\A\s*/[/*]": "remove the comment, which JSON does not allow",
    r"^```": "remove the Markdown fence",
    r"^[ \w./-]*:?\xa0": "replace the non-breaking space with a plain one",
}
_PLAINER_WORDS = {
    "exceeded maximum nesting depth": _TOO_DEEP,
    "found unconstructable recursive node": "an alias is used inside its own anchor",
    "found unknown escape character": "a backslash in double quotes escapes nothing; remove or double it",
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
    try:
        values, warnings = _load(source, content.decode(json.detect_encoding(content)))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidError(
            f"{source}, line {line}: cannot read a character; save the file as UTF-8"
        ) from None
    except RecursionError:
        raise InvalidError(f"{source}: {_TOO_DEEP}") from None
    check_size(source, *values)
    return [value for value in values if value is not None], tuple(warnings)


def check_size(source: str, *values: Any) -> None:
    """Stops at the first limit, so aliases that multiply cost no more than a large file."""
    level, count, size = list(values), len(values), 0
    for _ in range(MOST_LEVELS + 1):
        below: list[Any] = []
        for value in level:
            if isinstance(value, str | Unquoted):
                size += len(value if isinstance(value, str) else value.text)
            elif isinstance(value, list | tuple):
                below += value
            elif isinstance(value, Mapping):
                below += (*value, *value.values())
            if count + len(below) > MOST_VALUES or size > MOST_BYTES:
                raise InvalidError(f"{source}: {_TOO_MUCH}")
        if not below:
            return
        level, count = below, count + len(below)
    raise InvalidError(f"{source}: {_TOO_DEEP}")


def _load(source: str, text: str) -> tuple[list[Any], list[str]]:
    """kubectl's rule: what starts like JSON is a stream of it, or else YAML after all."""
    # Files joined with `cat` have a byte order mark at the start of each part.
    text = re.sub(r"(?m)^\ufeff", "", text)
    not_json = ""
    if text.lstrip().startswith(("{", "[")):
        try:
            loader = _Loader(source, text)
            return list(loader.json_documents(text)), loader.warnings
        except json.JSONDecodeError as error:
            not_json = f"{source}, line {error.lineno}: {error.msg}"
    try:
        loader = _Loader(source, _for_libyaml(text))
        return list(loader.yaml_documents()), loader.warnings
    except yaml.YAMLError as error:
        raise InvalidError(not_json or source + _explained(error, text)) from None


def _for_libyaml(text: str) -> str:
    # kubectl cuts a file into lines and documents before its parser sees them.
    text = re.sub(r"(?m)^---#", "--- #", text).removesuffix("\n") + "\n"
    text = re.sub(r"(\\\\)|\\(?=')", lambda found: found[1] or _BACKSLASH, text)
    return re.sub(r":(?=[,\[\]{}?])(?<![\"'\s]:)", _COLON, text)


def _explained(error: yaml.YAMLError, text: str) -> str:
    for pattern, advice in _COMMON_MISTAKES.items():
        if match := re.search(pattern, text, re.MULTILINE):
            line = text.count("\n", 0, match.start()) + 1
            return f", line {line}: {advice}"
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        problem = _PLAINER_WORDS.get(error.problem or "", error.problem)
        return f", line {error.problem_mark.line + 1}: {problem}"
    return f": {str(error).splitlines()[0]}"


class _Loader(Composer, yaml.CBaseLoader):
    """Counts values as they are read, which bounds the memory that a file can take.

    It composes in Python, where deep nesting cannot overflow the C stack.
    """

    def __init__(self, source: str, text: str) -> None:
        Composer.__init__(self)
        yaml.CBaseLoader.__init__(self, text)
        self.warnings: list[str] = []
        self._source = source
        self._values = 0

    def json_documents(self, text: str) -> Iterator[Any]:
        """YAML's parser takes neither a stream of JSON nor an escaped surrogate pair."""
        decoder = json.JSONDecoder(
            object_pairs_hook=self._json_object, parse_int=self._json_number, parse_float=self._json_number
        )
        position = 0
        while start := _NOT_SPACE.search(text, position):
            value, position = decoder.raw_decode(text, start.start())
            self._count(1)
            yield value

    def yaml_documents(self) -> Iterator[Any]:
        while self.check_node():
            yield self.get_data()

    def compose_node(self, parent: Any, index: Any) -> yaml.Node:
        self._count(1)
        event: Any = self.peek_event()
        if isinstance(event, yaml.ScalarEvent):
            backslash = "" if event.style == '"' else "\\"
            event.value = event.value.replace(_COLON, ":").replace(_BACKSLASH, backslash)
            if not (event.tag or event.style):
                event.tag = _PLAIN
        if not isinstance(event, yaml.AliasEvent):
            # An anchor may be defined again.
            self.anchors.pop(event.anchor, None)
        return super().compose_node(parent, index)

    def construct_scalar(self, node: Any) -> Any:
        if node.tag != _TAG + "binary":
            return _meaning(node.value) if node.tag in _TYPED else node.value
        try:
            return base64.b64decode(node.value.replace("\n", ""), validate=True).decode()
        except ValueError:
            raise self._refusal(node, "!!binary needs UTF-8 text in base64") from None

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        result: dict[str, Any] = {}
        given: set[str] = set()
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._refusal(key, "a key must be text; is this an unfilled template?")
            merges = key.value == "<<" and not key.style
            # Against YAML's rules, kubectl lets a merge replace the keys above it.
            entries = self._merged(key, value) if merges else {key.value: self.construct_object(value)}
            for name in filter(given.__contains__, entries):
                self._warn_of_repeat(self._at(key), name)
            if not merges:
                given.add(key.value)
            result |= entries
        return result

    def _merged(self, key: yaml.Node, node: yaml.Node) -> dict[str, Any]:
        value = self.construct_object(node)
        merged: dict[str, Any] = {}
        for each in reversed(value) if isinstance(value, list) else [value]:
            if not isinstance(each, dict):
                raise self._refusal(key, "<< takes a mapping or a list of mappings")
            self._count(len(each) + 1)
            merged |= each
        return merged

    def _json_object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for key, value in pairs:
            if key in result:
                self._warn_of_repeat(self._source, key)
            result[key] = value
        return result

    def _json_number(self, digits: str) -> Any:
        self._count(1)
        return _meaning(digits)

    def _count(self, values: int) -> None:
        self._values += values
        if self._values > MOST_VALUES:
            raise InvalidError(f"{self._source}: {_TOO_MUCH}")

    def _warn_of_repeat(self, place: str, key: str) -> None:
        if len(self.warnings) < _MOST_WARNINGS:
            self.warnings.append(f"{place}: {key} is given twice; the last value counts, as with kubectl")

    def _at(self, node: yaml.Node) -> str:
        return f"{self._source}, line {node.start_mark.line + 1}"

    def _refusal(self, node: yaml.Node, problem: str) -> InvalidError:
        return InvalidError(f"{self._at(node)}: {problem}")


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
