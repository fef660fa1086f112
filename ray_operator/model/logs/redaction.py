"""Takes what looks like a secret out of text that a user's process wrote.

Users choose both the text and the spec, so the time must grow no faster than their sizes: no pattern here
may read the same stretch of text again from each of its positions. Redact first and cut afterwards, or half
a secret could be left that no pattern recognises.
"""

import re
from base64 import b64decode
from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, pairwise
from typing import Any
from urllib.parse import unquote

from ray_operator.model.logs.aho_corasick import AhoCorasick
from ray_operator.model.logs.sensitive_names import HINT, is_sensitive, may_be_secret
from ray_operator.model.logs.weak_passwords import Names, is_plain_word

_Span = tuple[int, int]

_HIDDEN = "[redacted]"
_SHORTEST_SECRET = 4
# Before the @ of a URL, a shorter text with no password is taken for a user name.
_SHORTEST_TOKEN = 16

# A whole word, and what leads from it to a value: `a.token=`, `"token": `, `(token,`, `-token `.
_LABEL = re.compile(
    rf"""(?<![\w.-])(?=[\w.-]*?(?:{HINT}))(?P<name>(?P<option>-)?(?:[\w.]|-(?!>))++)"""
    r"""(?:(?P<quote>\\?["'])?[ \t]*+(?P<sign>=>|->|[=:,])[ \t]*+|(?(option)[ \t]++(?!--)|(?!)))""",
    re.IGNORECASE,
)
_QUOTED = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|\\"[^"\n]*+"|\{[^{}\n]*+\}(?![^;\s])"""
_VALUE = re.compile(rf"{_QUOTED}|\S+")
# In a URL's query, the value ends at the next parameter.
_PARAMETER = re.compile(rf"{_QUOTED}|\S(?:[^\s&]|&(?![\w.-]++=))*+")
_SEPARATOR = re.compile(r"[&;,]")
_QUOTES = "\\\"'"
# After a colon, these start a sentence (`Cannot load credentials: No such file`) or name an auth scheme.
_PROSE = re.compile(
    r"(?:no|not|unable|cannot|could|failed|the|an?|invalid|missing|must|expected|access|permission"
    r"|bearer|basic|token|negotiate|apikey) \w",
    re.IGNORECASE,
)
# These are ordinary words too, so they announce a secret only before an equals sign or in quotes.
_COMMON_WORDS = ("key", "pass", "sig", "sas")
# Group 1 is the secret.
_SHAPES = tuple(
    re.compile(pattern, re.IGNORECASE | re.DOTALL | re.MULTILINE)
    for pattern in (
        r"\bbearer (?!tokens?\b|auth)(\S+)",
        r"\bbasic (?!auth)((?!(?-i:[a-z]++)(?:\s|$))[\w.~+/=-]{8,})",
        r"\bauthorization: (?:token|negotiate|apikey) (\S+)",
        r"jdbc:oracle:\w++:[^\s/@:]++/([^\s@]++)(?:@|$)",
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----(.+?)(?=-----END|\Z)",
        # The lines of a key whose first line is not in this text.
        r"^(?![0-9a-f]++\r?$)([a-z0-9+/]{64,76}+)\r?$",
        r"^([a-z0-9+/=]{1,76}+)\r?\n-----END [A-Z ]{0,30}PRIVATE KEY",
    )
)
# Before the @, Azure's URLs have a container and Spark's an endpoint. A password may have a slash in it.
_USER_INFO = re.compile(
    r"://(?<!abfs://)(?<!abfss://)(?<!wasb://)(?<!wasbs://)(?<!spark://)(?![\w.-]++:\d++[/;?])"
    r"([^\s/]+|[^\s/:@]++:(?:[^\s@:]|:(?!//))++)@"
)
_ASSIGNMENT = re.compile(r"(-*+[\w.-]++)=(.+)", re.DOTALL)
# `user:secret`, which a program takes apart at the first colon.
_PAIR = re.compile(r"""(?!jdbc:)[^\s:"'{]*+:(?!//|\s)(.+)""")
# A value under one of these names is a secret only if it has the form `user:secret`.
_TAKES_A_PAIR = re.compile(r"(?:^-u|^--(?:proxy-)?user|auth|user[._-]?info)\Z", re.IGNORECASE)
_PAIR_OPTION = re.compile(rf"(?<!\S)(?:-u|--(?:proxy-)?user|--auth)[ =]({_QUOTED}|\S++)")
_BASIC = re.compile(r"\bbasic ([a-z0-9+/]++=*+)", re.IGNORECASE)


class Redactor:
    """Made once for a run, and used for any number of texts."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        pieces = {piece.strip() for secret in set(secrets) for piece in (secret, *secret.splitlines())}
        pieces |= {half for piece in pieces for half in _secret_half(piece)}
        words = set(filter(is_plain_word, pieces))
        self._words = AhoCorasick(words)
        self._known = AhoCorasick(piece for piece in pieces - words if len(piece) >= _SHORTEST_SECRET)

    def hide(self, text: str) -> str:
        """Hides the known secrets, each of their lines, and anything that looks like a secret."""
        return self._hide(text, _suspects(text))

    def hide_known(self, text: str) -> str:
        return self._hide(text, ())

    def _hide(self, text: str, suspects: Iterable[_Span]) -> str:
        certain = _merged(chain(self._known.find(text), suspects))
        if not (words := list(self._words.find(text))):
            return _without(text, certain)
        # A plain word inside a longer name stays visible, unless it touches another secret.
        names, starts = Names(text), [start for start, _ in certain]
        return _without(
            text,
            (
                (start, end)
                for start, end in _merged(certain + words)
                if bisect_left(starts, start) < bisect_left(starts, end)
                or not names.have_as_a_part(start, end)
            ),
        )


def hidden_in(document: Any, secrets: Container[str], depth: int = 40) -> Any:
    """A copy of parsed JSON with these strings hidden, however short, and all that looks like a secret."""
    if isinstance(document, str):
        return _HIDDEN if document and document in secrets else _without(document, _suspects(document))
    if not isinstance(document, dict | list):
        return document
    if not depth:
        return _HIDDEN
    if isinstance(document, list):
        return [hidden_in(each, secrets, depth - 1) for each in document]
    return {name: hidden_in(each, secrets, depth - 1) for name, each in document.items()}


def secrets_in(document: Any) -> Iterator[str]:
    """Anywhere in parsed JSON, the strings under a sensitive name, and the secrets inside other strings."""
    unread = [document]
    while unread:
        value = unread.pop()
        if isinstance(value, str):
            yield from _secrets_inside(value)
        elif isinstance(value, list | dict):
            unread += value.values() if isinstance(value, dict) else value
            for name, each in _named(value):
                if isinstance(name, str) and is_sensitive(name):
                    # YAML makes a number of a PIN.
                    text = str(each) if isinstance(each, str | int) else ""
                    yield from [text] if may_be_secret(name, text) else ()
                elif isinstance(name, str) and isinstance(each, str) and _TAKES_A_PAIR.search(name):
                    yield from _password_of(each)


def _named(value: list[Any] | dict[str, Any]) -> Iterator[tuple[object, object]]:
    if isinstance(value, dict):
        # In a pod spec, `key` names an entry and is no secret. An `env` entry has its name in a field.
        yield from (pair for pair in value.items() if pair[0] != "key")
        yield value.get("name"), value.get("value")
        return
    for argument, following in pairwise([*value, None]):
        if not isinstance(argument, str):
            continue
        if assignment := _ASSIGNMENT.fullmatch(argument):
            yield assignment[1], assignment[2]
        elif argument.startswith("-") and not (isinstance(following, str) and following.startswith("--")):
            yield argument, following


def _secrets_inside(text: str) -> Iterator[str]:
    """Secrets in a URL, a JAAS entry or a command line, in the forms in which a program may print them."""
    for start, end in chain(_shaped(text), _labelled(text)):
        value = text[start:end]
        unquoted = value.strip(_QUOTES + "{}")
        bare = unquoted if value[0] in _QUOTES + "{" else _SEPARATOR.split(unquoted, maxsplit=1)[0]
        yield from filter(None, {unquoted, bare, unquote(bare), bare.replace("\\", "")})
    for found in _USER_INFO.finditer(text):
        user, _, password = found[1].partition(":")
        if may_be_secret("", secret := password or (user if len(user) >= _SHORTEST_TOKEN else "")):
            yield from (secret, unquote(secret))
    for found in _PAIR_OPTION.finditer(text):
        yield from _password_of(found[1].strip(_QUOTES))
    for found in _BASIC.finditer(text):
        with suppress(ValueError):
            yield from _secret_half(b64decode(found[1]).decode())


def _secret_half(text: str) -> tuple[str, ...]:
    pair = _PAIR.fullmatch(text)
    return (pair[1], unquote(pair[1])) if pair and may_be_secret("", pair[1]) else ()


def _password_of(login: str) -> tuple[str, ...]:
    """The password of `user:password`. `1000:1000` is a user and a group, and has none."""
    return () if login.replace(":", "").isdigit() else _secret_half(login)


def _suspects(text: str) -> Iterator[_Span]:
    return chain(_shaped(text), (found.span(1) for found in _USER_INFO.finditer(text)), _labelled(text))


def _shaped(text: str) -> Iterator[_Span]:
    return (found.span(1) for shape in _SHAPES for found in shape.finditer(text))


def _labelled(text: str) -> Iterator[_Span]:
    """Spans of values after a sensitive name. A value may itself be a name: `BadCredentials: password: x`."""
    read_until, sensitive = 0, cache(is_sensitive)
    for label in _LABEL.finditer(text):
        start, name = label.end(), label["name"]
        before = text[label.start() - 1 : label.start()]
        is_read = start < read_until and text[start] not in "\"'"
        if is_read or not (sensitive(name) and _leads_to_a_value(label, before)):
            continue
        value = (_PARAMETER if before in ("?", "&") else _VALUE).match(text, start)
        if value and may_be_secret(name, value[0].lstrip(_QUOTES).rstrip(_QUOTES + ";,.") or value[0]):
            read_until = max(read_until, value.end())
            yield value.span()


def _leads_to_a_value(label: re.Match[str], before: str) -> bool:
    sign, is_plain = label["sign"], not (label["option"] or label["quote"])
    if sign == ",":
        # A comma leads to a value only in a Scala or Python pair, or in a list of arguments.
        return bool(label["option"]) or before == "(" or (bool(label["quote"]) and _in_pair(label))
    if sign != "=" and not label["option"] and label["name"].lower() in _COMMON_WORDS:
        return bool(label["quote"]) and label["name"].lower() != "key"
    return not (sign == ":" and is_plain and _PROSE.match(label.string, label.end()))


def _in_pair(label: re.Match[str]) -> bool:
    """Whether the label starts a tuple as Python prints it: `('a.token', 'x')`."""
    return label.string.endswith(("('", '("'), 0, label.start())


def _merged(spans: Iterable[_Span]) -> list[_Span]:
    merged: list[_Span] = []
    for start, end in sorted(spans):
        if not merged or start > merged[-1][1]:
            merged.append((start, end))
        elif end > merged[-1][1]:
            merged[-1] = merged[-1][0], end
    return merged


def _without(text: str, spans: Iterable[_Span]) -> str:
    # Spans refer to the original text, so hiding one secret can neither split another nor create a match.
    parts, shown_from = [], 0
    for start, end in _merged(spans):
        parts += [text[shown_from:start], _HIDDEN]
        shown_from = end
    return "".join(parts) + text[shown_from:]
