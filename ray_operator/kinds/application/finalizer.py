"""Our finalizer, which is opt-in (G6)."""

from ray_operator.engine.effects import Effect, Verb
from ray_operator.engine.observed import Written
from ray_operator.kinds.application.api import Application, application_from
from ray_operator.kinds.application.observed import ObservedApplication
from ray_operator.kinds.application.step import ApplicationStep
from ray_operator.model import labels
from ray_operator.run.facts import Note


class FinalizerSet(Note, frozen=True):
    present: bool


def add_finalizer(step: ApplicationStep) -> bool:
    """Whether it was wanted and missing."""
    if missing := step.settings.uses_finalizer and labels.FINALIZER not in step.resource.finalizers:
        step.do(_set(step.observed, step.resource, step.settings.installation), "add the finalizer")
    return missing


def drop_finalizer(step: ApplicationStep) -> None:
    if labels.FINALIZER in step.resource.finalizers:
        step.do(_set(step.observed, step.resource, None), "remove the finalizer")


def drop_unwanted_finalizer(step: ApplicationStep) -> None:
    """Only our own, and only once: if it comes back, another installation wants it."""
    ours = step.resource.labels.get(labels.HELD_BY, step.settings.installation) == step.settings.installation
    if ours and not (
        step.settings.uses_finalizer or step.observed.last(FinalizerSet) == FinalizerSet(present=False)
    ):
        drop_finalizer(step)


def _set(observed: ObservedApplication, application: Application, holder: str | None) -> Effect[Written]:
    finalizers = [name for name in application.finalizers if name != labels.FINALIZER]
    if holder:
        finalizers.append(labels.FINALIZER)
    metadata = {"finalizers": finalizers, "labels": {labels.HELD_BY: holder}, **observed.unchanged()}
    stored = yield from observed.write(Verb.PATCH, {"metadata": metadata})
    yield FinalizerSet(present=holder is not None)
    return Written(None if application.deleting and not finalizers else application_from(stored))
