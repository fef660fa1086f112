"""Takes what looks like a secret out of text that a user's process wrote.

Users choose both the text and the spec, so the time must grow no faster than their sizes: no pattern here
may read the same stretch of text again from each of its positions.
"""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import chain, pairwise
from typing import Any

from ray_operator.model.phrases import find_phrases

_HIDDEN = "[redacted]"
_SHORTEST_SECRET = 4
# "Key" alone is too common a word, as in KeyError and reduceByKey.
_SENSITIVE = (
    r"secret|passw|token|credential|signature|\bsig\b"
    r"|(?:access|account|api|private)[._-]?key|(?<=[._-])key(?![a-z])|key(?=[=_])"
)
_SENSITIVE_NAME = re.compile(_SENSITIVE, re.IGNORECASE)
# Fields of a pod that only say where a value is.
_HARMLESS_FIELDS = ("secretName", "secretType", "key", "topologyKey")

# A whole word with a sensitive part, and what leads from it to a value: `a.token=`, `"token": `, `--token `.
_LABEL = re.compile(
    rf"""(?<![\w.-])(?=[\w.-]*?(?:{_SENSITIVE}))(--)?(?:[\w.]|-(?!>))++"""
    r"""(?:["']?[ \t]*+(?:=>|->|[=:,])[ \t]*+|(?(1)[ \t]++|(?!)))""",
    re.IGNORECASE,
)
_VALUE = re.compile(r""""[^"\n]*+"|'[^'\n]*+'|\S+""")
# Group 1 is the secret.
_SHAPES = tuple(
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        r"\bbearer (\S+)",
        r"\bbasic ([\w.~+/=-]{8,})",
        # In Azure's URLs, what stands before the @ is a container.
        r"://(?<!abfs://)(?<!abfss://)(?<!wasb://)(?<!wasbs://)([^\s/]+)@",
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----(.+?)(?=-----END|\Z)",
    )
)


def redacted(text: str, spec: Any) -> str:
    """Hides values that the spec gives under a sensitive name, and any that the text itself labels so."""
    return without_secrets(text, secrets_in(spec))


def without_secrets(text: str, secrets: Iterable[str]) -> str:
    """Hides these values and each of their lines, and any that the text itself labels as secret."""
    shaped = (match.span(1) for shape in _SHAPES for match in shape.finditer(text))
    return _without(text, chain(_known(text, secrets), shaped, _labelled(text)))


def without_values(text: str, secrets: Iterable[str]) -> str:
    """Hides only these values and each of their lines."""
    return _without(text, _known(text, secrets))


def hidden_in(document: Any, secrets: Container[str], depth: int = 40) -> Any:
    """Parsed JSON without these strings, however short, or what other strings label as secret."""
    if isinstance(document, str):
        return _HIDDEN if document and document in secrets else without_secrets(document, ())
    if not isinstance(document, dict | list):
        return document
    if not depth:
        return _HIDDEN
    if isinstance(document, list):
        return [hidden_in(each, secrets, depth - 1) for each in document]
    return {name: hidden_in(each, secrets, depth - 1) for name, each in document.items()}


def _known(text: str, secrets: Iterable[str]) -> Iterable[tuple[int, int]]:
    pieces = {piece.strip() for secret in set(secrets) for piece in (secret, *secret.splitlines())}
    return find_phrases(text, [piece for piece in pieces if len(piece) >= _SHORTEST_SECRET])


def _without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    # All are found in the original text, so that hiding one cannot break up another, or be found itself.
    parts, shown_from = [], -1
    for start, end in sorted(spans):
        if start > shown_from:
            parts += [text[max(shown_from, 0) : start], _HIDDEN]
        shown_from = max(shown_from, end)
    return "".join(parts) + text[max(shown_from, 0) :]


def secrets_in(document: Any) -> Iterator[str]:
    """The strings that stand under a sensitive name, anywhere in parsed JSON."""
    unread = [document]
    while unread:
        value = unread.pop()
        named: Iterable[tuple[object, object]] = ()
        if isinstance(value, list):
            unread += value
            named = (pair for pair in pairwise(value) if _is_bare_option(pair[0]))
        elif isinstance(value, dict):
            unread += value.values()
            # An entry of `env` keeps its name in a field.
            named = (*value.items(), (value.get("name"), value.get("value")))
        yield from (each for name, each in named if isinstance(each, str) and _names_a_secret(name))


def _labelled(text: str) -> Iterator[tuple[int, int]]:
    """A value may be the next label, as in `BadCredentials: password: x`."""
    hidden_until = 0
    for label in _LABEL.finditer(text):
        start = label.end()
        if (start >= hidden_until or text[start] in "\"'") and (value := _VALUE.match(text, start)):
            hidden_until = max(hidden_until, value.end())
            yield value.span()


def _is_bare_option(argument: object) -> bool:
    return isinstance(argument, str) and argument.startswith("--") and "=" not in argument


def _names_a_secret(name: object) -> bool:
    return isinstance(name, str) and name not in _HARMLESS_FIELDS and bool(_SENSITIVE_NAME.search(f"{name}="))
