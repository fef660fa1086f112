"""Finds many strings in one pass over a text (Aho-Corasick).

One search per string would cost their number times the text's length, and a user controls both.
"""

from collections.abc import Iterable, Iterator

_CODE_POINTS = 0x110000


class AhoCorasick:
    def __init__(self, phrases: Iterable[str]) -> None:
        # A state is a prefix of some phrase, and 0 is the empty one.
        steps: dict[int, int] = {}
        fallback, longest = [0], [0]
        self._steps, self._fallback, self._longest = steps, fallback, longest

        # Breadth first, because a prefix's fallback is a shorter prefix, whose state must exist already.
        growing = [(phrase, 0) for phrase in phrases if phrase]
        length = 0
        while growing:
            length += 1
            unfinished = []
            for phrase, parent in growing:
                character = phrase[length - 1]
                if (step := parent * _CODE_POINTS + ord(character)) not in steps:
                    fallback.append(self._after(fallback[parent], character) if parent else 0)
                    longest.append(longest[fallback[-1]])
                    steps[step] = len(fallback) - 1
                if len(phrase) == length:
                    longest[steps[step]] = length
                else:
                    unfinished.append((phrase, steps[step]))
            growing = unfinished

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        """For each position where a phrase ends, the span of the longest phrase that ends there."""
        state, after, longest = 0, self._after, self._longest
        for end, character in enumerate(text if self._steps else "", 1):
            state = after(state, character)
            if longest[state]:
                yield end - longest[state], end

    def _after(self, state: int, character: str) -> int:
        code, steps = ord(character), self._steps
        while state and state * _CODE_POINTS + code not in steps:
            state = self._fallback[state]
        return steps.get(state * _CODE_POINTS + code, 0)
