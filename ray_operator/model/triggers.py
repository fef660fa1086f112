"""Annotations that request a one-off action. Status acknowledges each by repeating its token."""

import hashlib
from collections.abc import Mapping

RECONCILE = "reconcile"
RERUN = "rerun"
# On a schedule.
RUN_NOW = "run-now"

_LONGEST_TOKEN = 128


def token_in(options: Mapping[str, str], trigger: str) -> str:
    """A trigger's token as status stores it. A long one is hashed, since an annotation may have 256 KiB."""
    token = options.get(trigger, "")
    return token if len(token) <= _LONGEST_TOKEN else f"sha256:{hashlib.sha256(token.encode()).hexdigest()}"
