"""What a kind must say about one of its objects, for tables, filters and explanations."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import msgspec

from ray_operator.client.objects import Objects
from ray_operator.client.problems import Problem
from ray_operator.model.kinds import Manifest, Resource
from ray_operator.model.wire import decode, decode_object

_AGE_UNITS = (("d", 86400), ("h", 3600), ("m", 60))


class Explained(NamedTuple):
    text: str
    # For -o json and -o yaml.
    data: Manifest


class Item(ABC):
    KIND: ClassVar[Resource]
    # What --state may ask for, in any case.
    STATES: ClassVar[tuple[str, ...]]
    # The headings of `cells`, which stand between STATE and AGE.
    COLUMNS: ClassVar[tuple[str, ...]]

    def __init__(self, json: bytes) -> None:
        self.json = json
        self.wire = decode_object(json)
        self.metadata = self.wire.metadata
        created = self.metadata.creation_timestamp
        self.created_at = created.timestamp() if created else 0.0

    def __str__(self) -> str:
        return f"{self.metadata.namespace}/{self.metadata.name}"

    @property
    def manifest(self) -> Manifest:
        manifest: Manifest = decode(msgspec.json.decode, self.json)
        manifest["metadata"].pop("managedFields", None)
        return manifest

    @property
    def address(self) -> str:
        """Where a browser or client finds it, for `get`."""
        return ""

    @property
    @abstractmethod
    def state(self) -> str: ...

    @property
    @abstractmethod
    def message(self) -> str: ...

    @property
    @abstractmethod
    def changed_at(self) -> float:
        """When something last happened to it, for --since."""

    @abstractmethod
    def problem(self, now: float) -> Problem | None: ...

    @abstractmethod
    def cells(self, now: float) -> tuple[str, ...]: ...

    @abstractmethod
    async def explain(self, objects: Objects) -> Explained: ...


def age(seconds: float) -> str:
    unit, length = next(((u, length) for u, length in _AGE_UNITS if seconds >= 2 * length), ("s", 1))
    return f"{max(0, int(seconds // length))}{unit}"
