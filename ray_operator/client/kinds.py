"""The kinds that the clients know, which are those of the operator's registry."""

import re

from ray_operator.kinds.registry import views
from ray_operator.model.description import View
from ray_operator.model.kinds import Kind

APPLICATION = views()[Kind.APPLICATION]
_VERSION = re.compile(r"^v\d\w*\.")


def view_named(word: str) -> View | None:
    """As in kubectl, the API group may follow after a dot, with or without a version."""
    word, _, group = word.lower().partition(".")
    group = _VERSION.sub("", group)
    for view in views().values():
        if word in view.words and (not group or f"{view.kind.group}.".startswith(f"{group}.")):
            return view
    return None


def kind_names() -> list[str]:
    return [view.name for view in views().values()]
