"""How long a finished driver is kept, and the sidecars that still run in kept pods."""

from ray_operator.engine.effects import Effect, Lane, Outcome, send
from ray_operator.kinds.application.observed import ObservedApplication
from ray_operator.kinds.application.step import ApplicationStep
from ray_operator.model.pods.records import Origin, Record
from ray_operator.model.status.fields import State
from ray_operator.run.facts import Note
from ray_operator.run.settings import RunSettings
from ray_operator.run.teardown import kept_executors

# Longer than the usual grace period, in which native sidecars stop by themselves.
_FOR_INJECTED = 45.0


class SidecarsStopped(Note, frozen=True):
    pod_uids: frozenset[str]


def retention(settings: RunSettings, state: State) -> float:
    return settings.keep_succeeded_driver if state is State.COMPLETED else settings.keep_failed_driver


def time_for_sidecars(settings: RunSettings, driver: Record) -> float:
    """How long the pod must stay for those of its spec. Kubeflow's pods do not say whose theirs are."""
    has_its_own = driver.details.has_sidecars or driver.origin is Origin.INHERITED
    return settings.sidecar_timeout if has_its_own and driver.phase == "Running" else 0.0


def sidecars_stop_at(settings: RunSettings, pod: Record, ended_at: float) -> float:
    return ended_at + max(_FOR_INJECTED, time_for_sidecars(settings, pod))


def tend_sidecars(step: ApplicationStep, driver: Record, ended_at: float) -> None:
    """They would otherwise keep the pod's address and resources for the whole retention time."""
    stopped = last.pod_uids if (last := step.observed.last(SidecarsStopped)) else frozenset()
    kept = (driver, *kept_executors(step.objects, driver))
    for pod in kept:
        due_at = sidecars_stop_at(step.settings, pod, ended_at)
        if pod.phase == "Running" and pod.uid not in stopped and step.due(due_at, "stop sidecars"):
            then = stopped.intersection(each.uid for each in kept) | {pod.uid}
            step.do(_stop_sidecars(step.observed, pod, then), f"stop the sidecars of pod {pod.name}")
            return


def _stop_sidecars(
    observed: ObservedApplication, pod: Record, stopped: frozenset[str]
) -> Effect[SidecarsStopped]:
    """A deadline has the kubelet stop the pod, which keeps the pod and its log."""
    changes = {"metadata": {"uid": pod.uid}, "spec": {"activeDeadlineSeconds": 1}}
    result = yield from send(observed.patch(pod.object_name, changes, Lane.CLEANUP))
    if result.outcome is Outcome.UNKNOWN:
        result.unwrap()
    return SidecarsStopped(stopped)
