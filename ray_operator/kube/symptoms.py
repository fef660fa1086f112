"""Hints in ordinary API responses that a CRD or one of our roles has changed."""

import re
from dataclasses import dataclass, field

_RESOURCE = re.compile(r"/(?:api|apis/[^/]+)/[^/]+(?:/namespaces/([^/]+))?/([^/]+)")
# Any kind of ours is in one, whatever its group.
_NAMED_GROUPS = "/apis/"


@dataclass(slots=True)
class Symptoms:
    """None of them is proof: a webhook may answer 403 too, and watches break for many reasons."""

    # The namespace, if any, and the resource of each request that was not authorized.
    forbidden: set[tuple[str | None, str]] = field(default_factory=set)
    crd_may_have_changed: bool = False

    def note_answer(self, path: str, code: int, complaint: str) -> None:
        """The complaint is a refusal's message, or the warnings that came with a success."""
        # A full quota is a 403 too, but only RBAC's message says what the user "cannot" do.
        if code == 403 and "cannot " in complaint and (found := _RESOURCE.match(path)):
            self.forbidden.add((found[1], found[2]))
        if path.startswith(_NAMED_GROUPS) and "unknown field" in complaint:
            self.crd_may_have_changed = True

    def note_watch_cut_short(self, path: str) -> None:
        # The API server ends the watches of a kind some seconds after its CRD has changed.
        if path.startswith(_NAMED_GROUPS):
            self.crd_may_have_changed = True
