"""How far what is known of one object can be trusted."""

from enum import Enum, auto


class Freshness(Enum):
    # The last word came from the watch, which may lag.
    SYNCED = auto()
    # A direct request showed it, and the watch has yet to. A relist cannot report its deletion.
    AHEAD = auto()
    # A direct read showed it, or that it is missing, and nothing has cast doubt on that since.
    CONFIRMED = auto()
    # There is reason to think that it is wrong. It is read before anything is decided from it.
    STALE = auto()
    # Deleted, and a UID never comes back.
    GONE = auto()
