"""Passwords that are plain words, such as `spark`.

Hiding one inside a class name or a path would spoil the name, and tell the reader what the word is.
"""

import re
from bisect import bisect_right

_WORD = re.compile(r"[A-Za-z][a-z]{3,9}|[A-Z]{4,10}")
_UNPRONOUNCEABLE = re.compile(r"[^aeiouy]{5}|^[^aeiouy]+$", re.IGNORECASE)
_PART = r"[\w.$-]++"
_NAME = re.compile(
    # Skipped: escapes, colours and short options (`mysql -pword`), which are no part of the word after them.
    r"\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|[a-z])|%[0-9a-f]{2}|\[[\d;]++m|(?<![\w-])-[a-z]"
    # A path, but not a URL's, nor `user/password`.
    rf"|(?P<name>(?:(?<![\w./$-])|(?<=://))(?:/{_PART}){{2,}}+"
    rf"|(?<![\w./:@$-])[a-z][\w.$-]*+(?:/{_PART}){{2,}}+"
    r"|[a-z][a-z0-9]*+(?:(?:_++|[.$-])[a-z0-9]++)*+)",
    re.IGNORECASE | re.ASCII,
)
_LABEL = re.compile(r"(?:pass(?:word|wd)?|pwd?|secret|token|key)[._/-]?\Z", re.IGNORECASE)
_LONGEST_LABEL = len("password_")


def is_plain_word(secret: str) -> bool:
    return bool(_WORD.fullmatch(secret)) and not _UNPRONOUNCEABLE.search(secret)


class Names:
    """The identifiers, class names and paths of one text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._spans = [found.span() for found in _NAME.finditer(text) if found["name"]]

    def have_as_a_part(self, start: int, end: int) -> bool:
        """Whether the span is part of a longer name, and does not follow a label such as `password_`."""
        if not (after := bisect_right(self._spans, start, key=lambda span: span[0])):
            return False
        first, last = self._spans[after - 1]
        is_part = end <= last and (first, last) != (start, end)
        return is_part and not _LABEL.search(self._text, max(first, start - _LONGEST_LABEL), start)
