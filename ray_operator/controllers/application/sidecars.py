"""What still runs in a driver's pod when Spark has ended."""

from ray_operator.controllers.application.observed import ObservedApplication
from ray_operator.controllers.application.step import ApplicationStep
from ray_operator.core.effects import Effect, Lane, Outcome, send
from ray_operator.model.records import Origin, Record

# Longer than the usual grace period, in which native sidecars stop by themselves.
_FOR_INJECTED = 45.0


def time_for_sidecars(step: ApplicationStep, driver: Record) -> float:
    """How long the pod must stay for those of its spec. Kubeflow's pods do not say whose theirs are."""
    has_its_own = driver.details.has_sidecars or driver.origin is Origin.INHERITED
    return step.policy.sidecar_timeout if has_its_own and driver.phase == "Running" else 0.0


def tend_sidecars(step: ApplicationStep, driver: Record, ended_at: float) -> None:
    """They would otherwise keep the pod's address and resources for the whole retention time."""
    if driver.phase != "Running" or step.observed.sidecars_stopped_in == driver.uid:
        return
    if step.due(ended_at + max(_FOR_INJECTED, time_for_sidecars(step, driver)), "stop sidecars"):
        step.do(_stop_sidecars(step.observed, driver), "stop the driver's sidecars")


def _stop_sidecars(observed: ObservedApplication, driver: Record) -> Effect[None]:
    """A deadline has the kubelet stop the pod, which keeps the pod and its log."""
    changes = {"metadata": {"uid": driver.uid}, "spec": {"activeDeadlineSeconds": 1}}
    result = yield from send(observed.patch(driver.object_name, changes, Lane.CLEANUP))
    if result.outcome is Outcome.UNKNOWN:
        result.unwrap()
    observed.sidecars_stopped_in = driver.uid
