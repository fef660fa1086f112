"""Chooses which shard to move. Ray never moves a live actor, so a node that joins would get nothing."""

from collections.abc import Sequence


class Rebalancer:
    def __init__(self) -> None:
        self._last_move: tuple[int, str] | None = None
        self._refusing: set[str] = set()

    def next_move(self, places: Sequence[str], nodes: Sequence[str]) -> tuple[int, str] | None:
        """A shard's index and its new node. `places` has each shard's node, once the last move has ended."""
        if self._last_move and places[self._last_move[0]] != self._last_move[1]:
            # The node did not take the shard, as when it is draining. A retry would be a wasted restart.
            self._refusing.add(self._last_move[1])
        self._last_move = None
        self._refusing.intersection_update(nodes)
        if takers := [node for node in nodes if node not in self._refusing]:
            emptiest, fullest = min(takers, key=places.count), max(nodes, key=places.count)
            if places.count(fullest) > places.count(emptiest) + 1:
                self._last_move = (places.index(fullest), emptiest)
        return self._last_move
