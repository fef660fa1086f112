"""What identifies a resource that has an actor."""

from sys import intern
from typing import NamedTuple

from ray_operator.model.wire import Metadata


class Key(NamedTuple):
    """With the UID, a re-created resource of the same name is another resource."""

    namespace: str
    name: str
    uid: str

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"


def key_of(metadata: Metadata) -> Key:
    return Key(intern(metadata.namespace), metadata.name, intern(metadata.uid))
