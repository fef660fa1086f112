"""The spec of a SparkPolicy. A field that it does not know is an error, since a typo would lift a limit."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from ray_operator.model.spec.base import (
    Count,
    FreeForm,
    SpecModel,
    Text,
    TextMap,
    listing,
    mapping,
    optional,
    text,
)
from ray_operator.model.spec.kubernetes import KEEP_UNKNOWN


class _Strict(SpecModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={KEEP_UNKNOWN: True})


class Requirement(_Strict):
    key: str
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"]
    values: list[Text] = listing("For In and NotIn.")

    def admits(self, value: str | None) -> bool:
        if self.operator in ("In", "NotIn"):
            return (value in self.values) == (self.operator == "In")
        return (value is not None) == (self.operator == "Exists")


class Selector(_Strict):
    match_labels: TextMap = mapping("Labels that the application must have.")
    match_expressions: list[Requirement] = listing("Further conditions on its labels.")

    def selects(self, labels: dict[str, str]) -> bool:
        return self.match_labels.items() <= labels.items() and all(
            each.admits(labels.get(each.key)) for each in self.match_expressions
        )


class Limits(_Strict):
    max_executors: Count | None = optional("The most executors of one run.")
    max_memory: Text = text("The most memory of one pod, with overhead and sidecars, such as 64g.")
    max_cores: Text = text("The most cores of one pod, with sidecars.")
    images: Annotated[list[str], Field(max_length=1000)] | None = optional(
        "Patterns for the images of all containers, in which * stands for any text."
    )


class QueueRules(_Strict):
    max_running: Count | None = optional("The most of these applications that run at once.")
    max_resources: TextMap = mapping("The most that they hold together, named as in a ResourceQuota.")
    share_by: str = text("A label. Of its values, the one with the fewest running goes next.")


class SparkPolicySpec(_Strict):
    selector: Selector = Field(Selector(), description="The applications that it applies to. By default all.")
    defaults: FreeForm = mapping("A partial spec that lies beneath the application's.")
    overrides: FreeForm = mapping("A partial spec that lies above the application's.")
    limits: Limits = Field(Limits(), description="An application that exceeds one of these fails.")
    options: TextMap = mapping("Defaults for the ray-operator.dev/ annotations, without that prefix.")
    queue: QueueRules = Field(QueueRules(), description="Caps on what runs at once.")
