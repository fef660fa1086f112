"""What a kind calls the fields of an application, since the builder and all advice go by those."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class FieldNames:
    # The word for the driver in a sentence.
    driver: str = "driver"
    # Fields that have another name, which holds for all beneath them too. The longest match counts.
    renamed: Mapping[str, str] = field(default_factory=dict)
    # Fields that the kind lacks, so that only a policy can set them. Each maps to the field that does the
    # same job, or to "".
    lacking: Mapping[str, str] = field(default_factory=dict)

    def name(self, path: str) -> str:
        """Takes one path, such as spec.driver.memory. Only its start changes, so a user's keys stay."""
        if equivalent := self.lacking.get(path):
            return equivalent
        start = max((each for each in (*self.renamed, *self.lacking) if is_under(path, each)), default="")
        if path in self.lacking or (start and start not in self.renamed):
            return f"a policy's {path.removeprefix('spec.')}"
        return self.renamed.get(start, "") + path[len(start) :]

    def has(self, path: str) -> bool:
        """Whether the kind has this field or one like it, so that advice may name it."""
        return bool(self.lacking.get(path)) or not any(is_under(path, each) for each in self.lacking)

    def role(self, role: str) -> str:
        return self.driver if role == "driver" else role


APPLICATION_FIELDS = FieldNames()


def is_under(path: str, parent: str) -> bool:
    return path == parent or path.startswith((f"{parent}.", f"{parent}["))
