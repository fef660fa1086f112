"""Java's properties format, which the driver reads as UTF-8."""

import re
from collections.abc import Mapping

# Controls and Unicode's line separators would load unescaped too, but garble logs and line-based tools.
_UNPRINTABLE = r"\x00-\x1f\x7f-\x9f\u2028\u2029"
_SPECIAL_IN_KEY = re.compile(rf"[\\ =:#!{_UNPRINTABLE}]")
_SPECIAL_IN_VALUE = re.compile(rf"[\\{_UNPRINTABLE}]|\A ")
_SHORT_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t", "\f": r"\f"}
_BY_LETTER = {escape[1]: character for character, escape in _SHORT_ESCAPES.items()}

# A comment, or else a logical line.
_LINE = re.compile(r"[ \t\f]*+(?:[#!][^\r\n]*+|((?:\\\r\n|\\[\s\S]|[^\\\r\n])*+))")
_CONTINUATION = re.compile(r"\\(?:\r\n?|\n)[ \t\f]*|(\\.)")
_ENTRY = re.compile(r"((?:\\.|[^\\=: \t\f])*+)[ \t\f]*[=:]?[ \t\f]*(.*)")
_ESCAPE = re.compile(r"\\u([0-9A-Fa-f]{4})|\\(.)")


def render_properties(properties: Mapping[str, str]) -> str:
    return "".join(
        f"{_SPECIAL_IN_KEY.sub(_escape, key)}={_SPECIAL_IN_VALUE.sub(_escape, value)}\n"
        for key, value in sorted(properties.items())
    )


def _escape(match: re.Match[str]) -> str:
    character = match[0]
    if character.isprintable():
        return "\\" + character
    return _SHORT_ESCAPES.get(character) or f"\\u{ord(character):04X}"


def parse_properties(text: str) -> dict[str, str]:
    entries = (_ENTRY.match(_CONTINUATION.sub(r"\1", line)) for line in _LINE.findall(text) if line)
    return {_unescaped(entry[1]): _unescaped(entry[2]) for entry in entries if entry}


def _unescaped(text: str) -> str:
    plain = _ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else _BY_LETTER.get(m[2], m[2]), text)
    # Java spells a character beyond 16 bits as two escapes.
    return plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
