"""The kinds that list, get and explain know.

To add one, write a module here with a subclass of `item.Item`, and give it a row in KINDS.
"""

import importlib
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ray_operator.cli.kinds.item import Item

# Not "server", since `server/x` may well mean a namespace.
APPLICATION, SCHEDULE, SERVER = "application", "schedule", "sparkconnect"

# The module, its class, and kubectl's names for the kind. The module's name and the plurals work too.
KINDS = {
    APPLICATION: ("ApplicationItem", "sparkapp", "sparkapplication"),
    SCHEDULE: ("ScheduleItem", "scheduledsparkapp", "scheduledsparkapplication"),
    SERVER: ("ServerItem", "sparkconn"),
}
# What kubectl takes after a dot: the group, with or without a version.
_GROUPS = re.compile(r"((v\d\w*\.)?(sparkoperator|ray-operator)[.\w]*)?")


def kind_named(word: str) -> str | None:
    """Takes what `-o name` prints before the slash, too."""
    word, _, group = word.lower().partition(".")
    if not _GROUPS.fullmatch(group):
        return None
    word = word.removesuffix("s")
    return next((kind for kind, (_, *names) in KINDS.items() if word in (kind, *names)), None)


def item_class(kind: str) -> "type[Item]":
    """Imported late, so that help is instant."""
    found: type[Item] = getattr(importlib.import_module(f"{__name__}.{kind}"), KINDS[kind][0])
    return found
